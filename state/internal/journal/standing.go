package journal

import (
	"bytes"

	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/plan"
)

// WithFailures returns the landings of ticked tasks that may record a failure as passed over, or as mended. It searches
// the journals with those IDs, and most record none. Only then does it ask for the state of each tick, which a
// renumbering may have left in any of them.
func (r *Reader) WithFailures(ids []plan.ID, tasks []*plan.Task, stateOf func(*plan.Task) flow.Task) []flow.Task {
	mentioned := map[string]bool{}
	for _, id := range ids {
		data, _ := r.read(r.plan.Journal(id))
		if bytes.Contains(data, []byte(`"passed_over"`)) || bytes.Contains(data, []byte(`"mended_as_of"`)) {
			mentioned[string(id)] = true
		}
	}
	var found []flow.Task
	for _, task := range tasks {
		if task.Mark != plan.Done || len(mentioned) == 0 {
			continue
		}
		if state := stateOf(task); mentioned[state.RecordedAs()] {
			found = append(found, state)
		}
	}
	return found
}

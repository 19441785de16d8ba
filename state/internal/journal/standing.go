package journal

import (
	"bytes"

	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/plan"
)

// WithFailures replays the journals of ticked tasks that may record a failure as passed over, or as mended. Most
// record none, and are not replayed. A damaged one is left out, and reported when its task is named.
func (r *Reader) WithFailures(tasks []*plan.Task) []flow.Task {
	var found []flow.Task
	for _, task := range tasks {
		if task.Mark != plan.Done {
			continue
		}
		data, _ := r.read(r.plan.Journal(task.ID))
		if !bytes.Contains(data, []byte(`"passed_over"`)) && !bytes.Contains(data, []byte(`"mended_as_of"`)) {
			continue
		}
		if state, err := r.Task(task.ID); err == nil {
			found = append(found, state)
		}
	}
	return found
}

package journal

import (
	"bytes"

	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/plan"
)

// WithFailures returns those of the journals that may record a failure as passed over, or as mended.
// It only searches their text, since most record none.
func (r *Reader) WithFailures(ids []plan.ID) []plan.ID {
	var found []plan.ID
	for _, id := range ids {
		data, _ := r.read(r.plan.Journal(id))
		if bytes.Contains(data, []byte(`"passed_over"`)) || bytes.Contains(data, []byte(`"mended_as_of"`)) {
			found = append(found, id)
		}
	}
	return found
}

// TicksAmong returns the states of the ticked tasks whose landings are in those journals, in the plan's order.
func TicksAmong(ids []plan.ID, p *plan.Plan, stateOf func(*plan.Task) flow.Task) []flow.Task {
	wanted := map[plan.ID]bool{}
	for _, id := range ids {
		wanted[id] = true
	}
	var found []flow.Task
	for _, task := range p.Tasks {
		if task.Mark != plan.Done || !wanted[task.ID] || p.Task(task.ID) != task {
			continue
		}
		if state := stateOf(task); state.Own == nil && state.Former == nil {
			found = append(found, state)
		}
	}
	if len(found) == len(wanted) {
		return found
	}
	// A renumbering may have given one of the landings to any task.
	found = nil
	for _, task := range p.Tasks {
		if task.Mark != plan.Done {
			continue
		}
		if state := stateOf(task); wanted[plan.ID(state.RecordedAs())] {
			found = append(found, state)
		}
	}
	return found
}

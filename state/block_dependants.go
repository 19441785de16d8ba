package state

import (
	"strings"

	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/plan"
)

// heldBy returns the failed task on whose account notch blocked this one, or nil.
func (l *ledger) heldBy(task *plan.Task) *plan.Task {
	rest, prefixed := strings.CutPrefix(task.BlockedReason, "dependency ")
	id, suffixed := strings.CutSuffix(rest, " failed")
	if !task.Blocked || !prefixed || !suffixed || !l.workflow.MarkDependants || plan.ID(id) == task.ID {
		return nil
	}
	return l.plan.Task(plan.ID(id))
}

// failedStill reports whether a task that holds its dependants back has yet to be answered.
func (l *ledger) failedStill(task *plan.Task) bool {
	return task.Blocked && l.heldBy(task) == nil || l.replayed[task.ID].Status == flow.NeedsHuman
}

// markDependants makes the BLOCKED comments that notch owns agree with the
// journals: one on each dependant of a task that is out of attempts or blocked, and no other.
func (tx *transaction) markDependants() error {
	if !tx.workflow.MarkDependants {
		return nil
	}
	var ours []plan.ID
	wanted := map[plan.ID]string{}
	for _, task := range tx.plan.Tasks {
		if tx.heldBy(task) != nil {
			ours = append(ours, task.ID)
			continue
		}
		if !task.Blocked && task.Mark != plan.InProgress {
			continue
		}
		state, err := tx.state(task.ID)
		if err != nil {
			return err
		}
		if state.Status != flow.IsBlocked && (state.Status != flow.NeedsHuman || !state.Exhausted()) {
			continue
		}
		for _, dependant := range tx.plan.Dependants(task.ID) {
			if free := !dependant.Blocked || tx.heldBy(dependant) != nil; free && dependant.Mark == plan.Pending && wanted[dependant.ID] == "" {
				wanted[dependant.ID] = "dependency " + string(task.ID) + " failed"
			}
		}
	}
	if len(ours)+len(wanted) == 0 {
		return nil
	}
	return tx.edit(tx.plan.Reblock(ours, wanted))
}

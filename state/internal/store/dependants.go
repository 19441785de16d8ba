package store

import (
	"strings"

	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/plan/schedule"
)

// BlockedBy returns the failed dependency because of which notch blocked this task, or nil.
func (s *Snapshot) BlockedBy(task *plan.Task) *plan.Task {
	rest, prefixed := strings.CutPrefix(task.BlockedReason, "dependency ")
	id, suffixed := strings.CutSuffix(rest, " failed")
	if !task.Blocked || !prefixed || !suffixed || !s.Workflow.MarkDependants || plan.ID(id) == task.ID {
		return nil
	}
	return s.Plan.Task(plan.ID(id))
}

// StillFailed reports whether the task is still blocked in its own right, or waits for a person.
func (s *Snapshot) StillFailed(task *plan.Task) bool {
	return task.Blocked && s.BlockedBy(task) == nil || s.Replayed[task.ID].Status == flow.NeedsHuman
}

// markDependants makes the BLOCKED comments that notch owns agree with the
// journals: one on each dependant of a task that is out of attempts or blocked, and no other.
func (tx *Transaction) markDependants() error {
	s := tx.Snapshot
	if !s.Workflow.MarkDependants {
		return nil
	}
	var ours []plan.ID
	wanted := map[plan.ID]string{}
	for _, task := range s.Plan.Tasks {
		if s.BlockedBy(task) != nil {
			ours = append(ours, task.ID)
			continue
		}
		if !task.Blocked && task.Mark != plan.InProgress {
			continue
		}
		state, err := s.TaskState(task.ID)
		if err != nil {
			return err
		}
		if state.Status != flow.IsBlocked && (state.Status != flow.NeedsHuman || !state.Exhausted()) {
			continue
		}
		for _, dependant := range schedule.Dependants(s.Plan, task.ID) {
			free := !dependant.Blocked || s.BlockedBy(dependant) != nil
			if free && dependant.Mark == plan.Pending && wanted[dependant.ID] == "" {
				wanted[dependant.ID] = "dependency " + string(task.ID) + " failed"
			}
		}
	}
	if len(ours)+len(wanted) == 0 {
		return nil
	}
	return tx.Edit(s.Plan.SetBlocks(ours, wanted))
}

package policy

import (
	"slices"

	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/store"
	"github.com/notch/notch/state/internal/worktree"
)

// NextCommand returns the one command that moves the task on.
func NextCommand(s *store.Snapshot, task *plan.Task) string {
	state, id := s.Replayed[task.ID], string(task.ID)
	switch {
	case slices.Contains(s.ClaimedElsewhere, task.ID):
		return "notch sync"
	case s.BlockedBy(task) != nil && s.StillFailed(s.BlockedBy(task)):
		return NextCommand(s, s.BlockedBy(task))
	case task.Blocked:
		return "notch unblock " + id + " --reason REASON"
	case slices.Contains(s.Landing, task.ID), ParentDue(s, task):
		return "notch done " + id
	case state.Status == flow.InProgress && (s.Local.Tasks[task.ID].Readiness != "" || worktree.IsLost(s, task.ID)):
		return "notch start " + id
	case state.InFlight():
		return state.Next()
	case task.Mark == plan.Done || task.IsParent():
		return "notch next"
	}
	if WhyWaiting(s, task) != "" {
		return "notch next"
	}
	return "notch start " + id
}

// BriefCommand returns the command for the prompt of the task's stage, where a workflow hands tasks from role to role.
func BriefCommand(current *store.Snapshot, task *plan.Task) []string {
	state := current.Replayed[task.ID]
	if state.Status != flow.InProgress || NextCommand(current, task) != state.Next() || state.Holder == "" || state.At().Command == flow.Land ||
		!slices.ContainsFunc(state.Workflow.Stages, func(s flow.Stage) bool { return s.Role != state.At().Role }) {
		return nil
	}
	return []string{"notch brief " + state.ID}
}

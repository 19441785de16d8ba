package policy

import (
	"slices"

	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/flow/workflow"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/store"
	"github.com/notch/notch/state/internal/worktree"
)

// NextCommand returns the one command that moves the task on.
func NextCommand(s *store.Snapshot, task *plan.Task) string {
	state := s.Replayed[task.ID]
	id := string(task.ID)
	blocker := s.BlockedBy(task)
	switch {
	case slices.Contains(s.ClaimedElsewhere, task.ID):
		return "notch sync"
	case blocker != nil && s.StillFailed(blocker):
		return NextCommand(s, blocker)
	case task.Blocked:
		return "notch unblock " + id + " --reason REASON"
	case s.AwaitsApproval(task):
		return "notch approve"
	case slices.Contains(s.Landing, task.ID), ParentDue(task):
		return "notch done " + id
	case task.Manual():
		return "notch next"
	case state.Status == flow.InProgress && (s.Local.Tasks[task.ID].Readiness != "" || worktree.IsLost(s, task.ID)):
		return "notch start " + id
	case state.InFlight():
		return state.Next()
	case task.Mark == plan.Done || task.IsParent() || WhyWaiting(s, task) != "":
		return "notch next"
	}
	return "notch start " + id
}

// BriefCommand returns the command for the prompt of the task's stage, where its workflow needs prompts.
func BriefCommand(s *store.Snapshot, task *plan.Task) []string {
	state := s.Replayed[task.ID]
	if state.Status != flow.InProgress || state.Holder == "" || NextCommand(s, task) != state.Next() {
		return nil
	}
	if state.At().Command == workflow.Land || !state.Workflow.NeedsBriefs() {
		return nil
	}
	return []string{state.BriefCommand()}
}

// ParentDue reports whether the task is a parent whose subtasks were all ticked without it.
func ParentDue(task *plan.Task) bool {
	return task.IsParent() && task.Mark != plan.Done && !task.Blocked && task.ChildrenDone()
}

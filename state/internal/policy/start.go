package policy

import (
	"fmt"
	"slices"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/prose"
	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/config"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/reply"
	"github.com/notch/notch/state/internal/store"
)

// RequireWorkable refuses a task that no agent can work on, whatever its journal says.
func RequireWorkable(s *store.Snapshot, task *plan.Task) error {
	switch {
	case task.Blocked:
		return fault.Refused(errcode.Blocked, "task %s is blocked%s", task.ID, prose.Because(task.BlockedReason)).
			WithFix("%s", NextCommand(s, task))
	case task.IsParent() && !slices.Contains(s.InProgress, task.ID):
		return RefuseParent(s, task)
	case task.Manual():
		return RefuseManual(s, task)
	}
	return nil
}

// RefuseParent is the refusal to work on a task that only groups others.
func RefuseParent(s *store.Snapshot, task *plan.Task) error {
	return fault.Refused(errcode.IsParent, "task %s is a parent, and follows its subtasks: %s",
		task.ID, prose.SomeOf(reply.IDs(task.Children))).WithFix("%s", NextCommand(s, task))
}

// RequireRoom refuses one more task in flight than the settings allow.
func RequireRoom(s *store.Snapshot, task *plan.Task) error {
	switch most := s.Settings.MaxInFlight; {
	case !s.UsesWorktrees() && len(s.InHome()) > 0 && !s.Track(task).ChangesNoCode():
		return RefuseHomeOccupied(s)
	case most > 0 && len(s.InProgress) >= most:
		return fault.Refused(errcode.TooManyInFlight, "max_in_flight is %d, and these are in flight: %s",
			most, ListHolders(s, s.InProgress)).WithFix("notch next")
	}
	return nil
}

// RefuseHomeOccupied is the refusal of a second task in home.
func RefuseHomeOccupied(s *store.Snapshot) error {
	return fault.Refused(errcode.OneAtATime, "without worktrees one task runs at a time, and %s of %s is in flight",
		ListHolders(s, s.InHome()), s.Name).WithFix("%s", s.Runnable("notch next"))
}

// ListHolders lists tasks in flight with who holds each.
func ListHolders(s *store.Snapshot, tasks []plan.ID) string {
	held := make([]string, len(tasks))
	for i, id := range tasks {
		held[i] = string(id)
		if slices.Contains(s.ClaimedElsewhere, id) {
			held[i] = fmt.Sprintf("%s (%s, in another clone)", id, s.HolderElsewhere(id))
		} else if s.Replayed[id].Holder != "" {
			held[i] = fmt.Sprintf("%s (%s)", id, s.Replayed[id].Holder)
		}
	}
	return prose.SomeOf(held)
}

// PausedBy returns the tasks that need a person, if the workflow pauses for those. Releasing or blocking such a task
// does not answer it.
func PausedBy(s *store.Snapshot) []*plan.Task {
	if !s.Workflow.Pauses {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(s.Plan.Tasks), func(task *plan.Task) bool {
		if task.Mark == plan.Done || slices.Contains(s.ClaimedElsewhere, task.ID) {
			return true
		}
		state, err := s.TaskState(task.ID) // a damaged journal is reported when its task is named
		return err != nil || !state.Unanswered()
	})
}

// RequireUnpaused refuses to start a task while any of the waiting ones needs a person. A waiting task that was
// released may itself start, which asks its question again.
func RequireUnpaused(s *store.Snapshot, waiting []*plan.Task, starting *plan.Task) error {
	for _, task := range waiting {
		if state := s.Replayed[task.ID]; state.InFlight() {
			refusal := reply.Explain(state.RequireActive())
			refusal.Message = "the plan is paused: " + refusal.Message
			return refusal
		}
	}
	isStarting := func(task *plan.Task) bool { return task.ID == starting.ID }
	if len(waiting) == 0 || slices.ContainsFunc(waiting, isStarting) {
		return nil
	}
	return fault.NeedsHuman(errcode.NeedsHuman, "the plan is paused: task %s was set aside while it needed a person. "+
		"Once it is started again, a person answers it with `resolve`", waiting[0].ID).
		WithFix("%s", s.Replayed[waiting[0].ID].Next())
}

// RequireReviewsKept refuses a change of workflow if the plan's last finished task ran under one with reviews, unless
// notch.toml or an approval names the new one. Otherwise any agent could drop the reviews by editing the plan.
func RequireReviewsKept(s *store.Snapshot) error {
	if s.Settings.Workflow != "" || s.PlanState.Workflow != "" {
		return nil
	}
	for _, task := range slices.Backward(s.Plan.Tasks) {
		if task.Mark != plan.Done || task.IsParent() {
			continue
		}
		state, err := s.TaskState(task.ID)
		if err != nil {
			return err
		}
		was := state.Workflow
		if was == nil {
			continue
		}
		if was.Name == s.Workflow.Name || !was.Reviews() {
			return nil
		}
		return fault.NeedsHuman(errcode.WorkflowChanged,
			"task %s ran under workflow %s, and the plan would now run %s. "+
				"Undo that edit of the plan, or have a person name the workflow", task.ID, was.Name, s.Workflow.Name).
			WithFix("set workflow under [plan.\"%s\"] in %s", shell.Prose(s.Name), config.FileName)
	}
	return nil
}

package policy

import (
	"fmt"
	"slices"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/prose"
	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/config"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/plan/schedule"
	"github.com/notch/notch/state/internal/reply"
	"github.com/notch/notch/state/internal/store"
)

// ReadyTasks returns the tasks that may start now. Where one wave runs at a time, those are the current wave's.
func ReadyTasks(s *store.Snapshot) []*plan.Task {
	if s.Unplanned() {
		return nil
	}
	ready := slices.DeleteFunc(s.Schedule().Ready(), func(task *plan.Task) bool { return len(openContext(s, task)) > 0 })
	if waiting := PausedBy(s); len(waiting) > 0 {
		ready = slices.DeleteFunc(ready, func(task *plan.Task) bool { return RequireUnpaused(s, waiting, task) != nil })
	}
	if !s.Workflow.Waves {
		return ready
	}
	current := currentWave(s, ready)
	return slices.DeleteFunc(ready, func(task *plan.Task) bool { return s.Wave(task.ID) != current })
}

// PausedBy returns the tasks that need a person, where the workflow pauses for that. To release or block one is no answer.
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

// RequireUnpaused refuses new work while any of those tasks waits. One that stepped aside may start, which puts its question again.
func RequireUnpaused(s *store.Snapshot, waiting []*plan.Task, starting *plan.Task) error {
	for _, task := range waiting {
		if state := s.Replayed[task.ID]; state.InFlight() {
			refusal := reply.Explain(state.RequireActive())
			refusal.Message = "the plan is paused: " + refusal.Message
			return refusal
		}
	}
	if len(waiting) == 0 || slices.ContainsFunc(waiting, func(task *plan.Task) bool { return task.ID == starting.ID }) {
		return nil
	}
	return fault.NeedsHuman(errcode.NeedsHuman, "the plan is paused: task %s was set aside while it needed a person. Once it is started again, a person answers it with `resolve`", waiting[0].ID).
		WithFix("%s", s.Replayed[waiting[0].ID].Next())
}

// working returns the required tasks in flight that can move. One that waits for a person holds no wave open.
func working(s *store.Snapshot) []plan.ID {
	return slices.DeleteFunc(s.UnderWay(), func(id plan.ID) bool {
		return s.Replayed[id].Status == flow.NeedsHuman || s.Plan.Task(id).Blocked || s.Wave(id) == 0
	})
}

// currentWave returns the wave in flight, or else the first with a ready task.
func currentWave(s *store.Snapshot, ready []*plan.Task) int {
	members := working(s)
	if len(members) == 0 {
		for _, task := range ready {
			members = append(members, task.ID)
		}
	}
	if len(members) == 0 {
		return 0
	}
	return s.Wave(slices.MinFunc(members, func(a, b plan.ID) int { return s.Wave(a) - s.Wave(b) }))
}

// WhyWaiting says why a task cannot start now, or returns "".
func WhyWaiting(s *store.Snapshot, task *plan.Task) string {
	schedule := s.Schedule()
	if wait, waiting := schedule.Wait(task); waiting {
		return DescribeWait(wait)
	}
	if open := openContext(s, task); len(open) > 0 {
		return "it builds on " + prose.SomeOf(reply.IDs(open)) + ", which must land again first"
	}
	if !s.Workflow.Waves || s.Wave(task.ID) == 0 {
		return ""
	}
	ready := schedule.Ready()
	current := currentWave(s, append(ready, task))
	if current == s.Wave(task.ID) {
		return ""
	}
	open := working(s)
	for _, other := range ready {
		open = append(open, other.ID)
	}
	open = slices.DeleteFunc(open, func(id plan.ID) bool { return s.Wave(id) != current })
	return fmt.Sprintf("it is in wave %d, one wave runs at a time, and wave %d is still open: %s", s.Wave(task.ID), current, prose.SomeOf(open))
}

func DescribeWait(wait schedule.Wait) string {
	// The list is bounded and nearest first, so only its first few are named.
	nearest := slices.Clone(wait.On[:min(len(wait.On), 5)])
	slices.SortFunc(nearest, func(a, b *plan.Task) int { return a.Line - b.Line })
	on := prose.SomeOf(reply.IDs(nearest))
	if len(wait.On) > len(nearest) {
		on += " and more"
	}
	switch wait.Kind {
	case schedule.WaitDependency:
		return "it depends on " + on + ", which must land first"
	case schedule.WaitPhase:
		return "an earlier phase is still open: " + on + " must land first"
	case schedule.WaitFile:
		return fmt.Sprintf("%s is in flight and declares %s too", on, wait.File)
	default:
		return "it comes after " + on + ", which must land first. To run tasks side by side, declare their dependencies"
	}
}

// RequireRoom refuses one more task in flight than the settings allow.
func RequireRoom(s *store.Snapshot, task *plan.Task) error {
	switch most := s.Settings.MaxInFlight; {
	case !s.UsesWorktrees() && len(s.InHome()) > 0 && !s.Track(task).Judges:
		return RefuseHomeOccupied(s)
	case most > 0 && len(s.InProgress) >= most:
		return fault.Refused(errcode.TooManyInFlight, "max_in_flight is %d, and these are in flight: %s", most, ListHolders(s, s.InProgress)).WithFix("notch next")
	}
	return nil
}

// ListHolders lists tasks in flight with who holds each.
func ListHolders(s *store.Snapshot, tasks []plan.ID) string {
	held := make([]string, len(tasks))
	for i, id := range tasks {
		if held[i] = string(id); slices.Contains(s.ClaimedElsewhere, id) {
			held[i] = fmt.Sprintf("%s (%s, in another clone)", id, s.HolderElsewhere(id))
		} else if s.Replayed[id].Holder != "" {
			held[i] = fmt.Sprintf("%s (%s)", id, s.Replayed[id].Holder)
		}
	}
	return prose.SomeOf(held)
}

func RefuseHomeOccupied(s *store.Snapshot) error {
	return fault.Refused(errcode.OneAtATime, "without worktrees one task runs at a time, and %s of %s is in flight", ListHolders(s, s.InHome()), s.Name).
		WithFix("%s", s.Runnable("notch next"))
}

// RequireWorkable refuses a task that no command can work on, whatever its journal says.
func RequireWorkable(s *store.Snapshot, task *plan.Task) error {
	switch {
	case task.Blocked:
		return fault.Refused(errcode.Blocked, "task %s is blocked%s", task.ID, prose.Because(task.BlockedReason)).WithFix("%s", NextCommand(s, task))
	case task.IsParent() && !slices.Contains(s.InProgress, task.ID):
		return RefuseParent(s, task)
	}
	return nil
}

func RefuseParent(s *store.Snapshot, task *plan.Task) error {
	return fault.Refused(errcode.IsParent, "task %s is a parent, and follows its subtasks: %s", task.ID, prose.SomeOf(reply.IDs(task.Children))).
		WithFix("%s", NextCommand(s, task))
}

// RequireSound refuses a plan whose order cannot be trusted.
func RequireSound(s *store.Snapshot) error {
	errs := PlanErrors(s)
	if len(errs) == 0 {
		return nil
	}
	return reply.Detailed(fault.Refused(errcode.PlanError, "no task starts while the plan has an error, as it has at %s:%d", s.File, errs[0].Line).WithFix("notch lint"),
		reply.ErrorDetails{Diagnostics: s.Diagnostics(errs)})
}

// ParentDue reports whether the task is a parent whose subtasks were all ticked without it.
func ParentDue(s *store.Snapshot, task *plan.Task) bool {
	return task.IsParent() && task.Mark != plan.Done && !task.Blocked && task.ChildrenDone()
}

// RequireReviewsKept refuses to go on under another workflow than one that reviewed the plan's last task, unless
// notch.toml or an approval says so. Otherwise an edit of the plan, which any agent may make, would drop the reviews.
func RequireReviewsKept(s *store.Snapshot) error {
	if s.Settings.Workflow != "" || s.PlanState.Workflow != "" {
		return nil
	}
	for _, task := range slices.Backward(s.Plan.Tasks) {
		if task.Mark != plan.Done || task.IsParent() {
			continue
		}
		state, err := s.TaskState(task.ID)
		if was := state.Workflow; err == nil && was != nil && was.Name != s.Workflow.Name && (was.Uses(flow.HandInReview) || was.Judges()) {
			return fault.NeedsHuman(errcode.WorkflowChanged, "task %s ran under workflow %s, and the plan would now run %s. Undo that edit of the plan, or have a person name the workflow", task.ID, was.Name, s.Workflow.Name).
				WithFix("set workflow under [plan.\"%s\"] in %s", shell.Prose(s.Name), config.FileName)
		} else if err != nil || was != nil {
			return err
		}
	}
	return nil
}

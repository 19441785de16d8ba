package state

import (
	"slices"

	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/plan"
)

// command returns the one command that moves the task on.
func (l *ledger) command(task *plan.Task) string {
	state, id := l.replayed[task.ID], string(task.ID)
	switch {
	case slices.Contains(l.abroad, task.ID):
		return "notch sync"
	case l.heldBy(task) != nil && l.failedStill(l.heldBy(task)):
		return l.command(l.heldBy(task))
	case task.Blocked:
		return "notch unblock " + id + " --reason REASON"
	case slices.Contains(l.landing, task.ID), l.parentDue(task):
		return "notch done " + id
	case state.Status == flow.InProgress && (l.sites[task.ID].Readiness != "" || l.describe(task).WorktreeLost):
		return "notch start " + id
	case state.InFlight():
		return state.Next()
	case task.Mark == plan.Done || task.IsParent():
		return "notch next"
	}
	if l.whyWaiting(task) != "" {
		return "notch next"
	}
	return "notch start " + id
}

// briefCommand returns the command for the prompt of the task's stage, where a workflow hands tasks from role to role.
func (l *ledger) briefCommand(task *plan.Task) []string {
	state := l.replayed[task.ID]
	if state.Status != flow.InProgress || l.command(task) != state.Next() || state.Holder == "" || state.At().Command == flow.Land ||
		!slices.ContainsFunc(state.Workflow.Stages, func(s flow.Stage) bool { return s.Role != state.At().Role }) {
		return nil
	}
	return []string{"notch brief " + state.ID}
}

// newWork returns the command that takes up something new, if there is one.
func (l *ledger) newWork(ready []*plan.Task) []string {
	switch {
	case len(l.planErrors()) > 0:
		return []string{"notch lint"}
	case l.unplanned():
		l.note("%s has no tasks yet. A planner writes them.", l.File)
		return []string{"notch brief --planner"}
	case l.complete():
		return nil
	case l.plan.Positional:
		return []string{"notch lint --fix"}
	case !l.repo.hasConfig:
		return []string{"notch init"}
	case !l.workLeft():
		return l.gateCommands()
	case len(ready) > 1 && l.workflow.Waves && l.usesWorktrees() && l.room(ready[0]) == nil:
		return []string{"notch start --wave", "notch start " + string(ready[0].ID)}
	}
	if i := slices.IndexFunc(ready, func(task *plan.Task) bool { return l.room(task) == nil }); i >= 0 {
		return []string{"notch start " + string(ready[i].ID)}
	}
	if i := slices.IndexFunc(l.plan.Tasks, l.parentDue); i >= 0 {
		l.note("Task %s has all its subtasks done, but its own box is open. It needs no work: `done` ticks it.", l.plan.Tasks[i].ID)
		return []string{l.command(l.plan.Tasks[i])}
	}
	return nil
}

// lastResort is the next command when no task is in flight or ready.
func (l *ledger) lastResort() string {
	if l.complete() {
		return "notch archive"
	}
	if len(l.abroad) > 0 {
		return "notch sync"
	}
	if blocked := l.blocked(); len(blocked) > 0 {
		return l.command(blocked[0])
	}
	if open := l.openLoose(); len(open) > 0 {
		l.note("Open checkboxes under no task: %d, the first at %s:%d. Give each an ID, or tick it once it is true.", len(open), l.File, open[0].Line)
		return "notch lint"
	}
	return "notch list"
}

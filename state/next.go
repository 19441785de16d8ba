package state

import (
	"errors"
	"slices"
	"strings"

	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/plan"
)

// NextResult is what there is to do now.
type NextResult struct {
	Reply
	Active   []Task `json:"active"`
	Ready    []Task `json:"ready"`
	Complete bool   `json:"complete"`
	Blocked  []Task `json:"blocked,omitempty"`
	// Parents holds those whose subtasks were all ticked without them. Done ticks each.
	Parents []TaskID `json:"parents_due,omitempty"`
	// Owed is what the plan as a whole waits for.
	Owed Duty `json:"owed,omitempty"`
	// Diagnostics holds the plan's errors, which stop `start`.
	Diagnostics []Diagnostic `json:"diagnostics,omitempty"`
}

// Duty is work on a whole plan.
type Duty string

// The duties.
const (
	DutyPlanning    Duty = "planning"
	DutyGate        Duty = "gate"
	DutyFinalReview Duty = "final_review"
)

func (l *ledger) owed() Duty {
	switch {
	case l.unplanned():
		return DutyPlanning
	case l.workLeft() || !l.open() || l.course.Stuck():
		return ""
	case l.course.Checked():
		return DutyFinalReview
	}
	return DutyGate
}

// Next says what to do now: work in flight first, then what is ready. It reads
// the plan and the journals in flight, and no finished task's.
func (r *Repo) Next() (*NextResult, error) {
	agenda, err := onPlan(r, func(l *ledger) (*NextResult, error) { return l.agenda(), nil })
	var refusal *Error
	if errors.As(err, &refusal) && refusal.Code == "ambiguous_plan" && r.options.Plan == "" {
		if overview, err := r.Status(); err == nil && !slices.ContainsFunc(overview.Plans, func(p PlanProgress) bool { return p.Open && !p.dormant }) {
			reply := Reply{Next: overview.Next, Notes: []string{"No plan is open."}}
			return &NextResult{Reply: reply, Active: []Task{}, Ready: []Task{}, Complete: true}, nil
		}
	}
	return agenda, err
}

func (l *ledger) agenda() *NextResult {
	active, ready := l.active(), l.ready()
	var forAPerson []string
	ready = slices.DeleteFunc(ready, func(task *plan.Task) bool {
		err := l.requireApprovalFor(task)
		if err != nil {
			l.note("%s.", sentence(explain(err).Message))
			forAPerson = []string{explain(err).Fix}
		}
		return err != nil
	})
	agenda := &NextResult{
		Active: l.describeAll(active), Ready: l.describeAll(ready), Complete: l.complete(), Owed: l.owed(),
		Blocked: l.describeAll(l.blocked()), Diagnostics: l.diagnostics(l.planErrors()),
	}
	for _, id := range l.abroad {
		agenda.Active = append(agenda.Active, l.describe(l.plan.Task(id)))
	}
	for _, task := range l.plan.Tasks {
		if l.parentDue(task) {
			agenda.Parents = append(agenda.Parents, TaskID(task.ID))
		}
	}
	for _, task := range active {
		if l.replayed[task.ID].Status == flow.NeedsHuman {
			forAPerson = append(forAPerson, l.command(task))
		} else if agenda.Next = append(agenda.Next, l.command(task)); len(agenda.Next) == 1 {
			agenda.Next = append(agenda.Next, l.briefCommand(task)...)
		}
	}
	if err := l.requireNewWork(); err != nil && l.open() && !l.dormant() && l.repo.hasConfig && len(agenda.Diagnostics) == 0 && !l.plan.Positional {
		refusal := explain(err)
		l.note("%s.", sentence(refusal.Message))
		agenda.Ready, agenda.Next = []Task{}, []string{refusal.Fix}
		return agenda
	}
	if l.owesSync() {
		agenda.Next = append(agenda.Next, "notch sync")
	}
	agenda.Next = slices.Concat(agenda.Next, l.newWork(ready), forAPerson)
	if len(agenda.Next) == 0 {
		agenda.Next = []string{l.lastResort()}
	}
	return agenda
}

// active returns the work in flight, the caller's own first.
func (l *ledger) active() []*plan.Task {
	var own, others []*plan.Task
	for _, id := range slices.Concat(l.landing, l.flying) {
		task, bound, actor := l.plan.Task(id), l.repo.bound, l.repo.options.Actor
		switch {
		case task.Blocked:
		case bound != nil && bound.Task == id, bound == nil && actor != "" && l.replayed[id].Holder == actor:
			own = append(own, task)
		default:
			others = append(others, task)
		}
	}
	return append(own, others...)
}

func (l *ledger) blocked() []*plan.Task {
	var blocked []*plan.Task
	for _, task := range l.plan.Tasks {
		if task.Blocked {
			blocked = append(blocked, task)
		}
	}
	return blocked
}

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

// gateCommands are the next commands of a plan that has only its gate left.
func (l *ledger) gateCommands() []string {
	switch {
	case l.course.Stuck():
		refusal := l.stuck()
		l.note("%s.", sentence(refusal.Message))
		return []string{refusal.Fix}
	case l.course.Checked():
		return []string{"notch brief --gate"}
	case l.course.Gated != nil:
		refusal := l.gateRefusal()
		l.note("Last time, %s. See %s. Unless the cause is gone: %s", refusal.Message, l.gatePath(), l.address(refusal.Fix))
	}
	return []string{"notch gate"}
}

// sentence gives a message its capital, unless it opens with a name.
func sentence(message string) string {
	if strings.HasPrefix(message, "a ") || strings.HasPrefix(message, "the ") {
		return strings.ToUpper(message[:1]) + message[1:]
	}
	return message
}

// parentDue reports whether the task is a parent whose subtasks were all ticked without it.
func (l *ledger) parentDue(task *plan.Task) bool {
	return task.IsParent() && task.Mark != plan.Done && !task.Blocked && task.ChildrenDone()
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

func (l *ledger) openLoose() []plan.Box {
	return slices.DeleteFunc(slices.Clone(l.plan.Loose), func(box plan.Box) bool { return box.Done })
}

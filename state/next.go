package state

import (
	"errors"
	"slices"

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
	result, err := onPlan(r, func(l *ledger) (*NextResult, error) { return l.next(), nil })
	if refusal, ok := errors.AsType[*Error](err); ok && refusal.Code == "ambiguous_plan" && r.options.Plan == "" {
		if status, err := r.Status(); err == nil && !slices.ContainsFunc(status.Plans, func(p PlanProgress) bool { return p.Open && !p.dormant }) {
			reply := Reply{Next: status.Next, Notes: []string{"No plan is open."}}
			return &NextResult{Reply: reply, Active: []Task{}, Ready: []Task{}, Complete: true}, nil
		}
	}
	return result, err
}

// next is the result of Next, whose first command the other replies borrow.
func (l *ledger) next() *NextResult {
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
	result := &NextResult{
		Active: l.describeAll(active), Ready: l.describeAll(ready), Complete: l.complete(), Owed: l.owed(),
		Blocked: l.describeAll(l.blocked()), Diagnostics: l.diagnostics(l.planErrors()),
	}
	for _, id := range l.abroad {
		result.Active = append(result.Active, l.describe(l.plan.Task(id)))
	}
	for _, task := range l.plan.Tasks {
		if l.parentDue(task) {
			result.Parents = append(result.Parents, TaskID(task.ID))
		}
	}
	for _, task := range active {
		if l.replayed[task.ID].Status == flow.NeedsHuman {
			forAPerson = append(forAPerson, l.command(task))
		} else if result.Next = append(result.Next, l.command(task)); len(result.Next) == 1 {
			result.Next = append(result.Next, l.briefCommand(task)...)
		}
	}
	if err := l.requireNewWork(); err != nil && l.open() && !l.dormant() && l.repo.hasConfig && len(result.Diagnostics) == 0 && !l.plan.Positional {
		refusal := explain(err)
		l.note("%s.", sentence(refusal.Message))
		result.Ready, result.Next = []Task{}, []string{refusal.Fix}
		return result
	}
	if l.owesSync() {
		result.Next = append(result.Next, "notch sync")
	}
	result.Next = slices.Concat(result.Next, l.newWork(ready), forAPerson)
	if len(result.Next) == 0 {
		result.Next = []string{l.lastResort()}
	}
	return result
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

// parentDue reports whether the task is a parent whose subtasks were all ticked without it.
func (l *ledger) parentDue(task *plan.Task) bool {
	return task.IsParent() && task.Mark != plan.Done && !task.Blocked && task.ChildrenDone()
}

func (l *ledger) openLoose() []plan.Box {
	return slices.DeleteFunc(slices.Clone(l.plan.Loose), func(box plan.Box) bool { return box.Done })
}

package invariant

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/notch/notch/internal/limit"
	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/plan"
)

// planFile judges a change to the plan itself.
func (j *judge) planFile(source []byte) error {
	after, err := j.Memo.Plan(j.plan.Dialect(), source)
	if unreadable, ok := errors.AsType[*plan.ReadError](err); ok {
		j.unreadablePlan(unreadable)
		return nil
	}
	if err != nil {
		return err
	}
	old, err := j.Before(j.plan.File)
	if err != nil && !errors.Is(err, fs.ErrNotExist) && limit.Exceeded(err) == nil {
		return err
	}
	before, unparsed := j.Memo.Plan(j.plan.Dialect(), old)
	// The ticks in a plan's first commit, or its first readable one, are unproven and block nothing.
	if err != nil || unparsed != nil {
		j.newErrors(nil, after.Errors())
	} else {
		j.newErrors(before.Errors(), after.Errors())
		j.tasksInFlight(before, after)
		j.ticks(before, after)
	}
	return nil
}

func (j *judge) unreadablePlan(why *plan.ReadError) {
	j.add(Violation{
		Rule: PlanStaysSound, Code: errcode.BadPlan, File: j.plan.File, Line: max(why.Line, 1),
		Message: "the plan cannot be read: " + why.Problem, Fix: why.Fix,
	})
}

func (j *judge) newErrors(before, after []plan.Diagnostic) {
	type identity struct {
		code    plan.Code
		subject string
	}
	known := map[identity]int{}
	for _, d := range before {
		known[identity{d.Code, d.Subject}]++
	}
	for _, d := range after {
		id := identity{d.Code, d.Subject}
		known[id]--
		// A plan that is still to be written is no fault of the commit.
		if known[id] >= 0 || d.Code == plan.CodeNoTasks {
			continue
		}
		j.add(Violation{
			Rule: PlanStaysSound, Code: errcode.PlanError, File: j.plan.File, Line: d.Line,
			Message: "the plan gains an error: " + d.Message, Fix: "notch lint --plan " + shell.Quote(j.plan.File),
		})
	}
}

// Displaced returns the tasks that a later version of the plan has deleted or renumbered.
func Displaced(before, after *plan.Plan) []*plan.Task {
	// arrived holds the titles that now stand under an ID that did not have them.
	arrived := map[string]bool{}
	for _, now := range after.Tasks {
		if was := before.Task(now.ID); was == nil || was.Title != now.Title {
			arrived[now.Title] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(before.Tasks), func(was *plan.Task) bool {
		now := after.Task(was.ID)
		return now != nil && (now.Title == was.Title || !arrived[was.Title])
	})
}

func (j *judge) tasksInFlight(before, after *plan.Plan) {
	for _, was := range Displaced(before, after) {
		task, err := j.journals.Task(was.ID)
		j.reportUnreadable(err)
		if err != nil || !j.inFlight(task) || was.Mark == plan.Done {
			continue // a tick that moves away leaves its ID to the task in flight
		}
		j.add(Violation{
			Rule: PlanStaysSound, Code: errcode.TaskInFlightRemoved, File: j.plan.File, Line: was.Line,
			Message: fmt.Sprintf("task %s is in flight, so it cannot be deleted or renumbered. "+
				"Put it back, and release it first", was.ID),
			Fix: fmt.Sprintf("notch release %s --reason REASON --plan %s", was.ID, shell.Quote(j.plan.File)),
		})
	}
}

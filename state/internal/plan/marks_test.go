package plan_test

import (
	"testing"

	"github.com/notch/notch/state/internal/plan"
)

func TestSetMarksIsSetMarkForEach(t *testing.T) {
	forAll(t, func(t *testing.T, text string) {
		for _, cycle := range [][]plan.Mark{{plan.Done}, {plan.Done, plan.Unknown},
			{plan.Unknown, plan.Done, plan.InProgress}, {plan.Pending, plan.Done}} {
			p, marks := parse(t, text), map[plan.ID]plan.Mark{}
			oneByOne := text
			// Ticks come last, so that no parent is ticked in passing.
			for _, m := range []plan.Mark{plan.Pending, plan.InProgress, plan.Done} {
				for i, task := range p.Tasks {
					if !task.IsParent() && cycle[i%len(cycle)] == m {
						marks[task.ID], oneByOne = m, string(parse(t, oneByOne).SetMark(task.ID, m))
					}
				}
			}
			got, want := parse(t, string(p.SetMarks(marks))), parse(t, oneByOne)
			equal(t, sketch(got), sketch(want))
			equal(t, string(got.WithoutProgress()), string(p.WithoutProgress()))
		}
	})
}

package plan

import "testing"

func TestSetMarksIsSetMarkForEach(t *testing.T) {
	forAll(t, func(t *testing.T, text string) {
		for _, cycle := range [][]Mark{{Done}, {Done, Unknown}, {Unknown, Done, InProgress}, {Pending, Done}} {
			p, marks := parse(t, text), map[ID]Mark{}
			oneByOne := text
			// Ticks come last, so that no parent is ticked in passing.
			for _, m := range []Mark{Pending, InProgress, Done} {
				for i, task := range p.Tasks {
					if !task.IsParent() && cycle[i%len(cycle)] == m {
						marks[task.ID], oneByOne = m, string(parse(t, oneByOne).SetMark(task.ID, m))
					}
				}
			}
			got, want := parse(t, string(p.SetMarks(marks))), parse(t, oneByOne)
			equal(t, sketch(got), sketch(want))
			equal(t, string(got.Essence()), string(p.Essence()))
		}
	})
}

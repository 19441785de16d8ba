package plan

import (
	"slices"

	"github.com/notch/notch/state/internal/lex"
	"github.com/notch/notch/state/internal/markdown"
	"github.com/notch/notch/state/internal/plan/item"
)

// Steps returns the task's "Step N" lines, of which "2a" and "2b" are one. A
// task that has none has the items of its outermost list of boxes or numbers.
func (t *Task) Steps() []item.Step {
	var steps, listed []item.Step
	outermost := -1
	for i := t.Line; i <= t.lastLine; i++ {
		l := t.doc.Lines[i]
		if l.Kind == markdown.BlankLine || l.Kind >= markdown.RuleLine || int(l.Owner) != t.Index+1 {
			continue
		}
		if step, ok := item.StepAt(t.doc, i); ok {
			if len(steps) == 0 || steps[len(steps)-1].Number != step.Number {
				steps = append(steps, step)
			}
		} else if l.Kind == markdown.BoxLine ||
			l.Kind == markdown.BulletLine && lex.StartsWith(t.doc.Body(i), lex.IsDigit) {
			if outermost < 0 {
				outermost = i
			}
			if !t.doc.IndentedUnder(i, outermost) {
				title := markdown.TrimEmphasis(item.Text(t.doc, i))
				listed = append(listed, item.Step{Number: len(listed) + 1, Title: title, Line: i + 1})
			}
		}
	}
	if steps == nil {
		return listed
	}
	return steps
}

// Unplanned reports whether the work has yet to be broken into tasks: the plan has none, or
// only phases with goals and criteria, whose boxes have no task's ID, files or command.
func (p *Plan) Unplanned() bool {
	isWork := func(t *Task) bool {
		return t.Heading || t.Files != nil || t.Verify != nil || t.Runs() != nil || !p.Positional && !t.ID.IsCriterion()
	}
	inPhase := func(t *Task) bool { return t.Phase != "" }
	return len(p.Tasks) == 0 || !slices.ContainsFunc(p.Tasks, isWork) && slices.ContainsFunc(p.Tasks, inPhase)
}

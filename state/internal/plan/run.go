package plan

import (
	"cmp"
	"strings"

	"github.com/notch/notch/state/internal/lex"
	"github.com/notch/notch/state/internal/markdown"
	"github.com/notch/notch/state/internal/plan/command"
	"github.com/notch/notch/state/internal/plan/field"
	"github.com/notch/notch/state/internal/plan/item"
)

// RunKind says what a Run line holds.
type RunKind string

// The kinds. Only a check is ever run.
const (
	RunCheck  RunKind = "check"
	RunCommit RunKind = "commit" // it commits or pushes, or is in the step that does
	RunProse  RunKind = "prose"  // not understood as a command
)

// Run is one Run line of a task, with the Expected line that follows it.
type Run struct {
	Line int
	Step int // the number of the step that it is in; 0 outside any
	Kind RunKind
	// Command is set for a check alone. A fence is one command, starting with "set -e\n".
	Command string
	// Text is the value as written, or the fence or list under it. It is for showing, never for running.
	Text string

	Expected string // as written
	Fails    bool   // Expected says that the command fails
	Literal  string // must appear in the output; "" when Expected is not one code span or quoted string
}

// MustPass reports whether the run must pass once the task is implemented.
func (r Run) MustPass() bool { return r.Kind == RunCheck && !r.Fails }

// Runs returns the commands and the prose of the task's Run lines, in order.
func (t *Task) Runs() []Run {
	var runs []Run
	var step item.Step
	var steps []item.Step
	open := 0 // the runs from this one on may yet get an Expected line
	end := 0  // the last line of the last Run field
	read := 0 // up to this line, the commit step has not ended
	committing := false
	for _, f := range t.fields {
		if f.Key == field.RunKey && runs == nil {
			steps = t.Steps()
		}
		for ; len(steps) > 0 && steps[0].Line <= f.Line+1; steps = steps[1:] {
			step = steps[0]
			if step.Line > end+1 { // or else it is an item of the Run field's own list
				open = len(runs)
			}
			read = step.Line
			committing = step.Commits()
		}
		switch f.Key {
		case field.RunKey:
			committing = committing && !sectionBetween(t.doc, read, f.Line)
			read = f.Line
			open = len(runs)
			var found []Run
			found, end = t.runsOf(f, step.Number, committing)
			runs = append(runs, found...)
		case field.ExpectedKey:
			next := open
			for next < len(runs) && runs[next].Line <= f.Line+1 {
				next++
			}
			if next > open && runs[next-1].Expected == "" && !scriptBetween(t.doc, end, f.Line) {
				readExpected(t.doc, &runs[next-1], f)
				if f.Line > end {
					shareFailure(runs[open:next])
				}
			}
			open = next
		default:
		}
	}
	return runs
}

// shareFailure marks the earlier runs of a list as expected to fail if the last one is. The plan does not say which of
// them fails, so none can be required to pass.
func shareFailure(runs []Run) {
	last := runs[len(runs)-1]
	for i := range runs {
		if last.Fails && runs[i].Expected == "" {
			runs[i].Expected = last.Expected
			runs[i].Fails = true
		}
	}
}

// runsOf returns at least one Run for a field, and the field's last line.
func (t *Task) runsOf(f field.Field, step int, committing bool) (runs []Run, last int) {
	entries, last := field.Commands(t.doc, f, f.Line == t.Line-1)
	if len(entries) == 0 {
		entries = []command.Entry{{Line: f.Line}}
	}
	for i, e := range entries {
		if e.Aside {
			continue
		}
		r := Run{Line: e.Line + 1, Step: step, Text: e.Text}
		if i == 0 && t.doc.OpensFence(e.Line) {
			r.Line = f.Line + 1
		}
		if said, ok := command.Expectation(e.Remark); ok {
			r.Text = strings.TrimSpace(strings.TrimSuffix(e.Text, e.Remark))
			r.expect(said)
		} else if !e.Opening && command.SaysFailure(e.Remark) {
			r.expect(e.Remark)
		}
		switch {
		case committing, command.Publishes(cmp.Or(e.Command, e.Text)):
			r.Kind = RunCommit
		case e.Command == "":
			r.Kind = RunProse
		default:
			r.Kind = RunCheck
			r.Command = e.Command
		}
		runs = append(runs, r)
	}
	return runs, last
}

// sectionBetween reports whether a heading or a "Verification" label is among the lines from one index up to another.
func sectionBetween(doc *markdown.Document, from, to int) bool {
	for i := to - 1; i >= from; i-- {
		labelled := lex.OpensWith(lex.SkipSymbols(doc.Body(i)), "verification")
		if kind := doc.Kind(i); kind == markdown.HeadingLine || kind < markdown.HeadingLine && labelled {
			return true
		}
	}
	return false
}

// scriptBetween reports whether a shell fence follows the Run field that ends
// on line run. An Expected line after that is about the fence.
func scriptBetween(doc *markdown.Document, run, expected int) bool {
	for i := run + 1; i < expected; i++ {
		if doc.OpensFence(i) && field.Script(doc, i) != "" {
			return true
		}
	}
	return false
}

// readExpected takes the value from the line, or else from the fence or paragraph under it.
func readExpected(doc *markdown.Document, r *Run, f field.Field) {
	value := f.Value
	next := doc.NextNonBlank(f.Line)
	if value == "" && doc.OpensFence(next) {
		// A fence often shows sample output, in which any word may occur.
		r.Expected = strings.TrimSpace(doc.FenceText(next))
		first, _, _ := strings.Cut(r.Expected, "\n")
		r.Fails = command.SaysFailure(first)
		return
	}
	if value == "" && field.IsProse(doc, next, f.Line) {
		value = doc.Body(next)
		next++
	} else if next > f.Line+1 || command.LiteralIn(value) != "" || !strings.Contains(doc.Line(f.Line), value) {
		r.expect(value)
		return
	}
	lines := []string{value}
	for ; field.IsProse(doc, next, f.Line) && !lex.StartsWith(doc.Body(next), lex.IsUpper); next++ {
		lines = append(lines, doc.Body(next))
	}
	r.expect(strings.Join(lines, " "))
}

func (r *Run) expect(value string) {
	r.Expected = value
	r.Fails = command.SaysFailure(value)
	r.Literal = command.LiteralIn(value)
}

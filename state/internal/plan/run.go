package plan

import (
	"cmp"
	"strings"

	"github.com/notch/notch/state/internal/command"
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

// Closing reports whether the run must pass once the task is implemented.
func (r Run) Closing() bool { return r.Kind == RunCheck && !r.Fails }

// Runs returns the commands and the prose of the task's Run lines, in order.
func (t *Task) Runs() []Run {
	var runs []Run
	var step Step
	var steps []Step
	open := 0 // the runs from this one on may yet get an Expected line
	end := 0  // the last line of the last Run field
	read := 0 // up to this line, the commit step has not ended
	committing := false
	for _, f := range t.fields {
		if f.key == runKey && runs == nil {
			steps = t.Steps()
		}
		for ; len(steps) > 0 && steps[0].Line <= f.line+1; steps = steps[1:] {
			step = steps[0]
			if step.Line > end+1 { // or else it is an item of the Run field's own list
				open = len(runs)
			}
			read = step.Line
			committing = step.commits()
		}
		switch f.key {
		case runKey:
			committing = committing && !t.src.sectionBetween(read, f.line)
			read = f.line
			open = len(runs)
			var found []Run
			found, end = t.runsOf(f, step.Number, committing)
			runs = append(runs, found...)
		case expectedKey:
			next := open
			for next < len(runs) && runs[next].Line <= f.line+1 {
				next++
			}
			if next > open && runs[next-1].Expected == "" && !t.src.scriptBetween(end, f.line) {
				t.src.readExpected(&runs[next-1], f)
				if f.line > end {
					shareFailure(runs[open:next])
				}
			}
			open = next
		default:
		}
	}
	return runs
}

// shareFailure extends a failure that is expected of the last run to those before it
// in its list. Which of them fails is not said, so none may be required to pass.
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
func (t *Task) runsOf(f field, step int, committing bool) (runs []Run, last int) {
	entries, last := t.entries(f)
	if len(entries) == 0 {
		entries = []entry{{line: f.line}}
	}
	for i, e := range entries {
		if e.aside {
			continue
		}
		r := Run{Line: e.line + 1, Step: step, Text: e.text}
		if i == 0 && t.src.opensFence(e.line) {
			r.Line = f.line + 1
		}
		if said, ok := expectation(e.remark); ok {
			r.Text = strings.TrimSpace(strings.TrimSuffix(e.text, e.remark))
			r.expect(said)
		} else if !e.opening && saysFailure(e.remark) {
			r.expect(e.remark)
		}
		switch {
		case committing, command.Publishes(cmp.Or(e.command, e.text)):
			r.Kind = RunCommit
		case e.command == "":
			r.Kind = RunProse
		default:
			r.Kind = RunCheck
			r.Command = e.command
		}
		runs = append(runs, r)
	}
	return runs, last
}

// expectation returns X from a remark such as "→ Expected: X" or "(expect X)".
func expectation(remark string) (expected string, found bool) {
	expected, found = cutWord(skipSymbols(remark), "expected output", "expected", "expect")
	if strings.HasPrefix(trimLeft(remark), "(") {
		expected = strings.TrimSuffix(expected, ")")
	}
	return strings.TrimLeft(expected, " :："), found
}

func (s *source) opensFence(i int) bool { return i < len(s.lines) && s.lines[i].kind == fenceLine }

// sectionBetween reports whether a heading or a "Verification" label is among the lines from one index up to another.
func (s *source) sectionBetween(from, to int) bool {
	for i := to - 1; i >= from; i-- {
		if kind := s.lines[i].kind; kind == headingLine || kind < headingLine && opensWith(skipSymbols(s.body(i)), "verification") {
			return true
		}
	}
	return false
}

// scriptBetween reports whether a shell fence follows the Run field that ends
// on line run. An Expected line after that speaks of the fence.
func (s *source) scriptBetween(run, expected int) bool {
	for i := run + 1; i < expected; i++ {
		if s.opensFence(i) && s.script(i) != "" {
			return true
		}
	}
	return false
}

// readExpected takes the value from the line, or else from the fence or paragraph under it.
func (s *source) readExpected(r *Run, f field) {
	value, next := f.value, s.nextFilled(f.line)
	if value == "" && s.opensFence(next) {
		// A fence often shows sample output, in which any word may occur.
		r.Expected = strings.TrimSpace(s.fenced(next))
		first, _, _ := strings.Cut(r.Expected, "\n")
		r.Fails = saysFailure(first)
		return
	}
	if value == "" && s.isProse(next, f.line) {
		value, next = s.body(next), next+1
	} else if next > f.line+1 || literalIn(value) != "" || !strings.Contains(s.line(f.line), value) {
		r.expect(value)
		return
	}
	lines := []string{value}
	for ; s.isProse(next, f.line) && !startsWith(s.body(next), isUpper); next++ {
		lines = append(lines, s.body(next))
	}
	r.expect(strings.Join(lines, " "))
}

// isProse reports whether line i is plain text of the task that line of is in.
func (s *source) isProse(i, of int) bool {
	if i == len(s.lines) || s.lines[i].kind != textLine || s.lines[i].owner != s.lines[of].owner {
		return false
	}
	_, keyed := readHead(s.body(i))
	return !keyed && !startsWith(s.body(i), isEmphasis) && !opensWith(s.body(i), "step")
}

func (r *Run) expect(value string) {
	r.Expected, r.Fails, r.Literal = value, saysFailure(value), literalIn(value)
}

// literalIn returns the text of a value that is one code span or quoted string, or "".
func literalIn(value string) string {
	value = unwrap(strings.TrimRight(value, ".。 "))
	if code, rest, ok := cutCodeSpan(value); ok && rest == "" {
		return code
	}
	for _, marks := range [...][2]string{{`"`, `"`}, {`'`, `'`}, {"“", "”"}, {"‘", "’"}, {"「", "」"}} {
		inner, opens := strings.CutPrefix(value, marks[0])
		if text, rest, closes := strings.Cut(inner, marks[1]); opens && closes && rest == "" {
			return strings.TrimSpace(text)
		}
	}
	return ""
}

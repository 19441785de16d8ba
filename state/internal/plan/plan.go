// Package plan owns plan files: where they lie, which tasks they hold, the
// order in which those run, and the edits that change their marks.
//
// The reader is written by hand because real plans bend CommonMark, and because
// an edit must leave every other byte alone. It keeps byte offsets, and its
// time and memory are linear in the size of the file.
package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/notch/notch/internal/limit"
)

// The largest plan that Parse reads.
const (
	MaxBytes = limit.Text
	MaxTasks = 100_000
)

// Plan is a plan file as it was read. Nothing changes it after Parse, so it is
// safe for concurrent use.
type Plan struct {
	Title       string       // the first top-level heading
	FrontMatter string       // the YAML between the opening "---" lines, with LF line ends
	Tasks       []*Task      // in document order, parents too
	Loose       []Box        // checkboxes under no task
	Diagnostics []Diagnostic // by line
	Positional  bool         // no IDs are written, so tasks are numbered by position

	src      *source
	byID     map[ID]*Task
	phases   []string // the labels of the phases that hold tasks
	order    []*Task  // the tasks that can be started, each after all that it waits for
	reviewed []*Task  // the same, with all of a phase's reviews at its end
	declared bool     // some task declares its dependencies
	graphed  bool     // a fenced graph of waves names some task
	parallel bool     // some task is tagged [P]
	reported map[Code]int
}

// ReadError says why a file cannot be read as a plan at all.
type ReadError struct {
	Line    int // 0 when the fault is the whole file's
	Problem string
	Fix     string
}

func (e *ReadError) Error() string {
	if e.Line == 0 {
		return e.Problem
	}
	return fmt.Sprintf("line %d: %s", e.Line, e.Problem)
}

// Parse reads a plan. It fails, with a *ReadError, only for a file that is
// over a limit or is not text; every other fault is a diagnostic.
func Parse(src []byte) (*Plan, error) {
	s, err := newSource(src)
	if err != nil {
		return nil, err
	}
	p := &Plan{src: s, reported: map[Code]int{}}
	p.hideFrontMatter()
	p.hideCodeAndComments()
	p.checkConflicts()
	if err := p.outline(s.items()); err != nil {
		return nil, err
	}
	p.readFields()
	p.readDependencies()
	p.readGraph()
	p.arrange()
	p.checkTasks()
	p.checkEncoding()
	slices.SortStableFunc(p.Diagnostics, func(a, b Diagnostic) int { return cmp.Compare(a.Line, b.Line) })
	return p, nil
}

// Task returns the first task with exactly this ID, or nil.
func (p *Plan) Task(id ID) *Task { return p.byID[id] }

// Body returns the plan's lines after its front matter, each ending in LF.
func (p *Plan) Body() string {
	first := 0
	if p.FrontMatter != "" {
		first = strings.Count(p.FrontMatter, "\n") + 2
	}
	return p.src.join(span{first, len(p.src.lines)}, 0)
}

// Text returns the task's own lines, without its children's, each ending in LF.
func (p *Plan) Text(t *Task) string {
	var text strings.Builder
	kept, own := 0, false
	for i := t.Line - 1; i <= t.lastLine; i++ {
		l := p.src.lines[i]
		if l.kind != blankLine {
			own = p.owner(i) == t
		}
		if !own {
			continue
		}
		text.WriteString(p.src.line(i))
		text.WriteByte('\n')
		if l.kind != blankLine && l.kind != ruleLine {
			kept = text.Len()
		}
	}
	return text.String()[:kept]
}

// Errors returns the diagnostics that stop a task from being started.
func (p *Plan) Errors() []Diagnostic {
	var errs []Diagnostic
	for _, d := range p.Diagnostics {
		if d.Severity == SeverityError {
			errs = append(errs, d)
		}
	}
	return errs
}

// Complete reports whether the plan has tasks, every required one is done,
// parents too, and no loose checkbox is open.
func (p *Plan) Complete() bool {
	open := func(t *Task) bool { return !t.Optional && t.Mark != Done }
	return len(p.Tasks) > 0 && !slices.ContainsFunc(p.Tasks, open) && allDone(p.Loose)
}

// owner returns the task that line i belongs to, or nil.
func (p *Plan) owner(i int) *Task {
	if n := p.src.lines[i].owner; n > 0 {
		return p.Tasks[n-1]
	}
	return nil
}

// Package plan owns plan files: where they lie, which tasks they hold,
// what those depend on, and the edits that change their marks.
//
// The reader is written by hand because real plans bend CommonMark, and because
// an edit must leave every other byte alone. It keeps byte offsets, and its
// time and memory are linear in the size of the file.
//
// Four subpackages each parse one part of the text, and know nothing of a Plan: taskid reads IDs, item the lines that
// may be tasks, field the metadata under a task, and command the shell commands in that metadata. The others build on a
// Plan: schedule says which tasks can start, insert adds a task, lint applies a workflow's style rules, and layouts
// finds a repository's plans.
package plan

import (
	"slices"
	"strings"

	"github.com/notch/notch/internal/typeset"
	"github.com/notch/notch/state/internal/markdown"
	"github.com/notch/notch/state/internal/plan/field"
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
	Story       bool         // it sets one section aside for its tasks, as BMAD does
	Dialect     Dialect

	// These are what package schedule needs.
	Phases        []string // the labels of the phases that hold tasks
	Sorted        []*Task  // the tasks that can be started, each after all that it waits for
	ReviewsLast   []*Task  // the same, with all of a phase's reviews at its end
	DeclaresNeeds bool     // some task declares its dependencies
	HasWaveGraph  bool     // a fenced graph of waves names some task
	HasParallel   bool     // some task is tagged [P]

	doc      *markdown.Document
	byID     map[ID]*Task
	reported map[Code]int
}

// Task returns the first task with exactly this ID, or nil.
func (p *Plan) Task(id ID) *Task { return p.byID[id] }

// Body returns the plan's lines after its front matter, each ending in LF.
func (p *Plan) Body() string {
	first := 0
	if p.FrontMatter != "" {
		first = strings.Count(p.FrontMatter, "\n") + 2
	}
	return p.doc.Join(first, len(p.doc.Lines), 0)
}

// Text returns the task's own lines, without its children's, each ending in LF. The escapes that notch wrote into its
// title and its answers are undone.
func (p *Plan) Text(t *Task) string {
	var text strings.Builder
	kept := 0
	own := false
	for i := t.Line - 1; i <= t.lastLine; i++ {
		l := p.doc.Lines[i]
		if l.Kind != markdown.BlankLine {
			own = p.owner(i) == t
		}
		if !own {
			continue
		}
		if i == t.Line-1 {
			text.WriteString(typeset.Decode(p.doc.Line(i)))
		} else {
			text.WriteString(field.UnescapeAnswers(p.doc.Line(i)))
		}
		text.WriteByte('\n')
		if l.Kind != markdown.BlankLine && l.Kind != markdown.RuleLine {
			kept = text.Len()
		}
	}
	return text.String()[:kept]
}

// Document returns the plan's lines, which the caller must not change.
func (p *Plan) Document() *markdown.Document { return p.doc }

// LastLine returns the index of the last line that is the task's own, other than a closing rule.
func (p *Plan) LastLine(t *Task) int {
	last := t.lastLine
	for p.owner(last) != t || p.doc.Kind(last) == markdown.RuleLine {
		last--
	}
	return last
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
	if n := p.doc.Lines[i].Owner; n > 0 {
		return p.Tasks[n-1]
	}
	return nil
}

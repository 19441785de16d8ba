package plan

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/notch/notch/internal/prose"
	"github.com/notch/notch/state/internal/markdown"
)

// Severity says whether a diagnostic stops work.
type Severity string

// The severities. With an error the plan can still be read, but no task starts.
const (
	SeverityError   Severity = "error"
	SeverityWarning Severity = "warning"
)

// Code names a kind of diagnostic. Programs match on it, so a code never changes.
type Code string

// The codes of errors.
const (
	CodeCycle             Code = "cycle"
	CodeUnknownDependency Code = "unknown_dependency"
	CodeLaterPhase        Code = "later_phase"
	CodeDuplicateID       Code = "duplicate_id"
	CodeConflictMarkers   Code = "conflict_markers"
	CodeNoTasks           Code = "no_tasks"
)

// The codes of warnings.
const (
	CodeNoIDs                Code = "no_ids"
	CodeUnknownMark          Code = "unknown_mark"
	CodeUnreadableDependency Code = "unreadable_dependency"
	CodeUnreadableGraph      Code = "unreadable_graph"
	CodeUnclosedFence        Code = "unclosed_fence"
	CodeUnclosedComment      Code = "unclosed_comment"
	CodeLooseCheckbox        Code = "loose_checkbox"
	CodeOpenChild            Code = "open_child"
	CodeUnreadVerify         Code = "unread_verify"
	CodeNotUTF8              Code = "not_utf8"
)

// The codes that only package lint reports. The last is an error.
const (
	CodeIncompletePrompt Code = "incomplete_prompt"
	CodeNoTestFocus      Code = "no_test_focus"
	CodeNoPhaseReview    Code = "no_phase_review"
	CodeTestsOnly        Code = "tests_only"
	CodeDependsOnReview  Code = "depends_on_review"
)

// The codes of the micro-task format, which only package lint reports. They are errors in a plan written for a request.
const (
	CodeInexactFiles   Code = "inexact_files"
	CodeStepCount      Code = "step_count"
	CodeNoVerification Code = "no_verification"
	CodeUnreadRun      Code = "unread_run"
)

// Diagnostic is one fault of a plan.
type Diagnostic struct {
	Line     int
	Severity Severity
	Code     Code
	Message  string // says what is wrong and how to fix it
	Subject  string // with Code, identifies the fault wherever in the file it moves
}

// MaxPerCode bounds the diagnostics of one kind, however large the file.
const MaxPerCode = 1000

// Severity returns the usual severity of the code.
func (c Code) Severity() Severity {
	switch c {
	case CodeCycle, CodeUnknownDependency, CodeLaterPhase, CodeDuplicateID, CodeConflictMarkers, CodeNoTasks,
		CodeDependsOnReview:
		return SeverityError
	default:
		return SeverityWarning
	}
}

func (p *Plan) report(line int, code Code, subject, message string) {
	p.reported[code]++
	if p.reported[code] <= MaxPerCode {
		p.Diagnostics = append(p.Diagnostics, Diagnostic{line, code.Severity(), code, message, subject})
	}
}

// Quote returns the start of a user's text, safe to print on one line.
func Quote(text string) string { return strconv.Quote(prose.Clip(text, 60)) }

// checkEncoding reports the first line that is not UTF-8. It also replaces invalid bytes in titles and phases as JSON
// encoding does, so that a task's title still equals the one stored in its journal.
func (p *Plan) checkEncoding() {
	if utf8.ValidString(p.doc.Text) {
		return
	}
	for _, t := range p.Tasks {
		t.Title = string([]rune(t.Title))
		t.Phase = string([]rune(t.Phase))
	}
	for i := range p.doc.Lines {
		if !utf8.ValidString(p.doc.Line(i)) {
			p.report(i+1, CodeNotUTF8, "", "this line is not UTF-8, so its accented letters are misread, "+
				"in paths and commands too: save the plan as UTF-8")
			return
		}
	}
}

// checkConflicts reports each merge conflict once, and a closing marker left on its own.
func (p *Plan) checkConflicts() {
	inside := false
	for i, l := range p.doc.Lines {
		if l.Kind != markdown.TextLine {
			continue
		}
		marker, _, _ := strings.Cut(p.doc.Line(i), " ")
		opens := marker == "<<<<<<<"
		closes := marker == ">>>>>>>"
		if opens || closes && !inside {
			subject := "conflict " + strconv.Itoa(p.reported[CodeConflictMarkers]+1)
			p.report(i+1, CodeConflictMarkers, subject,
				"merge conflict markers: keep the right lines, and delete the markers")
		}
		inside = opens || inside && !closes
	}
}

func (p *Plan) checkTasks() {
	switch {
	case len(p.Tasks) == 0:
		p.report(1, CodeNoTasks, "", `no tasks: write each as "- [ ] 1. Title" or "### Task 1: Title"`)
	case p.Positional:
		p.report(p.Tasks[0].Line, CodeNoIDs, "",
			`the tasks have no IDs, so they are numbered by position: "notch lint --fix" writes the numbers in`)
	}
	for _, t := range p.Tasks {
		if t.Mark == Unknown && !t.Heading {
			p.report(t.Line, CodeUnknownMark, string(t.ID), fmt.Sprintf(
				"task %s has the unknown mark %s, which is not done: use [ ], [-], [x] or [~]",
				t.ID, Quote("["+p.doc.Slice(t.box)+"]")))
		}
		if t.Mark != Done && t.RequiredByParent() && t.Parent.Mark == Done {
			p.report(t.Line, CodeOpenChild, string(t.ID), fmt.Sprintf(
				"task %s is open but its parent %s is ticked: finish it, or untick the parent", t.ID, t.Parent.ID))
		}
	}
	p.checkLoose()
}

// checkLoose reports open loose checkboxes, once for each run of adjacent lines.
func (p *Plan) checkLoose() {
	for rest := p.Loose; len(rest) > 0; {
		first := rest[0]
		open := 0
		n := 0
		if first.Done {
			rest = rest[1:]
			continue
		}
		for ; n < len(rest) && rest[n].Line == first.Line+n; n++ {
			if !rest[n].Done {
				open++
			}
		}
		what := "the open checkbox " + Quote(first.Text) + " belongs"
		if open > 1 {
			what = fmt.Sprintf("the open checkbox %s and %d more belong", Quote(first.Text), open-1)
		}
		p.report(first.Line, CodeLooseCheckbox, first.Text,
			what+" to no task, so the plan cannot be complete: add an ID, indent under a task, or tick")
		rest = rest[n:]
	}
}

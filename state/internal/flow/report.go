package flow

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/state/errcode"
)

// Answers holds the fields of a report. A text is a list of one.
type Answers map[string][]string

// Report is what a stage's role handed in.
type Report struct {
	Stage   StageName
	Actor   string
	Answers Answers
	// Changed is true when the stage left the code other than it found it.
	Changed bool
}

// Text returns a field as one text.
func (a Answers) Text(name string) string { return strings.Join(a[name], ", ") }

// Texts returns every field as one text.
func (a Answers) Texts() map[string]string {
	texts := make(map[string]string, len(a))
	for name := range a {
		texts[name] = a.Text(name)
	}
	return texts
}

func (a Answers) with(values map[string]string) Answers {
	changed := maps.Clone(a)
	for name, value := range values {
		changed[name] = []string{value}
	}
	return changed
}

func badInput(format string, args ...any) error {
	return fault.BadInput(errcode.BadReport, format, args...)
}

// validAnswers refuses a report that lacks a field of the stage's, or gives one a value that it cannot have.
func (s *Stage) validAnswers(answers Answers) error {
	for _, field := range s.Fields {
		value := answers.Text(field.Name)
		required := field.OnlyWith == "" || slices.ContainsFunc(s.Fields, func(other Field) bool {
			return len(other.OneOf) > 0 && answers.Text(other.Name) == field.OnlyWith
		})
		switch {
		case value == "" && required:
			return badInput("%s is missing or empty", field.Name)
		case value != "" && len(field.OneOf) > 0 && !slices.Contains(field.OneOf, value):
			return badInput("%s is %q; it must be %s", field.Name, value, strings.Join(field.OneOf, " or "))
		}
	}
	return nil
}

// maxFindings is how many characters of findings a result object may hold.
const maxFindings = 500

// ValidReport refuses a report that is not what the task's stage takes.
func (t Task) ValidReport(e Event) error {
	stage := t.At()
	if length := utf8.RuneCountInString(e.Summary); stage.Result && length > maxFindings {
		return badInput("findings has %d characters, and may have %d. Put the rest on the board, with `notch note`",
			length, maxFindings)
	}
	if stage.Criteria {
		return t.validCriteria(e.Criteria)
	}
	return stage.validAnswers(e.Report)
}

// Reverts reports whether a report with these results has the stage's edits undone.
func (t Task) Reverts(e Event) bool {
	failed := !allPassed(e.Checks) || t.Shortfall(t.At(), e.Comparison).Any() || len(e.OutOfRole) > 0
	return t.At().Fail.Revert != nil && t.Evidence != nil && (failed || t.emptied(e))
}

// emptied reports whether a report's stage has taken away all of the task's change.
func (t Task) emptied(e Event) bool {
	return e.Code.Files == 0 && !t.Track.AllowNoChange && (t.Evidence == nil || t.Evidence.NoChange == "")
}

// Shape returns an example of the JSON that the task's stage takes, or "".
func (t Task) Shape() string {
	stage := t.At()
	var members []string
	if stage.Result {
		const result = `"id": %q, "status": "completed", "findings": "… (%d characters at most)"`
		members = append(members, fmt.Sprintf(result, t.ID, maxFindings))
	}
	if stage.Criteria {
		members = append(members, `"criteria": [{"text": "…", "met": true}]`)
	}
	if len(stage.Fields) > 0 {
		members = append(members, fieldsShape(stage.Fields))
	}
	if stage.Rubric != nil {
		members = append(members, t.Rubric().members()...)
	}
	if len(members) == 0 {
		return ""
	}
	return object(members)
}

func fieldsShape(fields []Field) string {
	members := make([]string, len(fields))
	for i, field := range fields {
		switch {
		case field.List:
			members[i] = fmt.Sprintf(`%q: ["…"]`, field.Name)
		case len(field.OneOf) > 0:
			members[i] = fmt.Sprintf("%q: %q", field.Name, strings.Join(field.OneOf, "|"))
		default:
			members[i] = fmt.Sprintf(`%q: "…"`, field.Name)
		}
	}
	return strings.Join(members, ", ")
}

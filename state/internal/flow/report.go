package flow

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/notch/notch/state/internal/flow/evidence"
	"github.com/notch/notch/state/internal/flow/grading"
	"github.com/notch/notch/state/internal/flow/workflow"
)

// Report is what a stage's role handed in.
type Report struct {
	Stage   workflow.StageName
	Actor   string
	Answers grading.Answers
	// Changed is true when the stage left the code other than it found it.
	Changed bool
}

// maxFindings is how many characters of findings a result object may hold.
const maxFindings = 500

// ValidReport refuses a report that is not what the task's stage takes.
func (t Task) ValidReport(e Event) error {
	stage := t.At()
	if length := utf8.RuneCountInString(e.Summary); stage.Result && length > maxFindings {
		return grading.BadReport(
			"findings has %d characters, and may have %d. Put the rest on the board, with `notch note`",
			length, maxFindings)
	}
	if stage.Criteria {
		return t.validCriteria(e.Criteria)
	}
	return stage.ValidAnswers(e.Report)
}

// Reverts reports whether this report fails at a stage whose edits are undone on failure.
func (t Task) Reverts(e Event) bool {
	failed := !evidence.AllPassed(e.Checks) || t.Shortfall(t.At(), e.Comparison).Any() || len(e.OutOfRole) > 0
	return t.At().Fail.Revert != nil && t.Evidence != nil && (failed || t.emptied(e))
}

// emptied reports whether the edits at a report's stage have removed the task's whole change.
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
		members = append(members, t.Rubric().ShapeMembers()...)
	}
	if len(members) == 0 {
		return ""
	}
	return grading.JSONObject(members)
}

func fieldsShape(fields []workflow.Field) string {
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

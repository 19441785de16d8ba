package view

import (
	"crypto/rand"
	"fmt"
	"io"
	"strings"

	"github.com/notch/notch/internal/prose"
	"github.com/notch/notch/internal/typeset"
	"github.com/notch/notch/state"
	"github.com/notch/notch/state/audit"
)

// annotation is one of the workflow commands that GitHub Actions shows beside the code.
type annotation struct {
	level string
	title string
	file  string
	line  int
	text  string
}

// print escapes as the runner unescapes. Any other control character is replaced, as in all text.
func (a annotation) print(t *Text) {
	data := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	property := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
	place := ""
	if a.file != "" {
		place = fmt.Sprintf("file=%s,line=%d,", property.Replace(a.file), a.line)
	}
	t.Line("::%s %stitle=%s::%s", a.level, place, property.Replace(a.title), data.Replace(prose.Clip(a.text, 4000)))
}

// AuditForGitHub writes an annotation for each finding, the gravest first, and then the usual text.
func AuditForGitHub(w io.Writer, r *audit.AuditResult) {
	var t Text
	for _, v := range r.Violations {
		text := fmt.Sprintf("%s\nCommit %s\nFix: %s", v.Message, byline(v), v.Fix)
		annotation{"error", fmt.Sprintf("notch rule %d", v.Rule), v.File, v.Line, text}.print(&t)
	}
	for _, tick := range r.Weak {
		annotation{"error", "notch requires a better tick", tick.File, tick.Line, weakTick(tick)}.print(&t)
	}
	for _, c := range r.Checks {
		if c.Outcome != state.OutcomePassed {
			title := fmt.Sprintf("notch check %s %s", c.Name, c.Outcome)
			annotation{level: "error", title: title, text: c.Command + "\n" + c.Tail}.print(&t)
		}
	}
	for _, v := range r.Settled {
		text := settledViolation(v) + "\nCommit " + byline(v)
		annotation{"warning", fmt.Sprintf("notch rule %d", v.Rule), v.File, v.Line, text}.print(&t)
	}
	summary := append([]string{tickCounts(r.Ticks)}, r.Notes...)
	annotation{level: "notice", title: "notch audit", text: strings.Join(summary, "\n")}.print(&t)
	withCommandsOff(w, &t, func() {
		var report Text
		Audit(&report, r)
		report.PrintAssessed(w, &r.Assessment)
	})
}

// summaryLimit is under the 1 MiB that GitHub takes from one step.
const summaryLimit = 900_000

// AuditSummary returns the Markdown of the job's summary: the verdict, and the proof as a pull request's body has it.
func AuditSummary(r *audit.AuditResult) string {
	verdict := "**notch audit passes.**"
	if r.Failure != nil {
		verdict = "**notch audit fails:** " + typeset.Code(prose.Clip(r.Failure.Message, 1000))
	}
	if len(r.Checks) == 0 {
		verdict += " It ran no check."
	}
	for _, note := range r.Notes[:min(len(r.Notes), 20)] {
		verdict += "\n\n" + typeset.Code(prose.Clip(note, 1000))
	}
	return verdict + "\n\n" + r.ProofPage(summaryLimit)
}

// FailureForGitHub writes an error that stopped the audit.
func FailureForGitHub(w io.Writer, e *state.Error) {
	var t Text
	annotation{level: "error", title: "notch audit", text: e.Message + "\nFix: " + e.Fix}.print(&t)
	withCommandsOff(w, &t, func() { Failure(w, e) })
}

// withCommandsOff writes the annotations, and then text in which the runner obeys no command.
// It would otherwise find one after any indent, or anywhere in a line of a check's output.
func withCommandsOff(w io.Writer, annotations *Text, text func()) {
	token := rand.Text()
	annotations.Line("::stop-commands::%s", token)
	annotations.Print(w, &state.Reply{})
	text()
	_, _ = io.WriteString(w, "::"+token+"::\n")
}

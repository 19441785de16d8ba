package view

import (
	"io"
	"strings"

	"github.com/notch/notch/internal/prose"
	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state"
)

// Failure writes an error, with its details first so that the verdict and the fix come last.
func Failure(w io.Writer, e *state.Error) {
	var t Text
	t.failure(e)
	_, _ = io.WriteString(w, t.b.String())
}

func (t *Text) failure(e *state.Error) {
	t.notes(e.Details.Notes)
	t.checks(e.Details.Checks)
	t.steps(e.Details.Steps)
	t.verdict(e.Details.Verdict, e.Details.Score, e.Details.Record)
	if e.Exit == state.ExitNeedsHuman {
		t.findings(e.Details.Task)
	}
	t.wave(e.Details.Wave)
	t.diagnostics(e.Details.Diagnostics, 20)
	each(t, e.Details.Flaws, 20, "flaws", func(f state.WorkflowFlaw) {
		t.Line("%s: %s: %s", f.File, f.Code, prose.Clip(f.Message, 400))
	})
	first, rest, _ := strings.Cut(e.Message, "\n")
	t.Line("notch: %s", prose.Clip(first, 2000))
	if rest != "" {
		t.quote(prose.Clip(rest, 4000))
	}
	// The message has the first violation.
	if violations := e.Details.Violations; len(violations) > 1 {
		each(t, violations[1:], 9, "violations", func(v state.Violation) {
			t.Line("  %s:%d: rule %d: %s", v.File, v.Line, v.Rule, v.Message)
		})
	}
	t.Line("Fix: %s", shell.Printable(e.Fix))
}

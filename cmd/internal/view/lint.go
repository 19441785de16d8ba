package view

import (
	"github.com/notch/notch/cmd/internal/view/phrase"
	"github.com/notch/notch/state/setup"
)

// Lint shows the warnings of plans that have no error.
func Lint(t *Text, r *setup.LintResult) {
	t.diagnostics(r.Diagnostics, 40)
	t.Line("Read %s: no errors, %s.", phrase.Count(r.Plans, "plan"), phrase.Count(len(r.Diagnostics), "warning"))
}

package view

import (
	"github.com/notch/notch/cmd/internal/view/phrase"
	"github.com/notch/notch/internal/prose"
	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state/doctor"
)

// Doctor shows each problem with its fix, the errors first.
func Doctor(t *Text, r *doctor.DoctorResult) {
	t.checks(r.Checks)
	if len(r.Problems) == 0 {
		t.Line("The installation is sound: git %s, %s, %s in flight, and the hooks are on.",
			r.Git, phrase.Count(r.Plans, "plan"), phrase.Count(r.InFlight, "task"))
	}
	each(t, r.Problems, 20, "problems", func(p doctor.Problem) {
		if p.Fixed {
			t.Line("fixed: %s", prose.Clip(p.Message, 600))
			return
		}
		t.Line("%s: %s", p.Severity, prose.Clip(p.Message, 600))
		t.Line("  To fix: %s", shell.Printable(p.Fix))
		for _, line := range p.Lines {
			t.Line("    %s", line)
		}
	})
}

package view

import (
	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state"
)

// Checkup shows each problem with its fix, the errors first.
func Checkup(t *Text, c *state.DoctorResult) {
	if len(c.Problems) == 0 {
		t.Line("The installation is sound: git %s, %s, %s in flight, and the hooks are on.", c.Git, count(c.Plans, "plan"), count(c.InFlight, "task"))
	}
	each(t, c.Problems, 20, "problems", func(s state.Problem) {
		if s.Fixed {
			t.Line("fixed: %s", clip(s.Message, 600))
			return
		}
		t.Line("%s: %s", s.Severity, clip(s.Message, 600))
		t.Line("  To fix: %s", shell.Printable(s.Fix))
		for _, line := range s.Lines {
			t.Line("    %s", line)
		}
	})
}

package view

import (
	"strings"

	"github.com/notch/notch/internal/prose"
	"github.com/notch/notch/state/setup"
)

// New shows a new plan.
func New(t *Text, r *setup.NewResult) {
	t.Line("%s", strings.TrimSpace("Wrote "+r.File+". "+r.Advice))
	if len(r.Documents) > 0 {
		t.Line("Fill in these too: %s", prose.List(r.Documents, 8))
	}
}

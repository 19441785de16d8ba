package view

import (
	"strings"

	"github.com/notch/notch/cmd/internal/view/phrase"
	"github.com/notch/notch/state"
)

// New shows a new plan.
func New(t *Text, r *state.NewResult) {
	t.Line("%s", strings.TrimSpace("Wrote "+r.File+". "+r.Advice))
	if len(r.Documents) > 0 {
		t.Line("Fill in these too: %s", phrase.Names(r.Documents, 8))
	}
}

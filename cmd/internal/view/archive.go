package view

import (
	"github.com/notch/notch/state"
)

// Archive shows where a plan went.
func Archive(t *Text, r *state.ArchiveResult) { t.Line("Archived %s as %s", r.From, r.To) }

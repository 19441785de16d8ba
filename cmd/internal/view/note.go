package view

import (
	"github.com/notch/notch/internal/prose"
	"github.com/notch/notch/state/discovery"
)

// Note says where a record went.
func Note(t *Text, r *discovery.NoteResult) {
	t.Line("Noted in %s: %s", r.File, prose.Clip(r.Discovery.String(), 160))
}

package view

import (
	"github.com/notch/notch/cmd/internal/view/phrase"
	"github.com/notch/notch/state/discovery"
)

// Note says where a record went.
func Note(t *Text, r *discovery.NoteResult) {
	t.Line("Noted in %s: %s", r.File, phrase.Clip(r.Discovery.String(), 160))
}

package view

import (
	"github.com/notch/notch/cmd/internal/view/phrase"
	"github.com/notch/notch/internal/prose"
	"github.com/notch/notch/state/decision"
)

// Adopt shows the ticks that were accepted.
func Adopt(t *Text, r *decision.AdoptResult) {
	if len(r.Adopted) == 0 {
		t.Line("There is no tick to adopt.")
	} else {
		t.Line("Adopted %s as unproven: %s", phrase.Count(len(r.Adopted), "tick"), prose.List(r.Adopted, 20))
	}
}

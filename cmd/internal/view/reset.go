package view

import (
	"cmp"

	"github.com/notch/notch/cmd/internal/view/phrase"
	"github.com/notch/notch/state"
)

// Reset shows the tasks that a reset released.
func Reset(t *Text, r *state.ResetResult) {
	t.Line("Back to design. Released: %s.", cmp.Or(phrase.Names(r.Released, 20), "none"))
}

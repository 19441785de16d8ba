package view

import (
	"cmp"

	"github.com/notch/notch/internal/prose"
	"github.com/notch/notch/state/decision"
)

// Reset shows the tasks that a reset released.
func Reset(t *Text, r *decision.ResetResult) {
	t.Line("Back to design. Released: %s.", cmp.Or(prose.List(r.Released, 20), "none"))
}

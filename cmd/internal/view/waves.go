package view

import (
	"github.com/notch/notch/internal/prose"
	"github.com/notch/notch/state"
	"github.com/notch/notch/state/query"
)

// Waves shows one line for each wave.
func Waves(t *Text, r *query.WavesResult) {
	t.diagnostics(r.Diagnostics, 5)
	if len(r.Waves) > 0 || len(r.Manual) == 0 {
		t.waves(r.Waves)
	}
	if len(r.Manual) > 0 {
		t.Line("For a person, not an agent: %s", prose.List(r.Manual, 20))
	}
}

func (t *Text) waves(waves [][]state.TaskID) {
	n := 0
	each(t, waves, 30, "waves", func(wave []state.TaskID) {
		n++
		t.Line("Wave %d: %s", n, prose.List(wave, 20))
	})
	if len(waves) == 0 {
		t.Line("No required task is left to run.")
	}
}

package view

import (
	"github.com/notch/notch/cmd/internal/view/phrase"
	"github.com/notch/notch/state"
)

// Estimate shows a task's score, its tier and where the points came from.
func Estimate(t *Text, e *state.TierResult) {
	var model, keywords string
	if e.Model != string(e.Tier) {
		model = ", model " + e.Model
	}
	if len(e.Keywords) > 0 {
		keywords = " (" + names(e.Keywords, 5) + ")"
	}
	t.Line("Score %d of 100: tier %s%s", e.Score, e.Tier, model)
	t.Line("  files %d, domains %d, architecture %d, keywords %d%s", e.Points.Files, e.Points.Domains, e.Points.Architecture, e.Points.Keywords, keywords)
}

// tiers shows how many tasks each tier has, and a row a task.
func (t *Text) tiers(rows []state.TierRow) {
	if len(rows) > 0 {
		t.Line("Tiers: %s", phrase.Tiers(rows))
	}
	each(t, rows, 20, "tasks", func(row state.TierRow) {
		t.Line("  %-6s %3d  %-8s %s %s", row.Tier, row.Score, row.Domain, row.Task, clip(row.Title, 60))
	})
}

package view

import (
	"github.com/notch/notch/cmd/internal/view/phrase"
	"github.com/notch/notch/internal/prose"
	"github.com/notch/notch/state/query"
)

// Tier shows a task's score, its tier and where the points came from.
func Tier(t *Text, r *query.TierResult) {
	var model, keywords string
	if r.Model != string(r.Tier) {
		model = ", model " + r.Model
	}
	if len(r.Keywords) > 0 {
		keywords = " (" + prose.List(r.Keywords, 5) + ")"
	}
	t.Line("Score %d of 100: tier %s%s", r.Score, r.Tier, model)
	t.Line("  files %d, domains %d, architecture %d, keywords %d%s",
		r.Points.Files, r.Points.Domains, r.Points.Architecture, r.Points.Keywords, keywords)
}

// tiers shows how many tasks each tier has, and one row for each task.
func (t *Text) tiers(rows []query.TierRow) {
	if len(rows) > 0 {
		t.Line("Tiers: %s", phrase.Tiers(rows))
	}
	each(t, rows, 20, "tasks", func(row query.TierRow) {
		t.Line("  %-6s %3d  %-8s %s %s", row.Tier, row.Score, row.Domain, row.Task, prose.Clip(row.Title, 60))
	})
}

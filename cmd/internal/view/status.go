package view

import (
	"github.com/notch/notch/cmd/internal/view/phrase"
	"github.com/notch/notch/state/query"
)

// Status shows the open plans first.
func Status(t *Text, r *query.StatusResult) {
	plans := phrase.ByUrgency(r.Plans)
	detail := 10
	if len(plans) > 1 {
		detail = 3
	}
	each(t, plans, 15, "plans", func(p query.PlanProgress) {
		t.Line("%s: %s", p.Name, phrase.Progress(p))
		if p.Usage.Known() {
			t.Line("  Agents used %s.", phrase.Usage(p.Usage))
		}
		each(t, p.Attention, detail, "tasks", func(card query.Card) {
			t.Line("  %s (%s)", heading(card.Task), statusText(card.Task))
		})
		if len(plans) == 1 {
			t.tiers(p.Tiers)
			t.diagnostics(p.Diagnostics, 5)
		} else if len(p.Diagnostics) > 0 {
			t.Line("  %s; see `notch lint`", phrase.Count(len(p.Diagnostics), "diagnostic"))
		}
	})
}

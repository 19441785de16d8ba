package view

import (
	"strings"

	"github.com/notch/notch/cmd/internal/view/phrase"
	"github.com/notch/notch/internal/prose"
	"github.com/notch/notch/state/discovery"
)

// Search shows the logs and discoveries that a search found.
func Search(t *Text, r *discovery.SearchResult) {
	each(t, r.Hits, 8, "hits", func(hit discovery.Hit) {
		if hit.Line > 0 {
			t.Line("%s:%d: %s%s", hit.File, hit.Line, replaced(hit.Replaced), prose.Clip(hit.Summary, 160))
		} else {
			t.Line("%s: %s", hit.File, prose.Clip(hit.Summary, 160))
		}
		for _, line := range hit.Lines[:min(len(hit.Lines), 3)] {
			if hit.Line == 0 || strings.HasPrefix(line.Text, "…") {
				t.Line("  %d: %s", line.Line, prose.Clip(line.Text, 160))
			}
		}
	})
	searched := phrase.Count(r.Searched, "log")
	if r.Records > 0 {
		searched += " and " + phrase.Count(r.Records, "record")
	}
	t.Line("%d of %s matched.", len(r.Hits), searched)
}

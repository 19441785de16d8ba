package terminal

import (
	"fmt"

	"github.com/notch/notch/cmd/internal/view/phrase"
	"github.com/notch/notch/internal/sets"
	"github.com/notch/notch/state/query"
)

// Graph draws the tasks wave by wave, each with those that it waits for. A star marks the critical path.
func Graph(s *Screen, g *query.GraphResult, all bool) {
	cards := phrase.ByID(g.Tasks)
	critical := sets.Of(g.CriticalPath)
	needs := phrase.Needs(g.Links)
	size := phrase.Count(len(g.Tasks), "task") + " in " + phrase.Count(len(g.Waves), "wave")
	s.line(span{bold, g.Plan}, span{faint, "  " + size})
	from, to := phrase.WavesToShow(g, all, 80)
	var rows [][]span
	for n, wave := range g.Waves[from:to] {
		for i, id := range wave {
			row := []span{{}, {faint, brace(i, len(wave))}, label(*cards[id]), {plain, cards[id].Title}, {}}
			if i == 0 {
				row[0] = span{bold, fmt.Sprint(from + n + 1)}
			}
			if critical[id] {
				row[2].text += " *"
				row[3].style = bold
			}
			if after := needs(id, 4); after != "" {
				row[4] = span{faint, "← " + after}
			}
			rows = append(rows, row)
		}
	}
	if len(rows) > 0 {
		s.heading("Wave", "")
	}
	if from > 0 {
		s.line(span{faint, fmt.Sprintf("  … %s done (--all shows them)", phrase.Count(from, "wave"))})
	}
	s.table([]column{{right: true}, {}, {most: 24}, {flexible: true, most: 72}, {most: s.columns() / 3}}, rows)
	s.more(len(g.Waves)-to, " waves (--all shows them)")
	if len(g.CriticalPath) > 0 {
		s.heading("Critical path *", phrase.Count(len(g.CriticalPath), "task")+" left")
		s.wrap(indent(2), span{plain, phrase.Path(g.CriticalPath, 24)}, 12)
	}
	s.diagnostics(g.Diagnostics, 5)
}

// brace returns one line's part of a bracket around n lines.
func brace(i, n int) string {
	switch {
	case n == 1:
		return "─"
	case i == 0:
		return "┬"
	case i == n-1:
		return "└"
	}
	return "├"
}

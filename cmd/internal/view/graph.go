package view

import (
	"github.com/notch/notch/cmd/internal/view/phrase"
	"github.com/notch/notch/internal/sets"
	"github.com/notch/notch/state"
	"github.com/notch/notch/state/query"
)

// Graph shows the tasks wave by wave, each with those that it waits for.
func Graph(t *Text, g *query.GraphResult, all bool) {
	most := 60
	if all {
		most = len(g.Tasks)
	}
	t.diagnostics(g.Diagnostics, 5)
	cards := phrase.ByID(g.Tasks)
	critical := sets.Of(g.CriticalPath)
	needs := phrase.Needs(g.Links)
	from, to := phrase.WavesToShow(g, all, most)
	if from > 0 {
		t.Line("… %s done (--all shows them)", phrase.Count(from, "wave"))
	}
	for n, wave := range g.Waves[from:to] {
		t.Line("Wave %d", from+n+1)
		each(t, wave, most, "tasks", func(id state.TaskID) {
			lead := " "
			if critical[id] {
				lead = "*"
			}
			t.Line("%s %s", lead, phrase.Join(" ← ", row(cards[id].Task), needs(id, 8)))
		})
	}
	if to < len(g.Waves) {
		t.Line("… and %d more waves (--all shows them)", len(g.Waves)-to)
	}
	if len(g.CriticalPath) > 0 {
		t.Line("Critical path (*), %s left: %s",
			phrase.Count(len(g.CriticalPath), "task"), phrase.Path(g.CriticalPath, most))
	}
}

// Diagram is the result of `graph` in another tool's language.
type Diagram struct {
	*query.GraphResult
	Source string `json:"source"`
}

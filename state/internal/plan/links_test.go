package plan_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/plan/schedule"
)

func randomOrderedPlan(r *rand.Rand) string {
	var text strings.Builder
	var earlier []string
	declares, parallel := r.IntN(2) == 0, r.IntN(2) == 0
	add := func(indent, id string) {
		fmt.Fprintf(&text, "%s- [ ]%s %s ", indent, []string{"", "", "", "", "*"}[r.IntN(5)], id)
		if parallel && r.IntN(2) == 0 {
			text.WriteString("[P] ")
		}
		if text.WriteString("Work\n"); declares && len(earlier) > 0 && r.IntN(2) == 0 {
			fmt.Fprintf(&text, "%s  - _DependsOn: %s, %s_\n",
				indent, earlier[r.IntN(len(earlier))], earlier[r.IntN(len(earlier))])
		}
		if r.IntN(12) == 0 {
			text.WriteString(indent + "  - _PhaseReview: true_\n")
		}
	}
	for top := 1; top <= 8; top++ {
		if r.IntN(4) == 0 {
			fmt.Fprintf(&text, "\n## Phase %d\n\n", top)
		}
		add("", fmt.Sprint(top))
		for child := range r.IntN(2) * r.IntN(4) {
			add("  ", fmt.Sprintf("%d.%d", top, child+1))
			earlier = append(earlier, fmt.Sprintf("%d.%d", top, child+1))
		}
		earlier = append(earlier, fmt.Sprint(top))
	}
	return text.String()
}

// The links must say what the schedule does: a task is ready exactly when all that links lead to it from are done.
func TestLinksAgreeWithTheSchedule(t *testing.T) {
	for seed := range uint64(400) {
		r := rand.New(rand.NewPCG(seed, 0))
		text, u := randomOrderedPlan(r), []schedule.DefaultOrder{schedule.InDocumentOrder, schedule.WholePhase}[seed%2]
		p, done := parse(t, text), map[*plan.Task]bool{}
		if len(p.Errors()) > 0 {
			continue
		}
		links, line := schedule.Links(p, u)
		for {
			ready := schedule.Build(p, u, nil, func(task *plan.Task) bool { return done[task] }).Ready()
			for _, task := range line {
				held := slices.ContainsFunc(links, func(l schedule.Link) bool {
					return slices.Contains(l.To, task) && slices.ContainsFunc(l.From, func(from *plan.Task) bool {
						return !done[from]
					})
				})
				if !task.Optional && !done[task] && held == slices.Contains(ready, task) {
					t.Fatalf("seed %d: task %s is held by a link: %v; ready: %[3]v\n%s", seed, task.ID, held, text)
				}
			}
			if len(ready) == 0 {
				break
			}
			done[ready[r.IntN(len(ready))]] = true
		}
	}
}

func TestLinksOfALongListAreLinear(t *testing.T) {
	var text strings.Builder
	for i := range 500 {
		fmt.Fprintf(&text, "- [ ] %d. Work\n", i+1)
	}
	links, _ := schedule.Links(parse(t, text.String()), schedule.InDocumentOrder)
	ends := 0
	for _, link := range links {
		ends += len(link.From) + len(link.To)
	}
	equal(t, ends, 2*499)
}

package phrase

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/notch/notch/internal/prose"
	"github.com/notch/notch/state"
	"github.com/notch/notch/state/query"
)

// Progress sums up a plan on one line.
func Progress(p query.PlanProgress) string {
	c := p.Counts
	text := fmt.Sprintf("%d of %d done", c.Done, c.Total)
	if proofs := Proofs(c.ProofCounts); proofs != "" {
		text += " (" + proofs + ")"
	}
	rest := nonZero([]int{c.InProgress, c.Blocked, c.NeedsHuman, c.Optional, c.Loose},
		"in progress", "blocked", "waiting for a person", "optional not counted", "open outside any task")
	return Join("; ", Join(", ", text, rest), PlanState(p))
}

// PlanState says what is true of a plan as a whole: its approval, its gate, and whether it is complete.
func PlanState(p query.PlanProgress) string {
	var parts []string
	if p.Approved != nil && !*p.Approved && p.Counts.Done < p.Counts.Total {
		parts = append(parts, "not approved")
	}
	if p.Gate != "" && p.Counts.Done == p.Counts.Total {
		text := "final gate " + string(p.Gate)
		if p.GateAccepted != "" {
			text += ", accepted by a person"
		}
		if p.ChangedSinceGate > 0 {
			text += ", on code that has changed since"
		}
		parts = append(parts, text)
	}
	if p.Complete {
		parts = append(parts, "complete")
	}
	return Join("; ", parts...)
}

// nonZero lists the counts that are not zero, each with its label.
func nonZero(counts []int, labels ...string) string {
	var parts []string
	for i, n := range counts {
		if n > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", n, labels[i]))
		}
	}
	return strings.Join(parts, ", ")
}

// Group names a group, also that of the tasks outside any.
func Group(name string) string { return cmp.Or(name, "Other tasks") }

// ErrorsFirst returns the diagnostics with the errors before the warnings.
func ErrorsFirst(all []state.Diagnostic) []state.Diagnostic {
	isWarning := func(d state.Diagnostic) bool { return !IsError(d) }
	return slices.Concat(slices.DeleteFunc(slices.Clone(all), isWarning), slices.DeleteFunc(slices.Clone(all), IsError))
}

// IsError tells an error from a warning.
func IsError(d state.Diagnostic) bool { return d.Severity == state.SeverityError }

// ByUrgency returns the plans with those that have work in flight first, then those that are open.
func ByUrgency(plans []query.PlanProgress) []query.PlanProgress {
	rank := func(p query.PlanProgress) int {
		switch {
		case len(p.Attention) > 0:
			return 0
		case p.Open:
			return 1
		}
		return 2
	}
	return slices.SortedStableFunc(slices.Values(plans), func(a, b query.PlanProgress) int { return rank(a) - rank(b) })
}

// Path gives a chain of tasks, with its middle left out when it is long.
func Path(path []state.TaskID, most int) string {
	if len(path) > most {
		path = slices.Concat(path[:most-2], []state.TaskID{"…"}, path[len(path)-2:])
	}
	steps := make([]string, len(path))
	for i, id := range path {
		steps[i] = string(id)
	}
	return strings.Join(steps, " → ")
}

// Needs returns a function that names the tasks that a task directly waits for, done or not.
func Needs(links []query.OrderLink) func(id state.TaskID, most int) string {
	into := map[state.TaskID][][]state.TaskID{}
	for _, link := range links {
		for _, id := range link.To {
			into[id] = append(into[id], link.From)
		}
	}
	return func(id state.TaskID, most int) string {
		var first []state.TaskID
		for _, from := range into[id] {
			for _, need := range from {
				if slices.Contains(first, need) {
					continue
				}
				if len(first) == most {
					return prose.List(first, most) + ", …"
				}
				first = append(first, need)
			}
		}
		return prose.List(first, most)
	}
}

// Broken reports whether a plan has no tasks or has errors, so that its diagnostics matter more than its work.
func Broken(p query.PlanProgress) bool {
	return p.Counts.Total == 0 || slices.ContainsFunc(p.Diagnostics, IsError)
}

// ByID returns the first card with each ID.
func ByID(cards []query.Card) map[state.TaskID]*query.Card {
	byID := make(map[state.TaskID]*query.Card, len(cards))
	for i := range slices.Backward(cards) {
		byID[cards[i].ID] = &cards[i]
	}
	return byID
}

// WavesToShow returns the range of a graph's waves to show.
// That is all of them, or enough for about that many tasks, from the first wave that is open.
func WavesToShow(g *query.GraphResult, all bool, most int) (from, to int) {
	if all || len(g.Tasks) <= most {
		return 0, len(g.Waves)
	}
	cards := ByID(g.Tasks)
	isOpen := func(id state.TaskID) bool { return LaneOf(*cards[id]) != Done && LaneOf(*cards[id]) != Optional }
	firstOpen := slices.IndexFunc(g.Waves, func(wave []state.TaskID) bool { return slices.ContainsFunc(wave, isOpen) })
	from = max(0, firstOpen)
	for to = from; to < len(g.Waves) && most > 0; to++ {
		most -= len(g.Waves[to])
	}
	return from, to
}

// Subtitle returns a plan's title, unless that only repeats its name.
func Subtitle(p query.PlanProgress) string {
	if strings.EqualFold(strings.ReplaceAll(p.Title, " ", "-"), strings.ReplaceAll(p.Name, " ", "-")) {
		return ""
	}
	return p.Title
}

package terminal

import (
	"fmt"
	"slices"
	"strings"

	"github.com/notch/notch/cmd/internal/view/phrase"
	"github.com/notch/notch/internal/prose"
	"github.com/notch/notch/state"
	"github.com/notch/notch/state/query"
)

// Status draws one plan in full, or a line for each of several with the work in flight below.
func Status(s *Screen, r *query.StatusResult) {
	const mostPlans, mostCards = 40, 20
	if len(r.Plans) == 1 {
		p := r.Plans[0]
		s.summary(p)
		s.groups(p.Groups, 20)
		s.lanes(p.Attention, func(phrase.Lane) int { return mostCards }, " (notch board --all)")
		if len(p.Ready) > 0 {
			s.gap()
			s.wrap(span{bold, "Ready  "}, span{plain, prose.List(p.Ready, 12)}, 2)
		}
		if p.Usage.Known() {
			s.gap()
			s.wrap(span{bold, "Usage  "}, span{plain, phrase.Usage(p.Usage)}, 2)
		}
		s.tiers(p.Tiers)
		s.diagnostics(p.Diagnostics, 5)
		return
	}
	plans := phrase.ByUrgency(r.Plans)[:min(len(r.Plans), mostPlans)]
	rows := make([]gauge, len(plans))
	for i, p := range plans {
		aside := phrase.Join("; ", phrase.Proofs(p.Counts.ProofCounts), phrase.PlanState(p))
		if n := len(p.Diagnostics); n > 0 {
			aside = phrase.Join("; ", phrase.Count(n, "diagnostic"), aside)
		}
		rows[i] = gauge{name: p.Name, counts: p.Counts, aside: aside}
	}
	s.heading("Plans", fmt.Sprint(len(r.Plans)))
	s.gauges(rows)
	s.more(len(r.Plans)-mostPlans, " plans")
	for _, p := range plans {
		if len(p.Attention) > 0 {
			s.gap()
			rule := strings.Repeat("─", max(0, s.columns()-4-width(p.Name)))
			s.line(span{faint, "── "}, span{bold, p.Name + " "}, span{faint, rule})
			s.lanes(p.Attention, func(phrase.Lane) int { return 5 }, "")
		}
	}
}

// summary draws a plan's name, its bar and its counts.
func (s *Screen) summary(p query.PlanProgress) {
	s.line(span{bold, p.Name}, span{faint, "  " + phrase.Join(" · ", p.Workflow, phrase.Subtitle(p))})
	if c := p.Counts; c.Total > 0 {
		s.line(append(s.bar(c, min(s.columns()-6, 60)), span{bold, fmt.Sprintf(" %d%%", 100*c.Done/c.Total)})...)
	}
	s.wrap(span{}, span{plain, phrase.Progress(p)}, 4)
}

// bar draws the counts in that many columns. A kind that has any task gets a column, as far as there are enough.
func (s *Screen) bar(c state.TaskCounts, columns int) []span {
	sound := c.Proven + c.Checked
	counts := []int{sound, c.Done - sound, c.InProgress, c.NeedsHuman, c.Blocked, c.Pending}
	spans := []span{{green, "━"}, {yellow, "━"}, {blue, "━"}, {magenta, "━"}, {red, "━"}, {faint, "─"}}
	if !s.Color {
		counts = []int{c.Done, c.Total - c.Done - c.Pending, c.Pending}
		spans = []span{{text: "█"}, {text: "▒"}, {text: "·"}}
	}
	for i, n := range divideColumns(counts, columns) {
		spans[i].text = strings.Repeat(spans[i].text, n)
	}
	return spans
}

// divideColumns hands out the columns one by one, each to the kind that has the fewest for its count.
func divideColumns(counts []int, columns int) []int {
	shares := make([]int, len(counts))
	for range columns {
		needy := len(counts) - 1
		for i, n := range slices.Backward(counts) {
			if n > 0 && (counts[needy] == 0 || shares[i]*counts[needy] <= shares[needy]*n) {
				needy = i
			}
		}
		shares[needy]++
	}
	return shares
}

// gauge is a named bar.
type gauge struct {
	name, aside string
	counts      state.TaskCounts
}

func (s *Screen) gauges(gauges []gauge) {
	barWidth := min(20, s.columns()/5)
	rows := make([][]span, len(gauges))
	for i, g := range gauges {
		name := span{plain, g.name}
		if g.counts.Done == g.counts.Total {
			name.style = faint
		}
		done := fmt.Sprintf("%d/%d", g.counts.Done, g.counts.Total)
		rows[i] = []span{name, {plain, done}, indent(barWidth), {faint, g.aside}}
	}
	t := fit(s.columns(), []column{{flexible: true, most: 56}, {right: true}, {}, {most: 36, spare: 1}}, rows)
	for i, row := range rows {
		line := slices.Concat(t.row(row[:2]), []span{indent(gutter)}, s.bar(gauges[i].counts, barWidth))
		if t.widths[3] > 0 {
			line = append(line, indent(gutter), row[3])
		}
		s.line(line...)
	}
}

// groups draws one bar for each phase. Of too many, it leaves out the finished ones before the first that is open.
func (s *Screen) groups(groups []query.Group, most int) {
	if len(groups) == 0 || most == 0 {
		return
	}
	open := slices.IndexFunc(groups, func(g query.Group) bool { return g.Counts.Done < g.Counts.Total })
	from := max(0, min(open, len(groups)-most))
	var rows []gauge
	for _, g := range groups[from:min(from+most, len(groups))] {
		rows = append(rows, gauge{name: phrase.Group(g.Name), counts: g.Counts})
	}
	s.gap()
	if from > 0 {
		s.line(span{faint, fmt.Sprintf("  … %d finished", from)})
	}
	s.gauges(rows)
	s.more(len(groups)-from-most, "")
}

// tiers draws each task's complexity and tier.
func (s *Screen) tiers(rows []query.TierRow) {
	const most = 20
	if len(rows) > 0 {
		s.heading("Tiers", phrase.Tiers(rows))
	}
	for _, row := range rows[:min(len(rows), most)] {
		s.line(
			span{bold, fmt.Sprintf("  %-6s", row.Tier)},
			span{faint, fmt.Sprintf(" %3d  %-8s ", row.Score, row.Domain)},
			span{plain, string(row.Task) + " " + row.Title},
		)
	}
	s.more(len(rows)-most, " tasks")
}

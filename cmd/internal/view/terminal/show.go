package terminal

import (
	"fmt"
	"strings"

	"github.com/notch/notch/cmd/internal/view/phrase"
	"github.com/notch/notch/internal/prose"
	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state"
	"github.com/notch/notch/state/query"
)

// Show draws one task: where it stands, its text, its timeline and its proof.
func Show(s *Screen, r *query.ShowResult) {
	card := r.Task
	s.wrap(span{tint(card), label(card).text + "  "}, span{bold, card.Title}, 4)
	s.gap()
	s.facts(r)
	s.heading("In the plan", fmt.Sprintf("%s:%d", r.File, card.Line))
	const most = 200
	lines := strings.Split(strings.TrimRight(r.Text, "\n"), "\n")
	for _, line := range lines[:min(len(lines), most)] {
		text := strings.TrimLeft(line, " \t")
		s.wrap(indent(min(2+width(line[:len(line)-len(text)]), s.columns()/3)), span{plain, text}, 40)
	}
	s.more(len(lines)-most, " lines")
	s.timeline(r.Events)
	s.rounds(r.Rounds)
	s.checks(r.TaskDetail)
}

func (s *Screen) facts(r *query.ShowResult) {
	card := r.Task
	fact := func(name string, how style, text string) {
		if text != "" {
			s.wrap(span{faint, fmt.Sprintf("  %-10s", name)}, span{how, text}, 6)
		}
	}
	status := strings.ToLower(phrase.LaneOf(card).Title())
	if card.IsParent && card.Status == state.StatusPending {
		status = "follows its subtasks"
	}
	if card.Stage != "" {
		status += fmt.Sprintf(", at %s for %s", card.Stage, phrase.Age(card.Since, s.Now))
	}
	fact("Status", tint(card), phrase.Join(", ", status, phrase.Proof(card.Task)))
	for _, list := range phrase.TestLists(card.NamedTests, 20) {
		how := plain
		if list.Doubtful {
			how = yellow
		}
		fact(list.Title, how, list.Text)
	}
	fact("Why", plain, phrase.Join("; ", card.Reason, card.Waiting))
	fact("Holder", plain, phrase.Holder(card.Task))
	if setbacks := phrase.Setbacks(card.Effort); setbacks != "" {
		fact("Attempt", plain, fmt.Sprintf("%d, after %s", card.Attempts, setbacks))
	}
	fact("Usage", plain, phrase.Usage(card.Usage))
	fact("Part of", plain, card.Group)
	fact("Needs", plain, prose.List(card.DependsOn, 20))
	fact("Subtasks", plain, prose.List(r.Subtasks, 20))
	fact("Own check", plain, strings.Join(r.Verify, "; "))
	fact("Worktree", plain, card.Worktree)
	if card.WorktreeLost {
		fact("", yellow, "It is missing.")
	}
	fact("Summary", plain, r.Summary)
	fact("No change", plain, r.NoChange)
	for _, waiver := range card.Waivers {
		fact("Waived", yellow, fmt.Sprintf("%s, by %s: %s", waiver.Gate, waiver.Actor, waiver.Reason))
	}
	for _, command := range card.Dropped {
		fact("Dropped", yellow, "failed, and was then changed or removed: "+command)
	}
	fact("Time", plain, phrase.StageTimes(r.Stays))
	if card.Log != "" {
		s.command(span{faint, "  Log       "}, card.Log)
	}
}

func (s *Screen) timeline(events []state.Event) {
	const most = 60
	if len(events) == 0 {
		return
	}
	s.heading("Timeline", "")
	if len(events) > most {
		s.line(span{faint, fmt.Sprintf("  … %d earlier events (--json has all)", len(events)-most)})
		events = events[len(events)-most:]
	}
	rows := make([][]span, len(events))
	day := ""
	for i, e := range events {
		at := e.Time.In(s.Now.Location())
		kind := span{plain, phrase.Words(e.Type)}
		if e.Setback != "" {
			kind.style = red
		}
		move := phrase.Destination(e)
		if move != "" {
			move = "→ " + move
		}
		date := ""
		if at.Format("Jan 2") != day {
			day = at.Format("Jan 2")
			date = day
		}
		rows[i] = []span{
			{faint, date}, {faint, at.Format("15:04")}, kind, {faint, e.Actor},
			{blue, move}, {kind.style, phrase.EventDetails(e)},
		}
	}
	columns := []column{{spare: 1}, {}, {most: 12}, {most: 16, spare: 2}, {most: 18}, {flexible: true}}
	t := fit(s.columns(), columns, rows)
	for _, row := range rows {
		if what := row[5]; width(what.text) > t.widths[5] {
			s.line(t.row(row[:5])...)
			s.wrap(indent(t.start(2)+gutter), what, 4)
		} else {
			s.line(t.row(row)...)
		}
	}
}

func (s *Screen) rounds(rounds []state.ReviewRound) {
	const most = 20
	if len(rounds) > 0 {
		s.heading("Reviews", "")
	}
	for _, round := range rounds {
		verdict := span{red, string(round.Verdict)}
		if round.Accepted {
			verdict.style = green
		}
		number := span{plain, fmt.Sprintf("  Round %d  ", round.Number)}
		s.line(number, verdict, span{faint, "  " + phrase.ReviewedBy(round)})
		for _, finding := range round.Findings[:min(len(round.Findings), most)] {
			s.wrap(indent(4), span{plain, phrase.Join(" → ", phrase.Finding(finding), finding.Advice)}, 4)
		}
		s.more(len(round.Findings)-most, " in "+round.Record)
	}
}

func (s *Screen) checks(detail query.TaskDetail) {
	if len(detail.Checks) == 0 {
		return
	}
	s.heading("Checks", phrase.TreeAndCommit(detail))
	rows := make([][]span, len(detail.Checks))
	for i, c := range detail.Checks {
		outcome := span{red, phrase.Outcome(c)}
		if c.Outcome == state.OutcomePassed || c.Expected {
			outcome.style = green
		}
		rows[i] = []span{
			{plain, string(c.Name)}, outcome, {plain, shell.OneLine(c.Command)}, {faint, phrase.CheckDetails(c)},
		}
	}
	s.table([]column{{}, {}, {flexible: true}, {most: 40, spare: 1}}, rows)
}

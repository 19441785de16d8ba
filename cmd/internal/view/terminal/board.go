package terminal

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/notch/notch/cmd/internal/view/phrase"
	"github.com/notch/notch/state"
	"github.com/notch/notch/state/query"
)

// Board draws a plan's tasks by lane. Unless all is set, a lane that is not in flight shows only its first few.
func Board(s *Screen, b *query.BoardResult, all bool) {
	s.summary(b.Progress)
	s.groups(b.Progress.Groups, 20)
	s.lanes(b.Tasks, func(lane phrase.Lane) int {
		if all || inFlight(lane) {
			return len(b.Tasks)
		}
		return 10
	}, " (--all shows them)")
	s.diagnostics(b.Progress.Diagnostics, 5)
}

func inFlight(lane phrase.Lane) bool {
	return lane == phrase.Person || lane == phrase.Active || lane == phrase.Blocked
}

// lanes draws each lane that has cards, with at most so many of them: of those that are done, the latest.
func (s *Screen) lanes(cards []query.Card, most func(phrase.Lane) int, hint string) {
	lanes := phrase.ByLane(cards)
	slices.Reverse(lanes[phrase.Done])
	slices.SortStableFunc(lanes[phrase.Done], func(a, b query.Card) int { return b.Since.Compare(a.Since) })
	// The lanes in flight share their columns, and so do the others.
	rows := map[bool][][]span{}
	for lane, cards := range lanes {
		for _, card := range cards[:min(len(cards), most(lane))] {
			rows[inFlight(lane)] = append(rows[inFlight(lane)], s.cells(card))
		}
	}
	tables := map[bool]table{
		true: fit(s.columns(), []column{
			{most: 22},
			{flexible: true, least: 16},
			{title: "stage", most: 16},
			{title: "holder", most: 18, spare: 2},
			{title: "try", right: true, spare: 3},
			{title: "age", right: true, spare: 1},
		}, rows[true]),
		false: fit(s.columns(), []column{
			{most: 22}, {flexible: true}, {most: max(s.columns()/3, 8), spare: 1}, {right: true, spare: 2},
		}, rows[false]),
	}
	for _, lane := range phrase.Lanes() {
		cards := lanes[lane]
		shown := min(len(cards), most(lane))
		if shown == 0 {
			continue
		}
		t := tables[inFlight(lane)]
		s.gap()
		heading := []span{{bold, lane.Title()}, {faint, "  " + strconv.Itoa(len(cards))}}
		if lane != phrase.Blocked {
			heading = t.header(heading...)
		}
		s.line(heading...)
		for _, card := range cards[:shown] {
			s.line(t.row(s.cells(card))...)
			s.whyStuck(card, min(t.start(1), s.columns()/5))
		}
		if s.Height == 0 { // a live view has no row to spare, and the heading has the count
			s.more(len(cards)-shown, hint)
		}
	}
}

func tint(card query.Card) style {
	if card.Status == state.StatusDone && phrase.Doubtful(card.Task) {
		return yellow
	}
	return map[phrase.Lane]style{
		phrase.Person: magenta, phrase.Active: blue, phrase.Blocked: red, phrase.Ready: cyan,
		phrase.Waiting: faint, phrase.Optional: faint, phrase.Done: green,
	}[phrase.LaneOf(card)]
}

func label(card query.Card) span {
	return span{tint(card), phrase.LaneOf(card).Mark() + " " + string(card.ID)}
}

func (s *Screen) cells(card query.Card) []span {
	lane := phrase.LaneOf(card)
	age := phrase.Age(card.Since, s.Now)
	cells := []span{label(card), {plain, card.Title}}
	switch {
	case inFlight(lane):
		attempts := span{}
		if card.Attempts > 0 {
			attempts.text = strconv.Itoa(card.Attempts)
		}
		if card.Attempts > 1 {
			attempts.style = yellow
		}
		stage := span{tint(card), string(card.Stage)}
		return append(cells, stage, span{plain, phrase.Holder(card.Task)}, attempts, span{plain, age})
	case lane != phrase.Done:
		return append(cells, span{faint, phrase.WaitsFor(card)}, span{})
	case age != "":
		age += " ago"
	}
	proof := phrase.Join(", ", phrase.Proof(card.Task), phrase.Setbacks(state.Effort{Rework: card.Rework}))
	return append(cells, span{tint(card), proof}, span{faint, age})
}

// whyStuck says why a task stands still, and how to move it on.
func (s *Screen) whyStuck(card query.Card, margin int) {
	if card.WorktreeLost {
		s.wrap(indent(margin), span{yellow, "Its worktree is missing."}, 1)
	}
	if card.Command == "" {
		return
	}
	s.wrap(indent(margin), span{plain, cmp.Or(card.Reason, "No reason was given.")}, 3)
	if phrase.LaneOf(card) == phrase.Person {
		for _, finding := range card.Findings[:min(len(card.Findings), 3)] {
			s.wrap(indent(margin), span{plain, phrase.Finding(finding)}, 3)
		}
		s.command(indent(margin), card.Command)
	}
}

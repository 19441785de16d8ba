package page

import (
	"cmp"
	"fmt"
	"html/template"
	"slices"
	"strings"
	"time"

	"github.com/notch/notch/cmd/internal/view/phrase"
	"github.com/notch/notch/internal/prose"
	"github.com/notch/notch/state"
	"github.com/notch/notch/state/discovery"
	"github.com/notch/notch/state/query"
)

// model is an export, with all that the templates would otherwise have to work out.
type model struct {
	*query.ExportResult
	Title, PlanState, Path string
	ProgressBar            []segment
	Groups                 []*group
	// Now holds the first tasks that need a person, are in progress, blocked or ready.
	// Reworked holds those with the most setbacks.
	Now, Reworked    []*taskView
	MoreNow          int
	Lanes            []segment
	Graph            drawing
	Stages           []stage
	Effort           state.Effort
	History          []event
	Discoveries      []boardRow
	OlderDiscoveries int

	Style        template.CSS
	Script       template.JS
	ScriptDigest string
}

// segment is a part of the progress bar, or a lane of the filter.
type segment struct {
	Class, Label string
	Count        int
}

type group struct {
	Name        string
	Done, Total int
	proofs      state.ProofCounts
	// HasOpenWork is true if it has a task that is neither done nor waiting.
	HasOpenWork bool
	Tasks       []*taskView
}

type taskView struct {
	*query.ExportedTask
	Anchor, Class, Mark      string
	Lane                     phrase.Lane
	Label, Brief, Age, Needs string
	Setbacks, Code, Took     string
}

type event struct{ Day, Clock, Kind, Actor, Move, Details, Class string }

type stage struct {
	state.StageTime
	Mean    int64
	Percent int
}

type boardRow struct {
	Type, By, When string
	Facts          []fact
}

type fact struct{ Name, Text string }

func newModel(x *query.ExportResult) *model {
	m := &model{
		ExportResult: x,
		Title:        cmp.Or(x.Progress.Title, x.Progress.Name),
		PlanState:    phrase.PlanState(x.Progress),
		Path:         phrase.Path(x.CriticalPath, 14),
		Stages:       stages(x.Stays),
		History:      timeline(x.Events),
		ProgressBar:  progressBar(x.Progress),
	}
	needs := phrase.Needs(x.Links)
	byID := map[state.TaskID]*taskView{}
	lanes := map[phrase.Lane][]*taskView{}
	for i := range x.Tasks {
		t := newTask(&x.Tasks[i], x.Time)
		t.Needs = needs(t.Task.ID, 12)
		if byID[t.Task.ID] == nil {
			byID[t.Task.ID] = t
		} else {
			t.Anchor += fmt.Sprint("-line-", t.Task.Line)
		}
		lanes[t.Lane] = append(lanes[t.Lane], t)
		m.add(t)
	}
	for _, lane := range phrase.Lanes() {
		if n := len(lanes[lane]); n > 0 {
			m.Lanes = append(m.Lanes, segment{string(lane), lane.Title(), n})
		}
	}
	const most = 8
	now := slices.Concat(lanes[phrase.Person], lanes[phrase.Active], lanes[phrase.Blocked], lanes[phrase.Ready])
	m.Now = now[:min(len(now), most)]
	m.MoreNow = len(now) - len(m.Now)
	slices.SortStableFunc(m.Reworked, func(a, b *taskView) int { return b.Task.Attempts - a.Task.Attempts })
	m.Reworked = m.Reworked[:min(len(m.Reworked), most)]
	m.Graph = draw(x.Order, byID)
	m.Discoveries, m.OlderDiscoveries = discoveries(x.Discoveries)
	return m
}

func progressBar(p query.PlanProgress) []segment {
	c := p.Counts
	open := slices.DeleteFunc([]segment{
		{"active", "in progress", c.InProgress},
		{"person", "waiting for a person", c.NeedsHuman},
		{"blocked", "blocked", c.Blocked},
		{"ready", "ready", len(p.Ready)},
		{"waiting", "to come", c.Pending - len(p.Ready)},
	}, func(s segment) bool { return s.Count == 0 })
	return append(ticks(c.ProofCounts, state.Proofs()), open...)
}

// ticks returns a segment for each of the labels that some tick has.
func ticks(counts state.ProofCounts, labels []state.Proof) []segment {
	var segments []segment
	for _, proof := range labels {
		if n := counts.Labelled(proof); n > 0 {
			segments = append(segments, segment{string(proof), string(proof), n})
		}
	}
	return segments
}

// Doubtful counts the ticks that are less than checked, which show even when the group is folded.
func (g *group) Doubtful() []segment {
	sound := func(proof state.Proof) bool { return !proof.Below(state.ProofChecked) }
	return ticks(g.proofs, slices.DeleteFunc(state.Proofs(), sound))
}

// add puts a task in its group, and counts its setbacks.
func (m *model) add(t *taskView) {
	card := t.Task
	if len(m.Groups) == 0 || m.Groups[len(m.Groups)-1].Name != card.Group {
		m.Groups = append(m.Groups, &group{Name: card.Group})
	}
	g := m.Groups[len(m.Groups)-1]
	g.Tasks = append(g.Tasks, t)
	if t.Lane != phrase.Optional && !card.IsParent {
		g.Total++
	}
	if t.Lane == phrase.Done {
		g.Done++
	} else if t.Lane != phrase.Waiting && t.Lane != phrase.Optional {
		g.HasOpenWork = true
	}
	if card.Proof != "" {
		g.proofs.AddTick(card.Proof)
	}
	if t.Setbacks != "" {
		m.Reworked = append(m.Reworked, t)
	}
	m.Effort.Failures += card.Failures
	m.Effort.Rework += card.Rework
}

// Title names a group. Tasks outside any phase or parent go by their IDs.
func (g *group) Title() string {
	first, last := g.Tasks[0].Task, g.Tasks[len(g.Tasks)-1].Task
	if len(g.Tasks) == 1 {
		return cmp.Or(g.Name, string(first.ID)+" "+prose.Clip(first.Title, 100))
	}
	return cmp.Or(g.Name, fmt.Sprintf("Tasks %s to %s", first.ID, last.ID))
}

func newTask(exported *query.ExportedTask, now time.Time) *taskView {
	card := exported.Task
	lane := phrase.LaneOf(card)
	t := &taskView{
		ExportedTask: exported,
		Anchor:       "task-" + string(card.ID),
		Lane:         lane,
		Class:        string(lane),
		Mark:         lane.Mark(),
		Label:        strings.ToLower(lane.Title()),
		Age:          phrase.Age(card.Since, now),
		Setbacks:     phrase.Setbacks(card.Effort),
		Code:         phrase.TreeAndCommit(exported.TaskDetail),
	}
	switch {
	case lane == phrase.Done:
		t.Label = string(card.Proof)
		t.Class = t.Label
		if card.Log != "" && card.Proof != state.ProofManual {
			t.Took = phrase.Duration(card.Since.Sub(card.Started))
		}
		t.Brief = phrase.Join(" · ", phrase.Tests(card.Witnesses, 1), t.Setbacks, t.Took)
		if card.Proof == state.ProofWaived {
			t.Brief = phrase.Join(" · ", phrase.Proof(card.Task), t.Brief)
		}
		if len(card.Dropped) > 0 {
			t.Brief = "a failed check was changed"
		}
	case card.Status == state.StatusPending:
		t.Brief = phrase.WaitsFor(card)
	case lane == phrase.Blocked:
		t.Brief = prose.Clip(card.Reason, 100)
	default:
		t.Brief = phrase.Join(" · ", string(card.Stage), phrase.Holder(card.Task), t.Age)
	}
	return t
}

// Timeline is made when its task is written, and not kept.
func (t *taskView) Timeline() []event { return timeline(t.Events) }

func timeline(events []state.Event) []event {
	rows := make([]event, len(events))
	day := ""
	for i, e := range events {
		at := e.Time.UTC()
		rows[i] = event{
			Clock: at.Format("15:04"), Kind: phrase.Words(e.Type), Actor: e.Actor,
			Move: phrase.Destination(e), Details: phrase.EventDetails(e), Class: string(e.Setback),
		}
		if today := at.Format("Jan 2"); today != day {
			day = today
			rows[i].Day = today
		}
	}
	return rows
}

func stages(stays []state.StageTime) []stage {
	var longest int64 = 1
	for _, s := range stays {
		longest = max(longest, s.Millis)
	}
	rows := make([]stage, len(stays))
	for i, s := range stays {
		rows[i] = stage{s, s.Millis / int64(s.Visits), int(100 * s.Millis / longest)}
	}
	return rows
}

// discoveries returns the newest, and how many it left out.
func discoveries(records []discovery.Discovery) ([]boardRow, int) {
	const most = 500
	older := max(0, len(records)-most)
	var rows []boardRow
	for _, record := range slices.Backward(records[older:]) {
		row := boardRow{Type: cmp.Or(phrase.Words(record.Type), "no type"), By: record.Worker, Facts: facts(record)}
		if record.Vouched {
			row.By += " (from notch)"
		}
		if at, known := record.Time(); known {
			row.When = at.UTC().Format("Jan 2, 15:04")
		}
		rows = append(rows, row)
	}
	return rows, older
}

func facts(record discovery.Discovery) []fact {
	const most = 12
	var list []fact
	for name, text := range record.Facts() {
		if len(list) == most {
			return append(list, fact{Text: "…"})
		}
		if name == "summary" {
			name = ""
		}
		list = append(list, fact{prose.Clip(phrase.Words(name), 60), prose.Clip(text, 2000)})
	}
	return list
}

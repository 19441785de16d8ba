package query

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/notch/notch/state/internal/describe"
	"github.com/notch/notch/state/internal/local"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/reply"
	"github.com/notch/notch/state/internal/store"
)

// WatchEvent is one thing that happened to a plan that is being watched.
// Task and Counts are as they stood when it was seen.
type WatchEvent struct {
	describe.Event
	Plan   string            `json:"plan"`
	Task   *Card             `json:"task,omitempty"`
	Counts *reply.TaskCounts `json:"counts,omitempty"`
	Error  *reply.Error      `json:"error,omitempty"`
}

// The types of a WatchEvent that no journal records.
const (
	EventWatching   describe.EventType = "watching"   // the first reading, and the first after EventUnreadable
	EventUnreadable describe.EventType = "unreadable" // the plan is gone, or cannot be read
	EventAdded      describe.EventType = "added"      // a task came into the plan
	EventChanged    describe.EventType = "changed"    // its status, stage, title or label changed with no event
	EventRemoved    describe.EventType = "removed"
)

// watchMemory is what a watch has reported. It reports no event twice, even if its journal goes away and comes back.
type watchMemory struct {
	plan    string
	events  map[eventKey]bool
	latest  map[reply.TaskID]position // where the last event that was reported left each task
	cards   map[reply.TaskID]Card     // nil before the first reading
	problem string
	changes []WatchEvent // those of the reading at hand
}

type eventKey struct {
	task reply.TaskID
	seq  int
	at   int64
}

func keyOf(card *Card, e describe.Event) eventKey {
	key := eventKey{seq: e.Seq, at: e.Time.UnixMilli()}
	if card != nil {
		key.task = cmp.Or(card.LandedAs, card.ID)
	}
	return key
}

type position struct {
	status reply.Status
	stage  reply.Stage
}

func newWatchMemory(name string) *watchMemory {
	return &watchMemory{plan: name, events: map[eventKey]bool{}, latest: map[reply.TaskID]position{}}
}

// update returns the board, and what has happened since the last reading.
func (m *watchMemory) update(ctx context.Context, s *store.Snapshot) WatchUpdate {
	planEvents, err := describe.PlanEvents(s)
	if err != nil {
		return m.unreadable(err)
	}
	cards, unreported, err := m.survey(s)
	if err != nil {
		return m.unreadable(err)
	}
	result := boardOf(ctx, s, cards)
	result.Plan, result.Notes = s.Name, s.Notes.List
	result.Next = []string{s.Runnable(result.Next[0])}

	now := time.Now().UTC()
	first := m.cards == nil
	m.changes = nil
	for _, e := range planEvents {
		m.addEvent(nil, e)
	}
	m.addTasks(s, cards, unreported, now)
	var changes []WatchEvent
	if first || m.problem != "" {
		changes = []WatchEvent{{Event: describe.Event{Type: EventWatching, Time: now}}}
	}
	slices.SortStableFunc(m.changes, func(a, b WatchEvent) int { return a.Time.Compare(b.Time) })
	changes = append(changes, m.changes...)
	for i := range changes {
		changes[i].Plan, changes[i].Counts = s.Name, &result.Progress.Counts
	}
	m.problem = ""
	return WatchUpdate{Board: result, Changes: changes}
}

// survey returns the cards, and the events of each task that has some to report.
func (m *watchMemory) survey(s *store.Snapshot) ([]Card, map[plan.ID][]describe.Event, error) {
	fresh := make([][]describe.Event, len(s.Plan.Tasks))
	all, err := describe.Survey(s, describe.WithoutChecks, func(task *plan.Task, t describe.Timeline) Card {
		card := ownCard(s, task, t)
		if slices.ContainsFunc(t.Events, func(e describe.Event) bool { return !m.events[keyOf(&card, e)] }) {
			fresh[task.Index] = t.Events
		}
		return card
	})
	if err != nil {
		return nil, nil, err
	}
	unreported := map[plan.ID][]describe.Event{}
	for i, task := range s.Plan.Tasks {
		if fresh[i] == nil {
			continue
		}
		unreported[task.ID] = fresh[i]
		if m.cards == nil {
			continue // the first reading reports none, and so needs no checks
		}
		// A journal that has grown since would be ahead of its card.
		if whole, err := describe.TimelineOf(s, task.ID); err == nil && len(whole.Events) >= len(fresh[i]) {
			unreported[task.ID] = whole.Events[:len(fresh[i])]
		}
	}
	return boardCards(s, all), unreported, nil
}

// unreadable returns the update for a plan that cannot be read. It has an event only if the problem is new.
func (m *watchMemory) unreadable(err error) WatchUpdate {
	problem := reply.Explain(err)
	update := WatchUpdate{Problem: problem}
	if m.problem != problem.Message {
		e := describe.Event{Type: EventUnreadable, Time: time.Now().UTC()}
		update.Changes = []WatchEvent{{Event: e, Plan: m.plan, Error: problem}}
	}
	m.problem = problem.Message
	return update
}

// addEvent reports a journal event, unless it has been reported. card is nil for an event of the plan's own journal.
func (m *watchMemory) addEvent(card *Card, e describe.Event) {
	key := keyOf(card, e)
	if !m.events[key] {
		m.events[key] = true
		m.report(key.task, WatchEvent{Event: e, Task: card})
	}
}

// report records a change. It discards those of the first reading, which are the plan's past and not news.
func (m *watchMemory) report(task reply.TaskID, change WatchEvent) {
	m.latest[task] = position{change.Status, change.Stage}
	if m.cards != nil {
		m.changes = append(m.changes, change)
	}
}

// addTasks reports each task's new events, and each difference from its last card that no event explains.
func (m *watchMemory) addTasks(
	s *store.Snapshot, cards []Card, unreported map[plan.ID][]describe.Event, now time.Time,
) {
	before := m.cards
	after := make(map[reply.TaskID]Card, len(cards))
	for i := range cards {
		card := &cards[i]
		if _, repeated := after[card.ID]; repeated {
			continue
		}
		after[card.ID] = *card
		for _, e := range unreported[plan.ID(card.ID)] {
			m.addEvent(card, e)
		}
		old, known := before[card.ID]
		delete(before, card.ID)
		e := describe.Event{Type: EventChanged, Time: now, Status: card.Status, Stage: card.Stage}
		if !known {
			e.Type = EventAdded
		} else if !edited(old, *card) && !m.movedUnreported(s.Local, old, *card) {
			continue
		}
		m.report(card.ID, WatchEvent{Event: e, Task: card})
	}
	for _, id := range slices.Sorted(maps.Keys(before)) {
		gone := before[id]
		m.changes = append(m.changes, WatchEvent{Event: describe.Event{Type: EventRemoved, Time: now}, Task: &gone})
	}
	m.cards = after
}

// edited reports whether a task has another title, or its tick another label.
func edited(old, card Card) bool {
	return old.Title != card.Title || old.Status == card.Status && old.Proof != card.Proof
}

// movedUnreported reports whether a task's status or stage changed with no event to explain it. A box that `start` has
// marked does not count, since its event is about to follow.
func (m *watchMemory) movedUnreported(here *local.Store, old, card Card) bool {
	latest := m.latest[card.ID]
	moved := old.Status != card.Status || old.Stage != card.Stage
	reported := latest.status == card.Status && (card.Stage == "" || latest.stage == card.Stage)
	return moved && !reported && here.Tasks[plan.ID(card.ID)].Readiness != local.Starting
}

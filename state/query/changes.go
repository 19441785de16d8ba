package query

import (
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

// The types of a WatchEvent that no journal records.
const (
	EventWatching   describe.EventType = "watching"   // the first look, and the first after EventUnreadable
	EventUnreadable describe.EventType = "unreadable" // the plan is gone, or cannot be read
	EventAdded      describe.EventType = "added"      // a task came into the plan
	EventChanged    describe.EventType = "changed"    // its status, stage or title changed with no new event, as by an edit or a switch of branch
	EventRemoved    describe.EventType = "removed"
)

// WatchEvent is one thing that happened to a plan that is being watched. Task and Counts are as they stood when it was seen.
type WatchEvent struct {
	describe.Event
	Plan   string            `json:"plan"`
	Task   *Card             `json:"task,omitempty"`
	Counts *reply.TaskCounts `json:"counts,omitempty"`
	Error  *reply.Error      `json:"error,omitempty"`
}

// watchMemory is what a watch has reported. It reports no event twice, even if its journal goes away and comes back.
type watchMemory struct {
	events  map[eventKey]bool
	cards   map[reply.TaskID]Card // nil before the first look
	told    map[reply.TaskID]describe.Event
	problem string
}

type eventKey struct {
	task reply.TaskID
	seq  int
	at   int64
}

func (m *watchMemory) lose(name string, problem *reply.Error) WatchUpdate {
	update := WatchUpdate{Problem: problem}
	if m.problem != problem.Message {
		update.Changes = []WatchEvent{{Event: describe.Event{Type: EventUnreadable, Time: time.Now().UTC()}, Plan: name, Error: problem}}
	}
	m.problem = problem.Message
	return update
}

func (m *watchMemory) look(ctx context.Context, s *store.Snapshot, timelines map[plan.ID]describe.Timeline) (WatchUpdate, error) {
	own, err := describe.PlanEvents(s)
	if err != nil {
		return WatchUpdate{}, err
	}
	board, now, first := boardOf(ctx, s, timelines), time.Now().UTC(), m.cards == nil
	board.Plan, board.Notes, board.Next = s.Name, s.Notes.List, []string{s.Runnable(board.Next[0])}
	if first {
		m.events, m.told = map[eventKey]bool{}, map[reply.TaskID]describe.Event{}
	}
	var changes []WatchEvent
	for _, e := range own {
		changes = m.appendNew(changes, nil, e)
	}
	changes = m.appendTasks(changes, s, board.Tasks, timelines, now)
	slices.SortStableFunc(changes, func(a, b WatchEvent) int { return a.Time.Compare(b.Time) })
	if first {
		changes = nil
	}
	if first || m.problem != "" {
		changes = slices.Insert(changes, 0, WatchEvent{Event: describe.Event{Type: EventWatching, Time: now}})
	}
	for i := range changes {
		changes[i].Plan, changes[i].Counts = s.Name, &board.Progress.Counts
	}
	m.problem = ""
	return WatchUpdate{Board: board, Changes: changes}, nil
}

func (m *watchMemory) appendNew(changes []WatchEvent, card *Card, e describe.Event) []WatchEvent {
	key := eventKey{seq: e.Seq, at: e.Time.UnixMilli()}
	if card != nil {
		key.task = card.ID
	}
	if m.events[key] {
		return changes
	}
	m.events[key], m.told[key.task] = true, e
	return append(changes, WatchEvent{Event: e, Task: card})
}

func (m *watchMemory) appendTasks(changes []WatchEvent, s *store.Snapshot, cards []Card, timelines map[plan.ID]describe.Timeline, now time.Time) []WatchEvent {
	before := m.cards
	m.cards = make(map[reply.TaskID]Card, len(cards))
	for i := range cards {
		card := &cards[i]
		if _, repeated := m.cards[card.ID]; repeated {
			continue
		}
		m.cards[card.ID] = *card
		for _, e := range timelines[plan.ID(card.ID)].Events {
			changes = m.appendNew(changes, card, e)
		}
		old, known := before[card.ID]
		delete(before, card.ID)
		e := describe.Event{Type: EventChanged, Time: now, Status: card.Status, Stage: card.Stage}
		if !known {
			e.Type = EventAdded
		} else if old.Title == card.Title && !m.movedUntold(s, old, *card) {
			continue
		}
		m.told[card.ID], changes = e, append(changes, WatchEvent{Event: e, Task: card})
	}
	for _, id := range slices.Sorted(maps.Keys(before)) {
		gone := before[id]
		changes = append(changes, WatchEvent{Event: describe.Event{Type: EventRemoved, Time: now}, Task: &gone})
	}
	return changes
}

// movedUntold reports whether a task has moved where no event has taken it.
// A box that `start` has marked does not count, since its event is about to follow.
func (m *watchMemory) movedUntold(s *store.Snapshot, old, card Card) bool {
	told := m.told[card.ID]
	return (old.Status != card.Status || old.Stage != card.Stage) &&
		(told.Status != card.Status || card.Stage != "" && told.Stage != card.Stage) &&
		s.Local.Tasks[plan.ID(card.ID)].Readiness != local.Starting
}

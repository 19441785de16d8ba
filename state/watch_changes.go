package state

import (
	"maps"
	"slices"
	"time"

	"github.com/notch/notch/state/internal/plan"
)

// The types of a WatchEvent that no journal records.
const (
	EventWatching   EventType = "watching"   // the first look, and the first after EventUnreadable
	EventUnreadable EventType = "unreadable" // the plan is gone, or cannot be read
	EventAdded      EventType = "added"      // a task came into the plan
	EventChanged    EventType = "changed"    // its status, stage or title changed with no new event, as by an edit or a switch of branch
	EventRemoved    EventType = "removed"
)

// WatchEvent is one thing that happened to a plan that is being watched. Task and Counts are as they stood when it was seen.
type WatchEvent struct {
	Event
	Plan   string      `json:"plan"`
	Task   *Card       `json:"task,omitempty"`
	Counts *TaskCounts `json:"counts,omitempty"`
	Error  *Error      `json:"error,omitempty"`
}

// watchMemory is what a watch has reported. It reports no event twice, even if its journal goes away and comes back.
type watchMemory struct {
	events  map[eventKey]bool
	cards   map[TaskID]Card // nil before the first look
	told    map[TaskID]Event
	problem string
}

type eventKey struct {
	task TaskID
	seq  int
	at   int64
}

func (m *watchMemory) lose(name string, problem *Error) WatchUpdate {
	update := WatchUpdate{Problem: problem}
	if m.problem != problem.Message {
		update.Changes = []WatchEvent{{Event: Event{Type: EventUnreadable, Time: time.Now().UTC()}, Plan: name, Error: problem}}
	}
	m.problem = problem.Message
	return update
}

func (m *watchMemory) look(l *ledger, timelines map[plan.ID]timeline) (WatchUpdate, error) {
	own, err := l.planEvents()
	if err != nil {
		return WatchUpdate{}, err
	}
	board, now, first := l.board(timelines), time.Now().UTC(), m.cards == nil
	board.Plan, board.Notes, board.Next = l.Name, l.said.notes, []string{l.address(board.Next[0])}
	if first {
		m.events, m.told = map[eventKey]bool{}, map[TaskID]Event{}
	}
	var changes []WatchEvent
	for _, e := range own {
		changes = m.appendNew(changes, nil, e)
	}
	changes = m.appendTasks(changes, l, board.Tasks, timelines, now)
	slices.SortStableFunc(changes, func(a, b WatchEvent) int { return a.Time.Compare(b.Time) })
	if first {
		changes = nil
	}
	if first || m.problem != "" {
		changes = slices.Insert(changes, 0, WatchEvent{Event: Event{Type: EventWatching, Time: now}})
	}
	for i := range changes {
		changes[i].Plan, changes[i].Counts = l.Name, &board.Progress.Counts
	}
	m.problem = ""
	return WatchUpdate{Board: board, Changes: changes}, nil
}

func (m *watchMemory) appendNew(changes []WatchEvent, card *Card, e Event) []WatchEvent {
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

func (m *watchMemory) appendTasks(changes []WatchEvent, l *ledger, cards []Card, timelines map[plan.ID]timeline, now time.Time) []WatchEvent {
	before := m.cards
	m.cards = make(map[TaskID]Card, len(cards))
	for i := range cards {
		card := &cards[i]
		if _, repeated := m.cards[card.ID]; repeated {
			continue
		}
		m.cards[card.ID] = *card
		for _, e := range timelines[plan.ID(card.ID)].events {
			changes = m.appendNew(changes, card, e)
		}
		old, known := before[card.ID]
		delete(before, card.ID)
		e := Event{Type: EventChanged, Time: now, Status: card.Status, Stage: card.Stage}
		if !known {
			e.Type = EventAdded
		} else if old.Title == card.Title && !m.movedUntold(l, old, *card) {
			continue
		}
		m.told[card.ID], changes = e, append(changes, WatchEvent{Event: e, Task: card})
	}
	for _, id := range slices.Sorted(maps.Keys(before)) {
		gone := before[id]
		changes = append(changes, WatchEvent{Event: Event{Type: EventRemoved, Time: now}, Task: &gone})
	}
	return changes
}

// movedUntold reports whether a task has moved where no event has taken it.
// A box that `start` has marked does not count, since its event is about to follow.
func (m *watchMemory) movedUntold(l *ledger, old, card Card) bool {
	told := m.told[card.ID]
	return (old.Status != card.Status || old.Stage != card.Stage) &&
		(told.Status != card.Status || card.Stage != "" && told.Stage != card.Stage) &&
		l.sites[plan.ID(card.ID)].Readiness != starting
}

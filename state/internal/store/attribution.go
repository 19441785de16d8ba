package store

import (
	"maps"
	"slices"

	"github.com/notch/notch/state/internal/attribution"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/plan"
)

// Remember keeps what a task's journal says, for a caller that has replayed it itself.
func (s *Snapshot) Remember(id plan.ID, own flow.Task) {
	s.Replayed[id] = own
	if s.Plan == nil {
		return // the snapshot is unread
	}
	task := s.Plan.Task(id)
	if task == nil {
		return
	}
	if s.landings == nil || s.landings.Plan != s.Plan {
		s.landings = &attribution.Index{Plan: s.Plan, PlanState: s.PlanState, Journals: s.replayJournals}
	}
	s.Replayed[id] = s.landings.State(task, own)
}

// RememberAll is Remember for a caller that has replayed every journal of the plan.
func (s *Snapshot) RememberAll(journals map[plan.ID]flow.Task) {
	all := func() []flow.Task { return inOrder(journals) }
	s.landings = &attribution.Index{Plan: s.Plan, PlanState: s.PlanState, Journals: all}
	for _, task := range s.Plan.Tasks {
		if own, found := journals[task.ID]; found {
			s.Remember(task.ID, own)
		} else if task.Mark == plan.Done && len(journals) > 0 {
			s.Remember(task.ID, flow.New(string(task.ID)))
		}
	}
}

// replayJournals leaves out a journal that is damaged, which is reported when its own task is named.
func (s *Snapshot) replayJournals() []flow.Task {
	journals := map[plan.ID]flow.Task{}
	for id := range s.Journalled() {
		if state, err := s.Journals.Task(id); err == nil {
			journals[id] = state
		}
	}
	return inOrder(journals)
}

func inOrder(journals map[plan.ID]flow.Task) []flow.Task {
	states := make([]flow.Task, 0, len(journals))
	for _, id := range slices.Sorted(maps.Keys(journals)) {
		states = append(states, journals[id])
	}
	return states
}

// takeJournal returns what the journal under a task's ID says, and the events as it must get them. Where it is about
// another task, they begin by saying so. A landing under an earlier ID is void from now on, as the task's own would be.
func (tx *Transaction) takeJournal(state flow.Task, events []flow.Event) (flow.Task, []flow.Event, error) {
	if state.Own == nil {
		return state, events, nil
	}
	if state.LandedAs != "" {
		log := &flow.Log{ID: state.Log().ID, Name: state.Log().Name}
		if err := tx.RecordPlan(flow.Event{Kind: flow.Superseded, Task: state.ID, Log: log}); err != nil {
			return state, nil, err
		}
	}
	if state.Own.Last.Seq > 0 {
		events = slices.Concat([]flow.Event{{Kind: flow.Renumbered}}, events)
	}
	return *state.Own, events, nil
}

// addWording gives the task's text to an event that begins or ends its work.
func (s *Snapshot) addWording(id plan.ID, e *flow.Event) {
	if task := s.Plan.Task(id); task != nil && (e.Claim != nil || e.Landing != nil) {
		text := attribution.WordingOf(s.Plan, task)
		e.Text = &text
	}
}

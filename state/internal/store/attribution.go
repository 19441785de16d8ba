package store

import (
	"maps"
	"slices"

	"github.com/notch/notch/state/internal/attribution"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/plan"
)

// Remember keeps what a task's journal says, for a caller that has replayed it itself.
func (s *Snapshot) Remember(id plan.ID, own flow.Task) { s.Replayed[id] = s.attribute(id, own) }

// attribute returns the state of the task with that ID, given what the journal under the ID says.
func (s *Snapshot) attribute(id plan.ID, own flow.Task) flow.Task {
	if s.Plan == nil || s.Plan.Task(id) == nil {
		return own
	}
	return s.Landings().State(s.Plan.Task(id), own)
}

// Landings says which task each landing belongs to. A damaged journal is reported when its own task is named.
func (s *Snapshot) Landings() *attribution.Index {
	if s.landings == nil || s.landings.Plan != s.Plan {
		s.landings = &attribution.Index{
			Plan: s.Plan, PlanState: s.PlanState, Journal: s.Journals.Task,
			IDs: func() []plan.ID { return slices.Collect(maps.Keys(s.Journalled())) },
		}
	}
	return s.landings
}

// takeJournal prepares to append events under a task's ID, and returns the state to apply them to. If the journal there
// belongs to another task, a Renumbered event goes first. If this task landed under an earlier ID, that landing is
// marked as superseded.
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

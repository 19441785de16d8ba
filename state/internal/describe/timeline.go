package describe

import (
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/journal"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/store"
)

// Timeline is a task's journal, event by event. The zero value is that of a task with none.
type Timeline struct {
	State  flow.Task
	Events []Event
}

// Detail says how much a Timeline has of each event.
type Detail bool

// The levels of detail. Masking the secrets in checks' commands is the slowest part, and most views show no command.
const (
	WithChecks    Detail = true
	WithoutChecks Detail = false
)

// of returns the part of the timeline that belongs to the task with that state. Other tasks may have had its ID before
// or since.
func (t Timeline) of(state flow.Task) Timeline {
	end := min(state.Last.Seq, len(t.Events))
	return Timeline{State: state, Events: t.Events[min(state.EarlierEvents, end):end]}
}

// TimelineOf reads the history of one task, under whatever ID it is on record.
func TimelineOf(s *store.Snapshot, id plan.ID) (Timeline, error) {
	return timelineOf(s, id, WithChecks)
}

func timelineOf(s *store.Snapshot, id plan.ID, detail Detail) (Timeline, error) {
	t, err := replay(s.Journals, id, detail)
	if err != nil {
		return t, err
	}
	s.Remember(id, t.State)
	state := s.Replayed[id]
	if state.LandedAs != "" {
		t, err = replay(s.Journals, plan.ID(state.LandedAs), detail)
	}
	return t.of(state), err
}

// replay reads a journal, and notes what each event did.
func replay(journals *journal.Reader, id plan.ID, detail Detail) (Timeline, error) {
	const usualEvents = 3
	t := Timeline{Events: make([]Event, 0, usualEvents)}
	var err error
	t.State, err = journals.Steps(id, func(e *flow.Event, before, after *flow.Task) {
		if e.Kind == flow.Spent {
			t.Events = append(t.Events, eventOf(e, detail))
		} else {
			t.Events = append(t.Events, eventBetween(before, after, detail))
		}
	})
	if err != nil {
		return Timeline{}, err
	}
	return t, nil
}

// PlanEvents returns the events of the plan's own journal. It is never nil.
func PlanEvents(s *store.Snapshot) ([]Event, error) {
	recorded, err := s.Journals.Events("_plan")
	events := make([]Event, len(recorded))
	for i, e := range recorded {
		events[i] = eventOf(&e, WithChecks)
	}
	return events, err
}

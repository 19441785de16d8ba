package describe

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"runtime"
	"slices"
	"sync"

	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/journal"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/store"
)

// Timeline is a task's journal, event by event. The zero value is that of a task with none.
type Timeline struct {
	State  flow.Task
	Events []Event
	file   fs.FileInfo // the journal just before it was read
}

// Timelines reads every journal of the plan, by the ID that names it. One of earlier is reused if it is unchanged.
func Timelines(s *store.Snapshot, earlier map[plan.ID]Timeline) (map[plan.ID]Timeline, error) {
	_, err := os.ReadDir(s.Repo.Path(s.JournalDir()))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	ids := slices.Sorted(maps.Keys(s.Journalled()))
	// Decoding is most of the time that a view of a large plan takes, so the cores share it.
	const journalsPerWorker = 64
	workers := min(runtime.GOMAXPROCS(0), 1+len(ids)/journalsPerWorker)
	read, errs := make([]Timeline, len(ids)), make([]error, len(ids))
	var wg sync.WaitGroup
	for first := range workers {
		wg.Go(func() {
			journals := s.NewJournalReader()
			for i := first; i < len(ids); i += workers {
				read[i], errs[i] = earlier[ids[i]].reread(s, journals, ids[i])
			}
		})
	}
	wg.Wait()
	all := make(map[plan.ID]Timeline, len(ids))
	states := make(map[plan.ID]flow.Task, len(ids))
	for i, id := range ids {
		switch {
		case errs[i] == nil:
			all[id], states[id] = read[i], read[i].State
		case s.Plan.Task(id) != nil:
			return nil, errs[i]
		}
	}
	s.RememberAll(states)
	return all, nil
}

// Of returns the part of a journal that is about the task with that state. Others may have had its ID.
func (t Timeline) Of(state flow.Task) Timeline {
	end := min(state.Last.Seq, len(t.Events))
	return Timeline{State: state, Events: t.Events[min(state.EarlierEvents, end):end]}
}

// TimelineOf reads the history of one task, under whatever ID it is on record.
func TimelineOf(s *store.Snapshot, id plan.ID) (Timeline, error) {
	t, err := Replay(s.Journals, id)
	if err != nil {
		return t, err
	}
	s.Remember(id, t.State)
	state := s.Replayed[id]
	if state.LandedAs != "" {
		t, err = Replay(s.Journals, plan.ID(state.LandedAs))
	}
	return t.Of(state), err
}

// ReplayAll reads the journal of every task that has one.
func ReplayAll(s *store.Snapshot) error {
	_, err := Timelines(s, nil)
	return err
}

// reread returns t itself while its journal is unchanged.
func (t Timeline) reread(s *store.Snapshot, journals *journal.Reader, id plan.ID) (Timeline, error) {
	if s.Repo.Exists(s.Repo.Held(s.Journal(id))) {
		return Replay(journals, id)
	}
	file, _ := os.Stat(s.Repo.Path(s.Journal(id))) // nil if it has just gone
	if os.SameFile(file, t.file) && file.Size() == t.file.Size() && file.ModTime().Equal(t.file.ModTime()) {
		return t, nil
	}
	fresh, err := Replay(journals, id)
	fresh.file = file
	return fresh, err
}

// Replay reads a journal, and notes what each event did.
func Replay(journals *journal.Reader, id plan.ID) (Timeline, error) {
	t, err := replay(journals, id)
	if err == nil {
		return t, nil
	}
	// The reader's own replay meets the same fault, and knows its line.
	if _, withLine := journals.Task(id); withLine != nil {
		return Timeline{}, withLine
	}
	return Timeline{}, err
}

func replay(journals *journal.Reader, id plan.ID) (Timeline, error) {
	recorded, err := journals.Events(id)
	if err != nil {
		return Timeline{}, err
	}
	t := Timeline{State: flow.New(string(id)), Events: make([]Event, len(recorded))}
	for i, e := range recorded {
		after, err := t.State.Replay(e, journals.Definition)
		if err != nil {
			return Timeline{}, err
		}
		if e.Kind == flow.Spent {
			t.Events[i] = eventOf(e)
		} else {
			t.Events[i] = eventBetween(t.State, after)
		}
		t.State = after
	}
	return t, nil
}

// PlanEvents returns the events of the plan's own journal. It is never nil.
func PlanEvents(s *store.Snapshot) ([]Event, error) {
	recorded, err := s.Journals.Events("_plan")
	events := make([]Event, len(recorded))
	for i, e := range recorded {
		events[i] = eventOf(e)
	}
	return events, err
}

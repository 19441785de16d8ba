package describe

import (
	"runtime"
	"slices"
	"sync"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/reply"
	"github.com/notch/notch/state/internal/store"
)

// Survey replays every journal of the plan, and returns what see makes of each task and its history, in the plan's
// order. The snapshot keeps no finished task's state, so memory holds little more than what see returns.
// see is called from several goroutines, and must change nothing that they share.
func Survey[T any](s *store.Snapshot, detail Detail, see func(*plan.Task, Timeline) T) ([]T, error) {
	list := s.ListJournals()
	if list.Err != nil {
		return nil, list.Err
	}
	results := make([]T, len(s.Plan.Tasks))
	seen := make([]bool, len(results))
	err := surveyStanding(s, list, detail, func(task *plan.Task, t Timeline) {
		results[task.Index], seen[task.Index] = see(task, t), true
	})
	if err != nil {
		return nil, err
	}
	for i, task := range s.Plan.Tasks {
		if seen[i] {
			continue
		}
		t, err := surveyOther(s, list, s.Plan.Task(task.ID), detail)
		if err != nil {
			return nil, err
		}
		results[i] = see(task, t)
	}
	return results, nil
}

// surveyStanding replays every journal, and shows the tasks that stand as they landed. Which landing is any other
// task's can be told only afterwards. A damaged journal is an error if the plan has its task.
func surveyStanding(s *store.Snapshot, list *store.JournalList, detail Detail, show func(*plan.Task, Timeline)) error {
	// Decoding is most of the time that a view of a large plan takes, so the cores share it.
	const journalsPerWorker = 64
	workers := min(runtime.GOMAXPROCS(0), 1+len(list.IDs)/journalsPerWorker)
	landings := s.Landings()
	errs := make([]error, len(list.IDs))
	var wg sync.WaitGroup
	for first := range workers {
		wg.Go(func() {
			journals := list.NewReader()
			for i := first; i < len(list.IDs); i += workers {
				task := s.Plan.Task(list.IDs[i])
				t, err := replay(journals, list.IDs[i], detail)
				if err == nil {
					landings.Learn(t.State)
				}
				switch {
				case task == nil:
				case err != nil:
					errs[i] = err
				case task.Mark == plan.Done && landings.StandsAsLanded(task, t.State):
					show(task, t.of(t.State))
				}
			}
		})
	}
	wg.Wait()
	return fault.First(errs)
}

// surveyOther returns the history of a task that does not stand as it landed.
func surveyOther(s *store.Snapshot, list *store.JournalList, task *plan.Task, detail Detail) (Timeline, error) {
	_, hasJournal := slices.BinarySearch(list.IDs, task.ID)
	if !hasJournal && (task.Mark != plan.Done || len(list.IDs) == 0) {
		return Timeline{State: s.Replayed[task.ID]}, nil
	}
	own := Timeline{State: flow.New(string(task.ID))}
	if hasJournal {
		var err error
		own, err = replay(s.Journals, task.ID, detail)
		if err != nil {
			return own, err
		}
	}
	if task.Mark != plan.Done || own.State.InFlight() {
		s.Remember(task.ID, own.State)
	}
	return own.follow(s.Journals, s.Attribute(task.ID, own.State), detail)
}

// AllTasks describes every task of the plan, each with its journal.
func AllTasks(s *store.Snapshot) ([]reply.Task, error) {
	return Survey(s, WithoutChecks, func(task *plan.Task, t Timeline) reply.Task { return TaskAt(s, task, t.State) })
}

package describe

import (
	"runtime"
	"slices"
	"sync"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/state/internal/attribution"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/journal"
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
	v := &survey{snapshot: s, list: list, detail: detail, landings: s.Landings(), shown: make([]bool, len(results))}
	v.see = func(task *plan.Task, t Timeline) { results[task.Index] = see(task, t) }
	if err := v.inParallel(len(list.IDs), v.readJournal); err != nil {
		return nil, err
	}
	if err := v.inParallel(len(results), v.followTick); err != nil {
		return nil, err
	}
	return results, v.showRest()
}

// survey is one call of Survey.
type survey struct {
	snapshot *store.Snapshot
	list     *store.JournalList
	detail   Detail
	landings *attribution.Index
	see      func(*plan.Task, Timeline)
	shown    []bool // by the task's index
}

func (v *survey) show(task *plan.Task, t Timeline) {
	v.see(task, t)
	v.shown[task.Index] = true
}

// inParallel shares the indices below n among the cores, since decoding is most of the time that a large plan takes.
func (v *survey) inParallel(n int, do func(journals *journal.Reader, i int) error) error {
	const journalsPerWorker = 64
	workers := min(runtime.GOMAXPROCS(0), 1+len(v.list.IDs)/journalsPerWorker)
	errs := make([]error, n)
	var wg sync.WaitGroup
	for first := range workers {
		wg.Go(func() {
			journals := v.list.NewReader()
			for i := first; i < n; i += workers {
				errs[i] = do(journals, i)
			}
		})
	}
	wg.Wait()
	return fault.First(errs)
}

// readJournal replays one journal, and shows its task if that is ticked and unchanged since it landed. Other tasks can
// be matched to their landings only after all journals are read. A damaged journal is an error if the plan has its
// task.
func (v *survey) readJournal(journals *journal.Reader, i int) error {
	id := v.list.IDs[i]
	task := v.snapshot.Plan.Task(id)
	t, err := replay(journals, id, v.detail)
	if err == nil {
		v.landings.Learn(t.State)
	}
	if task == nil {
		return nil
	}
	if err == nil && task.Mark == plan.Done && v.landings.StandsAsLanded(task, t.State) {
		v.show(task, t.of(t.State))
	}
	return err
}

// followTick shows a ticked task that readJournal did not, with its landing, which may be under an earlier ID.
func (v *survey) followTick(journals *journal.Reader, i int) error {
	task := v.snapshot.Plan.Tasks[i]
	if v.shown[i] || task.Mark != plan.Done || len(v.list.IDs) == 0 || v.snapshot.Plan.Task(task.ID) != task {
		return nil
	}
	own, err := replay(journals, task.ID, v.detail)
	if err != nil || own.State.InFlight() {
		return err
	}
	var other Timeline
	state := v.landings.StateBy(task, own.State, func(id plan.ID) (_ flow.Task, err error) {
		other, err = replay(journals, id, v.detail)
		return other.State, err
	})
	if state.LandedAs != "" {
		own = other
	}
	v.show(task, own.of(state))
	return nil
}

// showRest shows the open tasks. The snapshot keeps the states of those that have a journal.
func (v *survey) showRest() error {
	s := v.snapshot
	for i, task := range s.Plan.Tasks {
		if v.shown[i] {
			continue
		}
		if _, hasJournal := slices.BinarySearch(v.list.IDs, task.ID); !hasJournal {
			v.show(task, Timeline{State: s.Replayed[task.ID]})
			continue
		}
		t, err := timelineOf(s, task.ID, v.detail)
		if err != nil {
			return err
		}
		v.show(task, t)
	}
	return nil
}

// AllTasks describes every task of the plan, each with its journal.
func AllTasks(s *store.Snapshot) ([]reply.Task, error) {
	return Survey(s, WithoutChecks, func(task *plan.Task, t Timeline) reply.Task { return TaskAt(s, task, t.State) })
}

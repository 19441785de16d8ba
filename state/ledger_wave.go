package state

import (
	"fmt"
	"slices"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/plan"
)

// ready returns the tasks that may start now. Where one wave runs at a time, those are the current wave's.
func (l *ledger) ready() []*plan.Task {
	if l.unplanned() {
		return nil
	}
	ready := slices.DeleteFunc(l.schedule().Ready(), func(task *plan.Task) bool { return len(l.openContext(task)) > 0 })
	if waiting := l.pausedBy(); len(waiting) > 0 {
		ready = slices.DeleteFunc(ready, func(task *plan.Task) bool { return l.requireUnpaused(waiting, task) != nil })
	}
	if !l.workflow.Waves {
		return ready
	}
	current := l.currentWave(ready)
	return slices.DeleteFunc(ready, func(task *plan.Task) bool { return l.wave(task.ID) != current })
}

// pausedBy returns the tasks that need a person, where the workflow pauses for that. To release or block one is no answer.
func (l *ledger) pausedBy() []*plan.Task {
	if !l.workflow.Pauses {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(l.plan.Tasks), func(task *plan.Task) bool {
		if task.Mark == plan.Done || slices.Contains(l.abroad, task.ID) {
			return true
		}
		state, err := l.state(task.ID) // a damaged journal is reported when its task is named
		return err != nil || !state.Unanswered()
	})
}

// requireUnpaused refuses new work while any of those tasks waits. One that stepped aside may start, which puts its question again.
func (l *ledger) requireUnpaused(waiting []*plan.Task, starting *plan.Task) error {
	for _, task := range waiting {
		if state := l.replayed[task.ID]; state.InFlight() {
			refusal := explain(state.RequireActive())
			refusal.Message = "the plan is paused: " + refusal.Message
			return refusal
		}
	}
	if len(waiting) == 0 || slices.ContainsFunc(waiting, func(task *plan.Task) bool { return task.ID == starting.ID }) {
		return nil
	}
	return fault.New(fault.NeedsHuman, "needs_human", "the plan is paused: task %s was set aside while it needed a person. Once it is started again, a person answers it with `resolve`", waiting[0].ID).
		WithFix("%s", l.replayed[waiting[0].ID].Next())
}

// wave returns the task's wave, which never changes while the plan runs. An optional task has none.
func (l *ledger) wave(id plan.ID) int {
	if l.waves == nil {
		l.waves = l.plan.Layers(plan.Undeclared(l.workflow.Order))
	}
	return l.waves[id]
}

// working returns the required tasks in flight that can move. One that waits for a person holds no wave open.
func (l *ledger) working() []plan.ID {
	return slices.DeleteFunc(l.underWay(), func(id plan.ID) bool {
		return l.replayed[id].Status == flow.NeedsHuman || l.plan.Task(id).Blocked || l.wave(id) == 0
	})
}

// currentWave returns the wave in flight, or else the first with a ready task.
func (l *ledger) currentWave(ready []*plan.Task) int {
	members := l.working()
	if len(members) == 0 {
		for _, task := range ready {
			members = append(members, task.ID)
		}
	}
	if len(members) == 0 {
		return 0
	}
	return l.wave(slices.MinFunc(members, func(a, b plan.ID) int { return l.wave(a) - l.wave(b) }))
}

// whyWaiting says why a task cannot start now, or returns "".
func (l *ledger) whyWaiting(task *plan.Task) string {
	schedule := l.schedule()
	if wait, waiting := schedule.Wait(task); waiting {
		return describeWait(wait)
	}
	if open := l.openContext(task); len(open) > 0 {
		return "it builds on " + someOf(ids(open)) + ", which must land again first"
	}
	if !l.workflow.Waves || l.wave(task.ID) == 0 {
		return ""
	}
	ready := schedule.Ready()
	current := l.currentWave(append(ready, task))
	if current == l.wave(task.ID) {
		return ""
	}
	open := l.working()
	for _, other := range ready {
		open = append(open, other.ID)
	}
	open = slices.DeleteFunc(open, func(id plan.ID) bool { return l.wave(id) != current })
	return fmt.Sprintf("it is in wave %d, one wave runs at a time, and wave %d is still open: %s", l.wave(task.ID), current, someOf(open))
}

func describeWait(wait plan.Wait) string {
	// The list is bounded and nearest first, so only its first few are named.
	nearest := slices.Clone(wait.On[:min(len(wait.On), 5)])
	slices.SortFunc(nearest, func(a, b *plan.Task) int { return a.Line - b.Line })
	on := someOf(ids(nearest))
	if len(wait.On) > len(nearest) {
		on += " and more"
	}
	switch wait.Kind {
	case plan.WaitDependency:
		return "it depends on " + on + ", which must land first"
	case plan.WaitPhase:
		return "an earlier phase is still open: " + on + " must land first"
	case plan.WaitFile:
		return fmt.Sprintf("%s is in flight and declares %s too", on, wait.File)
	default:
		return "it comes after " + on + ", which must land first. To run tasks side by side, declare their dependencies"
	}
}

// WaveSummary is how a wave ended.
type WaveSummary struct {
	Number    int      `json:"number"`
	Succeeded []TaskID `json:"succeeded"`
	// Failed holds the tasks that are blocked or need a person, each with its reason.
	Failed []Task `json:"failed"`
}

// waveSummary returns the summary of the task's wave if nothing in it can move any more.
func (l *ledger) waveSummary(id plan.ID) *WaveSummary {
	if !l.workflow.Waves || l.wave(id) == 0 {
		return nil
	}
	summary := &WaveSummary{Number: l.wave(id), Succeeded: []TaskID{}, Failed: []Task{}}
	for _, task := range l.plan.Tasks {
		if l.wave(task.ID) != summary.Number {
			continue
		}
		switch t := l.describe(task); t.Status {
		case StatusDone:
			summary.Succeeded = append(summary.Succeeded, t.ID)
		case StatusBlocked, StatusNeedsHuman:
			summary.Failed = append(summary.Failed, t)
		default:
			return nil
		}
	}
	return summary
}

package policy

import (
	"fmt"
	"slices"

	"github.com/notch/notch/internal/prose"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/plan/schedule"
	"github.com/notch/notch/state/internal/reply"
	"github.com/notch/notch/state/internal/store"
)

// ReadyTasks returns the tasks that an agent may start now. Where one wave runs at a time, those are the current
// wave's. A manual task is never among them, and holds no wave open.
func ReadyTasks(s *store.Snapshot) []*plan.Task {
	if s.Unplanned() {
		return nil
	}
	waiting := PausedBy(s)
	ready := slices.DeleteFunc(s.Schedule().Ready(), func(task *plan.Task) bool {
		return task.Manual() || len(openContext(s, task)) > 0 || RequireUnpaused(s, waiting, task) != nil
	})
	if !s.Workflow.Waves {
		return ready
	}
	current := currentWave(s, ready)
	return slices.DeleteFunc(ready, func(task *plan.Task) bool { return s.Wave(task.ID) != current })
}

// working returns the required tasks in flight that an agent can move. One that waits for a person does not keep its
// wave open.
func working(s *store.Snapshot) []plan.ID {
	return slices.DeleteFunc(s.UnderWay(), func(id plan.ID) bool {
		task := s.Plan.Task(id)
		return s.Replayed[id].Status == flow.NeedsHuman || task.Blocked || task.Manual() || s.Wave(id) == 0
	})
}

// currentWave returns the wave in flight, or else the first with a ready task.
func currentWave(s *store.Snapshot, ready []*plan.Task) int {
	members := working(s)
	if len(members) == 0 {
		for _, task := range ready {
			members = append(members, task.ID)
		}
	}
	if len(members) == 0 {
		return 0
	}
	return s.Wave(slices.MinFunc(members, func(a, b plan.ID) int { return s.Wave(a) - s.Wave(b) }))
}

// WhyWaiting says why a task cannot start now, or returns "".
func WhyWaiting(s *store.Snapshot, task *plan.Task) string {
	order := s.Schedule()
	if wait, waiting := order.Wait(task); waiting {
		return DescribeWait(wait)
	}
	if open := openContext(s, task); len(open) > 0 {
		return "it builds on " + prose.SomeOf(reply.IDs(open)) + ", which must land again first"
	}
	if !s.Workflow.Waves || s.Wave(task.ID) == 0 || task.Manual() {
		return ""
	}
	ready := slices.DeleteFunc(order.Ready(), (*plan.Task).Manual)
	current := currentWave(s, append(ready, task))
	if current == s.Wave(task.ID) {
		return ""
	}
	open := working(s)
	for _, other := range ready {
		open = append(open, other.ID)
	}
	open = slices.DeleteFunc(open, func(id plan.ID) bool { return s.Wave(id) != current })
	return fmt.Sprintf("it is in wave %d, one wave runs at a time, and wave %d is still open: %s",
		s.Wave(task.ID), current, prose.SomeOf(open))
}

// DescribeWait says in words what a task waits for.
func DescribeWait(wait schedule.Wait) string {
	// The list is bounded and nearest first, so only its first few are named.
	nearest := slices.Clone(wait.On[:min(len(wait.On), 5)])
	slices.SortFunc(nearest, func(a, b *plan.Task) int { return a.Line - b.Line })
	on := prose.SomeOf(reply.IDs(nearest))
	if len(wait.On) > len(nearest) {
		on += " and more"
	}
	switch wait.Kind {
	case schedule.WaitDependency:
		return "it depends on " + on + ", which must land first"
	case schedule.WaitPhase:
		return "an earlier phase is still open: " + on + " must land first"
	case schedule.WaitFile:
		return fmt.Sprintf("%s is in flight and declares %s too", on, wait.File)
	default:
		return "it comes after " + on + ", which must land first. To run tasks side by side, declare their dependencies"
	}
}

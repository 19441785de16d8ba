package task

import (
	"context"
	"slices"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/prose"
	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/plan/schedule"
	"github.com/notch/notch/state/internal/policy"
	"github.com/notch/notch/state/internal/store"
)

// openBoxes marks the task's box as started, opens the hand-ticked boxes that must wait for it, and refuses other
// uncommitted edits that break the plan's rules.
func openBoxes(ctx context.Context, tx *store.Transaction, task *plan.Task, terms terms) error {
	s := tx.Snapshot
	if err := tx.OpenBox(task.ID); err != nil {
		return err
	}
	if terms.landsAtOnce() || terms.here != nil && !s.Marks() {
		return tx.RequireValidButForTicks(ctx)
	}
	ticks, err := tx.HandTicks(ctx)
	if err != nil {
		return err
	}
	opened := ticksInTheWay(s, ticks, task.ID, terms)
	for _, id := range opened {
		if err := tx.Edit(s.Plan.SetMark(id, plan.Pending)); err != nil {
			return err
		}
	}
	if err := tx.RequireValid(ctx); err != nil {
		return err
	}
	if len(opened) > 0 {
		s.Note("These were ticked by hand, and are open again until each has had its turn: %s.", prose.SomeOf(opened))
	}
	return nil
}

// ticksInTheWay returns the hand-ticked tasks that cannot land before the starting task does. Their boxes are opened,
// because refusing the start until they land would be a deadlock.
func ticksInTheWay(s *store.Snapshot, ticks []plan.ID, starting plan.ID, terms terms) []plan.ID {
	candidates := slices.DeleteFunc(slices.Clone(ticks), func(id plan.ID) bool { return s.Plan.Task(id).Manual() })
	if terms.here != nil {
		return candidates
	}
	var stuck []plan.ID
	holdsBack := func(other *plan.Task) bool {
		return other.ID == starting || slices.Contains(stuck, other.ID) || firstToDo(s, other).ID == starting
	}
	// Opening one box can hold back another task, so repeat until a pass finds no more.
	for found := true; found; {
		found = false
		for _, id := range candidates {
			if slices.Contains(stuck, id) {
				continue
			}
			wait, waits := waitOfFinishedWork(s, s.Plan.Task(id), nil, stuck)
			if waits && slices.ContainsFunc(wait.On, holdsBack) {
				stuck = append(stuck, id)
				found = true
			}
		}
	}
	return stuck
}

// firstToDo returns the task, or else one that it waits for and that waits for no other.
func firstToDo(s *store.Snapshot, task *plan.Task) *plan.Task {
	order := s.Schedule()
	for range s.Plan.Tasks {
		wait, waits := order.Wait(task)
		if !waits {
			break
		}
		task = wait.On[0]
	}
	return task
}

// waitOfFinishedWork returns the dependencies that keep a finished task from landing. Tasks in landing count as done,
// and tasks in open do not. Document order and files shared with another task are not dependencies here.
func waitOfFinishedWork(s *store.Snapshot, task *plan.Task, landing, open []plan.ID) (schedule.Wait, bool) {
	done := func(other *plan.Task) bool {
		ticked := other.Mark == plan.Done && !slices.Contains(open, other.ID)
		return ticked || slices.Contains(landing, other.ID) || s.AwaitsApproval(other)
	}
	wait, waits := schedule.Build(s.Plan, schedule.DefaultOrder(s.Workflow.Order), nil, done).Wait(task)
	wait.On = slices.DeleteFunc(wait.On, func(other *plan.Task) bool { return slices.Contains(landing, other.ID) })
	return wait, waits && len(wait.On) > 0 && (wait.Kind != schedule.WaitOrder || task.UnclearNeeds)
}

// requireDependencies refuses the named tasks if one depends on a task that has not landed and is not named. A box
// ticked by hand does not count as landed.
func requireDependencies(ctx context.Context, tx *store.Transaction, named []plan.ID, here *checkoutWork) error {
	s := tx.Snapshot
	ticks, err := tx.HandTicks(ctx)
	if err != nil {
		return err
	}
	for _, id := range named {
		wait, waits := waitOfFinishedWork(s, s.Plan.Task(id), named, ticks)
		if !waits {
			continue
		}
		refusal := fault.Refused(errcode.NotReady, "task %s is not ready: %s", id, policy.DescribeWait(wait))
		first := wait.On[0]
		if !slices.Contains(ticks, first.ID) || first.Manual() {
			return refusal.WithFix("%s", policy.NextCommand(s, firstToDo(s, first)))
		}
		refusal.Message += ". Its box was ticked by hand, which proves nothing"
		if here.landsAtOnce {
			return refusal.WithFix("%s", shell.Join(here.command("done", append([]plan.ID{first.ID}, named...))...))
		}
		return refusal.WithFix("%s", shell.Join(here.command("start", []plan.ID{first.ID})...))
	}
	return nil
}

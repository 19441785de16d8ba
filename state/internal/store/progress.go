package store

import (
	"slices"

	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/plan/schedule"
)

// IsOpen reports whether the plan has work left, a final gate to pass, or tests that were landed failing.
func (s *Snapshot) IsOpen() bool {
	return s.Unplanned() || s.WorkLeft() || s.GateOwed() || !s.TestsOwed().IsZero()
}

// Complete reports whether the plan has tasks and is not open.
func (s *Snapshot) Complete() bool { return len(s.Plan.Tasks) > 0 && !s.IsOpen() }

// WorkLeft reports whether a required task is not done.
func (s *Snapshot) WorkLeft() bool {
	return len(s.Plan.Tasks) > 0 && !s.Plan.Complete() || len(s.InProgress)+len(s.Landing) > 0
}

// Unplanned reports whether a planner has yet to write the tasks.
func (s *Snapshot) Unplanned() bool {
	return s.Workflow.Planner && s.Plan.Unplanned()
}

// GateOwed reports whether the final gate has yet to pass. A plan with no tasks owes none.
func (s *Snapshot) GateOwed() bool {
	return len(s.Workflow.Gate) > 0 && len(s.Plan.Tasks) > 0 && !s.PlanState.Passed()
}

// PredatesNotch reports whether the plan was finished without notch, so that nobody expects its final gate to run.
func (s *Snapshot) PredatesNotch() bool {
	if s.WorkLeft() || s.Unplanned() || s.PlanState.Workflow != "" || s.PlanState.Gated != nil {
		return false
	}
	return len(s.Journalled()) == 0
}

// InHome returns the tasks in progress that change home's files. A task that reviews others only reads them.
func (s *Snapshot) InHome() []plan.ID {
	return slices.DeleteFunc(slices.Clone(s.InProgress), func(id plan.ID) bool {
		return s.Replayed[id].Claim.Branch != "" || s.Replayed[id].Track.ChangesNoCode() || s.inAnotherCheckout(id)
	})
}

// Schedule returns the order in which the tasks may start, given those that are under way.
// A task that awaits approval holds no other back.
func (s *Snapshot) Schedule() *schedule.Schedule {
	passed := func(task *plan.Task) bool { return task.Mark == plan.Done || s.AwaitsApproval(task) }
	return schedule.Build(s.Plan, schedule.DefaultOrder(s.Workflow.Order), s.UnderWay(), passed)
}

// AwaitsApproval reports whether the task is open, and was added after the current approval.
func (s *Snapshot) AwaitsApproval(task *plan.Task) bool {
	return task.Mark != plan.Done && s.PlanState.Awaits(string(task.ID))
}

// Wave returns the task's wave, which never changes while the plan runs. An optional task has none.
func (s *Snapshot) Wave(id plan.ID) int {
	if s.waves == nil {
		s.waves = schedule.WaveNumbers(s.Plan, schedule.DefaultOrder(s.Workflow.Order))
	}
	return s.waves[id]
}

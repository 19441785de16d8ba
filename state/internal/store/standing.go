package store

import (
	"maps"
	"slices"

	"github.com/notch/notch/state/internal/compare"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/plan"
)

// Standing returns the failures that the plan's ticks have on record.
func (s *Snapshot) Standing() compare.Standing { return compare.StandingOf(s.TicksWithFailures()) }

// TicksWithFailures returns the ticks that may have a failure on record.
func (s *Snapshot) TicksWithFailures() []flow.Task {
	ids := slices.Collect(maps.Keys(s.Journalled()))
	return s.Journals.WithFailures(ids, s.Plan.Tasks, func(t *plan.Task) flow.Task {
		state, _ := s.TaskState(t.ID) // a damaged journal is reported when its task is named
		return state
	})
}

// TestsOwed returns the tests that a task landed failing, and that notch has not seen pass since.
func (s *Snapshot) TestsOwed() flow.TestList {
	if s.PlanState.Passed() {
		return flow.TestList{}
	}
	return s.Standing().Owed
}

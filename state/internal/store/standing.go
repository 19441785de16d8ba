package store

import (
	"github.com/notch/notch/state/internal/compare"
	"github.com/notch/notch/state/internal/flow"
)

// Standing returns the failures that the plan's ticks have on record.
func (s *Snapshot) Standing() compare.Standing {
	return compare.StandingOf(s.Journals.WithFailures(s.Plan.Tasks))
}

// TestsOwed returns the tests that a task landed failing, and that notch has not seen pass since.
func (s *Snapshot) TestsOwed() flow.TestList {
	if s.PlanState.Passed() {
		return flow.TestList{}
	}
	return s.Standing().Owed
}

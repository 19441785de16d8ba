package store

import (
	"github.com/notch/notch/state/internal/compare"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/flow/evidence"
	"github.com/notch/notch/state/internal/journal"
	"github.com/notch/notch/state/internal/plan"
)

// Standing returns the inherited and owed failures that the plan's finished tasks have recorded.
func (s *Snapshot) Standing() compare.Standing { return compare.StandingOf(s.TicksWithFailures()) }

// TicksWithFailures returns the finished tasks that may have recorded an inherited or owed failure.
func (s *Snapshot) TicksWithFailures() []flow.Task {
	if s.failing == nil {
		folder := s.ListJournals()
		s.failing = append([]plan.ID{}, folder.NewReader().WithFailures(folder.IDs)...)
	}
	// A transaction may have added to a journal since.
	ids := append(s.Journals.WithFailures(s.Recorded), s.failing...)
	return journal.TicksAmong(ids, s.Plan, func(t *plan.Task) flow.Task {
		state, _ := s.Peek(t.ID) // a damaged journal is reported when its task is named
		return state
	})
}

// TestsOwed returns the tests that a task landed failing, and that notch has not seen pass since.
func (s *Snapshot) TestsOwed() evidence.TestList {
	if s.PlanState.Passed() {
		return evidence.TestList{}
	}
	return s.Standing().Owed
}

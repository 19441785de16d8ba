package store

import (
	"maps"
	"path"
	"slices"

	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/flow/workflow"
	"github.com/notch/notch/state/internal/invariant"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/record"
)

// RoundPath returns the page that best shows a round: for a phase's panel, the merged report.
func (s *Snapshot) RoundPath(task *plan.Task, state flow.Task, round flow.Round) string {
	if state.Track.Covers(workflow.ItsPhase) && len(round.Rubric.Experts) > 0 {
		return path.Join(s.ReviewDir(), "phase-"+PhaseName(task)+"-review.md")
	}
	return path.Join(s.ReviewDir(), record.RoundName(state.RecordedAs(), round))
}

// ReviewPages returns each page of a task's reviews by its path, as the journal has them.
func (s *Snapshot) ReviewPages(id plan.ID) map[string][]byte {
	task := s.Plan.Task(id)
	state := s.Replayed[id]
	pages := map[string][]byte{}
	for _, round := range state.Rounds {
		own := path.Join(s.ReviewDir(), record.RoundName(state.RecordedAs(), round))
		pages[own] = record.Round(state.RecordedAs(), round)
		if summary := s.RoundPath(task, state, round); summary != own {
			pages[summary] = record.PhaseReview(PhaseName(task), state.RecordedAs(), round)
		}
	}
	return pages
}

// WriteRounds writes from the journal each page of review that is not there: a new one, or one that was lost.
func (tx *Transaction) WriteRounds(id plan.ID) error {
	pages := tx.Snapshot.ReviewPages(id)
	for _, name := range slices.Sorted(maps.Keys(pages)) {
		if !invariant.IsSummary(tx.Snapshot.Location, name) {
			tx.Create(name, pages[name])
		} else if err := tx.Rewrite(name, pages[name]); err != nil {
			return err
		}
	}
	return nil
}

// GatePath returns the page that shows the final gate's result.
func (s *Snapshot) GatePath() string { return path.Join(s.ReviewDir(), record.GateName) }

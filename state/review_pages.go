package state

import (
	"maps"
	"path"
	"slices"

	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/invariant"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/record"
)

// roundPath returns the page that best shows a round: for a phase's panel, the merged report.
func (l *ledger) roundPath(task *plan.Task, state flow.Task, round flow.Round) string {
	if state.Track.ReviewsPhase() && len(round.Rubric.Experts) > 0 {
		return path.Join(l.ReviewDir(), "phase-"+phaseName(task)+"-review.md")
	}
	return path.Join(l.ReviewDir(), record.RoundName(state.ID, round))
}

// reviewPages returns each page of a task's reviews by its path, as the journal has them.
func (l *ledger) reviewPages(id plan.ID) map[string][]byte {
	task, state := l.plan.Task(id), l.replayed[id]
	pages := map[string][]byte{}
	for _, round := range state.Rounds {
		own := path.Join(l.ReviewDir(), record.RoundName(state.ID, round))
		pages[own] = record.Round(state.ID, round)
		if summary := l.roundPath(task, state, round); summary != own {
			pages[summary] = record.PhaseReview(phaseName(task), state.ID, round)
		}
	}
	return pages
}

// writeRounds writes from the journal each page of review that is not there: a new one, or one that was lost.
func (tx *transaction) writeRounds(id plan.ID) error {
	pages := tx.reviewPages(id)
	for _, name := range slices.Sorted(maps.Keys(pages)) {
		if !invariant.IsSummary(tx.Location, name) {
			tx.create(name, pages[name])
		} else if err := tx.rewrite(name, pages[name]); err != nil {
			return err
		}
	}
	return nil
}

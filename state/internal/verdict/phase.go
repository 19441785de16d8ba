package verdict

import (
	"context"
	"fmt"
	"slices"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/policy"
	"github.com/notch/notch/state/internal/store"
)

// PhaseReviews returns the review of the task's phase and the open reviews of later ones: those that reopening it may outdate.
func PhaseReviews(s *store.Snapshot, task *plan.Task) []*plan.Task {
	if !slices.ContainsFunc(s.Workflow.Tracks, flow.Track.ReviewsPhase) {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(s.Plan.Tasks), func(other *plan.Task) bool {
		inReach := other.Phase == task.Phase || other.Line > task.Line && other.Mark != plan.Done
		return other.ID == task.ID || !inReach || other.IsParent() || !s.Track(other).ReviewsPhase()
	})
}

// objection returns the review in flight that needs a person before the task may be reopened, and why.
func objection(tx *store.Transaction, task *plan.Task) (plan.ID, string, error) {
	s := tx.Snapshot
	for _, review := range PhaseReviews(s, task) {
		state, err := s.TaskState(review.ID)
		switch {
		case err != nil:
			return "", "", err
		case state.Status == flow.NeedsHuman:
			return "", "", state.RequireActive()
		case state.Stage == "" || state.Last.Kind == flow.Resolved:
		case !state.InFlight() && (review.Phase != task.Phase || !state.MayRestart()):
			return "", "", fault.NeedsHuman(errcode.NeedsHuman, "reopening task %s needs a person's answer to the phase review, task %s, which has stepped aside. Take that up first", task.ID, review.ID).
				WithFix("%s", policy.NextCommand(s, review))
		case review.Phase != task.Phase:
			return review.ID, fmt.Sprintf("the fault is said to lie in task %s, of an earlier phase", task.ID), nil
		case !state.MayRestart():
			return review.ID, fmt.Sprintf("its phase has been sent back %d times, and now task %s would be", state.Counters[state.Track.Restarts], task.ID), nil
		}
	}
	return "", "", nil
}

// Object puts the objection, if there is one, to a person. It returns the review that made it.
func Object(ctx context.Context, tx *store.Transaction, task *plan.Task, reason string) (plan.ID, error) {
	review, why, err := objection(tx, task)
	if err != nil || review == "" {
		return "", err
	}
	if err := tx.Record(review, flow.Event{Kind: flow.Escalated, Reason: why + " (" + reason + ")"}); err != nil {
		return "", err
	}
	return review, tx.CommitAs(ctx, "escalate %s %s", tx.Snapshot.Name, review)
}

// RestartReviews opens the boxes of the reviews that the reopened task has outdated, and returns them.
func RestartReviews(tx *store.Transaction, task *plan.Task) ([]plan.ID, error) {
	var restarted []plan.ID
	for _, review := range PhaseReviews(tx.Snapshot, task) {
		state, err := tx.Snapshot.TaskState(review.ID)
		if err != nil {
			return nil, err
		}
		if state.Stage == "" && state.Status != flow.Done && review.Mark != plan.Done && review.Mark != plan.InProgress {
			continue
		}
		if err := restart(tx, review, "task "+string(task.ID)+" was reopened"); err != nil {
			return nil, err
		}
		restarted = append(restarted, review.ID)
	}
	return restarted, nil
}

func restart(tx *store.Transaction, review *plan.Task, reason string) error {
	if tx.Snapshot.Replayed[review.ID].Last.Kind != flow.Restarted {
		if err := tx.Record(review.ID, flow.Event{Kind: flow.Restarted, Reason: reason}); err != nil {
			return err
		}
	}
	tx.Snapshot.Note("The phase review, task %s, starts over once this has landed.", review.ID)
	return tx.ClearBox(review)
}

// OutdateReviews restarts the finished review of a phase that has since gained a required task.
func OutdateReviews(tx *store.Transaction, task *plan.Task) error {
	s := tx.Snapshot
	if task.Optional || s.Track(task).ReviewsPhase() {
		return nil
	}
	for _, review := range PhaseReviews(s, task) {
		state, err := s.TaskState(review.ID)
		if err == nil && state.Status == flow.Done && review.Phase == task.Phase {
			err = restart(tx, review, "task "+string(task.ID)+" was added to its phase")
		}
		if err != nil {
			return err
		}
	}
	return nil
}

package task

import (
	"context"
	"slices"

	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/reply"
	"github.com/notch/notch/state/internal/repo"
	"github.com/notch/notch/state/internal/store"
	"github.com/notch/notch/state/internal/store/lookup"
	"github.com/notch/notch/state/internal/transition"
	"github.com/notch/notch/state/internal/verdict"
)

// Release gives up a claim, so that anyone may start the task. Its work, history and counters stay.
func Release(ctx context.Context, r *repo.Repo, request transition.ReasonRequest) (*reply.Transition, error) {
	release := func(tx *store.Transaction, task *plan.Task, state flow.Task) error {
		if !state.InFlight() && slices.Contains(tx.Snapshot.ClaimedElsewhere, task.ID) {
			return tx.Snapshot.RefuseClaimedElsewhere(task.ID)
		}
		onlyMarked := task.Mark == plan.InProgress && state.Status != flow.Done
		if state.InFlight() || !onlyMarked && state.Last.Kind != flow.Released {
			if err := verdict.Leave(ctx, tx, state, flow.Released, request.Reason); err != nil {
				return err
			}
		}
		if task.Mark != plan.InProgress {
			return nil
		}
		return tx.ClearBox(task)
	}
	return lookup.OnPlan(r, func(s *store.Snapshot) (*reply.Transition, error) {
		if s.Shared() {
			return handOver(ctx, s, request, release)
		}
		return transition.StepAside(ctx, s, "release", request, release)
	})
}

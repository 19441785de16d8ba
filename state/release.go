package state

import (
	"context"

	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/plan"
)

// Release gives up a claim, so that anyone may start the task. Its work, history and counters stay.
func (r *Repo) Release(ctx context.Context, request ReasonRequest) (*Transition, error) {
	release := func(tx *transaction, task *plan.Task, state flow.Task) error {
		unheld := task.Mark == plan.InProgress && state.Status != flow.Done
		if state.InFlight() || !unheld && state.Last.Kind != flow.Released {
			if err := tx.leave(state, flow.Released, request.Reason); err != nil {
				return err
			}
		}
		if task.Mark != plan.InProgress {
			return nil
		}
		return tx.open(task)
	}
	return onPlan(r, func(l *ledger) (*Transition, error) {
		if l.shared() {
			return l.handOver(ctx, request, release)
		}
		return l.stepAside(ctx, "release", request, release)
	})
}

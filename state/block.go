package state

import (
	"context"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/plan"
)

// Block sets a task aside until Unblock. Its work, history and counters stay.
func (r *Repo) Block(ctx context.Context, request ReasonRequest) (*Transition, error) {
	return r.stepAside(ctx, "block", request, func(tx *transaction, task *plan.Task, state flow.Task) error {
		return tx.block(task, state, request.Reason)
	})
}

func (tx *transaction) block(task *plan.Task, state flow.Task, reason string) error {
	switch {
	case task.Mark == plan.Done:
		return fault.New(fault.Refused, "already_done", "task %s is done", task.ID).WithFix("notch reopen %s --reason REASON", task.ID)
	case task.IsParent() && !state.InFlight():
		return tx.isParent(task)
	}
	// A journal that says done under an open box has nothing to add: the plan's comment is the block.
	if state.Status != flow.Done && (state.Status != flow.IsBlocked || state.Reason != reason) {
		if err := tx.leave(state, flow.Blocked, reason); err != nil {
			return err
		}
	}
	return tx.edit(tx.plan.Block(task.ID, reason))
}

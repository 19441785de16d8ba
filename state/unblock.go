package state

import (
	"context"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/plan"
)

// Unblock lets a blocked task be started again, whether Block or a person's edit blocked it.
func (r *Repo) Unblock(ctx context.Context, request ReasonRequest) (*Transition, error) {
	return r.moveOne(ctx, "unblock", request, func(tx *transaction, task *plan.Task, state flow.Task) error {
		repeated := state.Last.Kind == flow.Unblocked && (state.Last.Reason == request.Reason || !task.Blocked)
		if cause := tx.heldBy(task); cause != nil && tx.failedStill(cause) {
			return fault.New(fault.Refused, "blocked", "task %s is blocked until its dependency %s is answered for", task.ID, cause.ID).WithFix("%s", tx.command(cause))
		}
		if aborted := tx.course.Aborted; aborted != nil && aborted.Task == state.ID {
			if err := tx.recordPlan(flow.Event{Kind: flow.Resumed, Task: state.ID, Reason: request.Reason}); err != nil {
				return err
			}
		}
		if !task.Blocked && state.Status != flow.IsBlocked && !repeated {
			return fault.New(fault.Refused, "not_blocked", "task %s is not blocked", task.ID).WithFix("%s", tx.command(task))
		}
		if !repeated {
			if err := tx.record(task.ID, flow.Event{Kind: flow.Unblocked, Reason: request.Reason}); err != nil {
				return err
			}
		}
		return tx.edit(tx.plan.Unblock(task.ID))
	})
}

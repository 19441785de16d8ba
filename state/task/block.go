package task

import (
	"context"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/policy"
	"github.com/notch/notch/state/internal/reply"
	"github.com/notch/notch/state/internal/repo"
	"github.com/notch/notch/state/internal/store"
	"github.com/notch/notch/state/internal/transition"
	"github.com/notch/notch/state/internal/verdict"
)

// Block sets a task aside until Unblock. Its work, history and counters stay.
func Block(ctx context.Context, r *repo.Repo, request transition.ReasonRequest) (*reply.Transition, error) {
	decide := func(tx *store.Transaction, task *plan.Task, state flow.Task) error {
		return verdict.Block(ctx, tx, task, state, request.Reason)
	}
	return transition.StepAsideOne(ctx, r, "block", request, decide)
}

// Unblock lets a blocked task be started again, whether Block or a person's edit blocked it.
func Unblock(ctx context.Context, r *repo.Repo, request transition.ReasonRequest) (*reply.Transition, error) {
	decide := func(tx *store.Transaction, task *plan.Task, state flow.Task) error {
		repeated := state.Last.Kind == flow.Unblocked && (state.Last.Reason == request.Reason || !task.Blocked)
		if cause := tx.Snapshot.BlockedBy(task); cause != nil && tx.Snapshot.StillFailed(cause) {
			return fault.Refused(errcode.Blocked, "task %s is blocked until its dependency %s is answered for",
				task.ID, cause.ID).
				WithFix("%s", policy.NextCommand(tx.Snapshot, cause))
		}
		if aborted := tx.Snapshot.PlanState.Aborted; aborted != nil && aborted.Task == state.ID {
			resumed := flow.Event{Kind: flow.Resumed, Task: state.ID, Reason: request.Reason}
			if err := tx.RecordPlan(resumed); err != nil {
				return err
			}
		}
		if !task.Blocked && state.Status != flow.IsBlocked && !repeated {
			return fault.Refused(errcode.NotBlocked, "task %s is not blocked", task.ID).
				WithFix("%s", policy.NextCommand(tx.Snapshot, task))
		}
		if !repeated {
			if err := tx.Record(task.ID, flow.Event{Kind: flow.Unblocked, Reason: request.Reason}); err != nil {
				return err
			}
		}
		return tx.Edit(tx.Snapshot.Plan.Unblock(task.ID))
	}
	return transition.MoveOne(ctx, r, "unblock", request, decide)
}

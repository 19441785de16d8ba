package task

import (
	"context"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/describe"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/flow/workflow"
	"github.com/notch/notch/state/internal/followup"
	"github.com/notch/notch/state/internal/local"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/policy"
	"github.com/notch/notch/state/internal/reply"
	"github.com/notch/notch/state/internal/repo"
	"github.com/notch/notch/state/internal/store"
	"github.com/notch/notch/state/internal/store/lookup"
	"github.com/notch/notch/state/internal/transition"
	"github.com/notch/notch/state/internal/verdict"
	"github.com/notch/notch/state/internal/worktree"
)

// ReopenRequest sends a task back to be worked on again.
type ReopenRequest struct {
	Task   reply.TaskID
	Stage  reply.Stage
	Reason string
	// Revert also takes the task's code out, and leaves it to be started afresh.
	Revert bool
	// KeepDirty is as for Start.
	KeepDirty bool
}

// Reopen opens a task's box again and voids its evidence; its code, logs
// and counters stay, and so do its dependants. A task that was done gets a
// worktree and no holder: Start claims it and runs setup.
func Reopen(ctx context.Context, r *repo.Repo, request ReopenRequest) (*reply.Transition, error) {
	return lookup.OnPlan(r, func(s *store.Snapshot) (*reply.Transition, error) {
		if err := transition.RequireReason("reopen", request.Task, request.Reason); err != nil {
			return nil, err
		}
		if request.Revert {
			return revert(ctx, s, request)
		}
		var held startLock
		defer held.release()
		var id, stuckReview plan.ID
		var restarted []plan.ID
		s, err := transition.Run(ctx, s, func(tx *store.Transaction) error {
			task, state, err := tx.Task(ctx, request.Task, request.Stage)
			if err != nil {
				return err
			}
			id = task.ID
			if !state.InFlight() && (task.Mark == plan.Done || state.Status == flow.Done) {
				cause := followup.Cause{Change: workflow.Reopening, Task: id, Reason: request.Reason}
				steps, err := verdict.Follow(ctx, tx, cause)
				if err != nil {
					return err
				}
				if escalated := steps.Tasks(followup.Escalate); len(escalated) > 0 {
					stuckReview = escalated[0]
					return nil
				}
				restarted = steps.Tasks(followup.Restart)
			}
			return reopen(ctx, tx, tx.Snapshot.Plan.Task(id), state, request, &held)
		})
		if err != nil {
			return nil, held.undoAfter(err)
		}
		if stuckReview != "" {
			return nil, refuseForStuckReview(s, id, stuckReview)
		}
		err = afterReopen(ctx, s, restarted, held.task)
		return describe.Transition(s, id), err
	})
}

// refuseForStuckReview is the reply when a review of the task has started over as often as it may.
func refuseForStuckReview(s *store.Snapshot, id, stuckReview plan.ID) error {
	s.Note("Task %s is not reopened. After a person's resume, run the same command again.", id)
	task := describe.Task(s, s.Plan.Task(stuckReview))
	return reply.Detailed(s.Replayed[stuckReview].RequireActive(), reply.ErrorDetails{Task: &task})
}

// afterReopen removes the worktrees of the reviews that start over, and prepares the reopened task's, if it needs one.
func afterReopen(ctx context.Context, s *store.Snapshot, restarted []plan.ID, reopened plan.ID) error {
	for _, id := range restarted {
		if err := worktree.Remove(ctx, s, s.Replayed[id]); err != nil {
			return err
		}
	}
	if reopened == "" {
		return nil
	}
	if err := worktree.Prepare(ctx, s, reopened); err != nil {
		return err
	}
	return s.Local.SetReadiness(reopened, local.SetupOwed)
}

func reopen(
	ctx context.Context, tx *store.Transaction, task *plan.Task, state flow.Task,
	request ReopenRequest, held *startLock,
) error {
	s := tx.Snapshot
	if task.Manual() && !task.IsParent() && !task.Blocked {
		return reopenManual(ctx, tx, task, state, request.Reason)
	}
	if err := policy.RequireWorkable(s, task); err != nil {
		return err
	}
	e := flow.Event{Kind: flow.Reopened, Reason: request.Reason}
	ticked, err := tx.Ticked(ctx, task)
	switch {
	case err != nil:
		return err
	case state.InFlight() && state.Last.Kind == flow.Reopened && state.Holder == "":
		if err := held.require(s, state); err != nil {
			return err
		}
		if err := held.saveLocalState(tx, state.Claim); err != nil {
			return err
		}
	case state.InFlight():
		e.Claim = &state.Claim
		if err := tx.Record(task.ID, e); err != nil {
			return err
		}
	case ticked, state.Status == flow.Done, wasKilledReopening(s, task):
		e.Afresh = gateHasFailed(s)
		return claim(ctx, tx, task, []flow.Event{e}, terms{keepDirty: request.KeepDirty}, held)
	default:
		return fault.Refused(errcode.NotDone, "task %s is not done, so there is nothing to reopen", task.ID).
			WithFix("notch start %s", task.ID)
	}
	return tx.CommitEvents(ctx, "reopen", task)
}

// gateHasFailed reports whether the final gate, or a phase's, has found a fault that the tasks' own tests missed.
// A task that is reopened for it goes through all its stages again, and so begins with a test.
func gateHasFailed(s *store.Snapshot) bool {
	for _, state := range s.Replayed {
		if state.StepsFailed && state.Status != flow.Done {
			return true
		}
	}
	return s.PlanState.GateFailed
}

// reopenManual takes a sign-off back. The task waits for a person again, so it gets no claim and no worktree.
func reopenManual(ctx context.Context, tx *store.Transaction, task *plan.Task, state flow.Task, reason string) error {
	switch {
	case state.InFlight():
		return policy.RefuseManual(tx.Snapshot, task)
	case task.Mark == plan.Done || state.Status == flow.Done:
		if err := tx.Record(task.ID, flow.Event{Kind: flow.Restarted, Reason: reason}); err != nil {
			return err
		}
	case state.Last.Kind != flow.Restarted:
		return fault.Refused(errcode.NotDone, "task %s is not done, so there is nothing to reopen", task.ID).
			WithFix("notch next")
	}
	if err := tx.ClearBox(task); err != nil {
		return err
	}
	return tx.CommitEvents(ctx, "reopen", task)
}

// wasKilledReopening reports whether a command has opened the task's box, and was killed before its event.
func wasKilledReopening(s *store.Snapshot, task *plan.Task) bool {
	return (task.Mark == plan.InProgress || !s.Marks()) && s.Local.Tasks[task.ID].Readiness == local.Starting
}

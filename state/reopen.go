package state

import (
	"context"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/plan"
)

// ReopenRequest sends a task back to be worked on again.
type ReopenRequest struct {
	Task   TaskID
	Stage  Stage
	Reason string
	// KeepDirty is as for Start.
	KeepDirty bool
}

// Reopen turns a task's box back to [-] and voids its evidence; its code, logs
// and counters stay, and so do its dependants. A task that was done gets a
// worktree and no holder: Start claims it and runs setup.
func (r *Repo) Reopen(ctx context.Context, request ReopenRequest) (*Transition, error) {
	return onPlan(r, func(l *ledger) (*Transition, error) {
		if err := requireReason("reopen", request.Task, request.Reason); err != nil {
			return nil, err
		}
		var held starter
		defer held.release()
		var id, objector plan.ID
		var restarted []plan.ID
		l, err := l.transact(ctx, func(tx *transaction) error {
			task, state, err := tx.task(request.Task, request.Stage)
			if err != nil {
				return err
			}
			if id = task.ID; !state.InFlight() && (task.Mark == plan.Done || state.Status == flow.Done) {
				if objector, err = tx.object(task, request.Reason); err != nil || objector != "" {
					return err
				}
				if restarted, err = tx.restartReviews(task); err != nil {
					return err
				}
			}
			return tx.reopen(tx.plan.Task(id), state, request, &held)
		})
		if err != nil {
			return nil, held.failed(err)
		}
		if objector != "" {
			l.note("Task %s is not reopened. After a person's resume, run the same command again.", id)
			task := l.describe(l.plan.Task(objector))
			return nil, detailed(l.replayed[objector].RequireActive(), ErrorDetails{Task: &task})
		}
		err = l.afterReopen(ctx, restarted, held.task)
		return l.transition(id), err
	})
}

// afterReopen clears the places of the reviews that start over, and makes that of the task, if it needs one.
func (l *ledger) afterReopen(ctx context.Context, restarted []plan.ID, reopened plan.ID) error {
	for _, id := range restarted {
		if err := l.clearSite(ctx, l.replayed[id]); err != nil {
			return err
		}
	}
	if reopened == "" {
		return nil
	}
	if err := l.makeSite(ctx, reopened); err != nil {
		return err
	}
	return l.setReadiness(reopened, setupOwed)
}

func (tx *transaction) reopen(task *plan.Task, state flow.Task, request ReopenRequest, held *starter) error {
	if err := tx.requireWorkable(task); err != nil {
		return err
	}
	e := flow.Event{Kind: flow.Reopened, Reason: request.Reason}
	ticked, err := tx.ticked(task)
	switch {
	case err != nil:
		return err
	case state.InFlight() && state.Last.Kind == flow.Reopened && state.Holder == "":
		if err := held.require(tx.ledger, state); err != nil {
			return err
		}
		if err := held.begin(tx, state.Claim); err != nil {
			return err
		}
	case state.InFlight():
		e.Claim = &state.Claim
		if err := tx.record(task.ID, e); err != nil {
			return err
		}
	case ticked || state.Status == flow.Done || task.Mark == plan.InProgress && tx.sites[task.ID].Readiness == starting:
		return tx.claim(task, []flow.Event{e}, terms{keepDirty: request.KeepDirty}, held)
	default:
		return fault.New(fault.Refused, "not_done", "task %s is not done, so there is nothing to reopen", task.ID).WithFix("notch start %s", task.ID)
	}
	return tx.commitEvents("reopen", task)
}

package state

import (
	"context"
	"slices"
	"strings"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/plan"
)

// ReasonRequest moves a task aside or back, for a reason that goes on record.
type ReasonRequest struct {
	Task   TaskID
	Stage  Stage
	Reason string
}

// decision says what a command does to one task.
type decision func(*transaction, *plan.Task, flow.Task) error

func requireReason(command string, id TaskID, reason string) error {
	if strings.TrimSpace(reason) != "" {
		return nil
	}
	if id == "" {
		id = "TASK"
	}
	return fault.New(fault.BadInput, "usage", "%s needs a reason, which goes on record", command).
		WithFix("notch %s %s --reason REASON", command, shell.Quote(string(id)))
}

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

func (tx *transaction) leave(state flow.Task, kind flow.Kind, reason string) error {
	return tx.leaveWith(state, flow.Event{Kind: kind, Reason: reason})
}

// leaveWith records that the task steps aside. Work in home has no branch to tell it by, so its tree goes on record.
func (tx *transaction) leaveWith(state flow.Task, e flow.Event) (err error) {
	if state.InFlight() && state.Claim.Branch == "" && !state.Track.Judges {
		if e.Code, err = tx.homeCode(state); err != nil {
			return err
		}
		dirty, err := tx.uncommittedCode(tx.head)
		if err != nil {
			return err
		}
		if dirty = slices.DeleteFunc(dirty, func(name string) bool { return slices.Contains(state.Claim.Kept, name) }); len(dirty) > 0 {
			tx.note("Its uncommitted work is kept in %s: %s.", tx.repo.home.Root, someOf(dirty))
		}
		place := tx.sites[plan.ID(state.ID)]
		place.Own = dirty
		if err := tx.saveSite(plan.ID(state.ID), place); err != nil {
			return err
		}
	}
	return tx.record(plan.ID(state.ID), e)
}

// stepAside runs a decision that takes a task out of flight, commits it, and clears what holds no work.
func (r *Repo) stepAside(ctx context.Context, verb string, request ReasonRequest, decide decision) (*Transition, error) {
	return onPlan(r, func(l *ledger) (*Transition, error) { return l.stepAside(ctx, verb, request, decide) })
}

func (l *ledger) stepAside(ctx context.Context, verb string, request ReasonRequest, decide decision) (*Transition, error) {
	l, id, err := l.move(ctx, verb, request, decide)
	if err != nil {
		return nil, err
	}
	if state := l.replayed[id]; state.Workflow != nil {
		if err := l.clearSite(ctx, state); err != nil {
			return nil, err
		}
	}
	return l.onwards(id), nil
}

// move runs a decision about one task and commits it.
func (l *ledger) move(ctx context.Context, verb string, request ReasonRequest, decide decision) (*ledger, plan.ID, error) {
	if err := requireReason(verb, request.Task, request.Reason); err != nil {
		return nil, "", err
	}
	var id plan.ID
	l, err := l.transact(ctx, func(tx *transaction) error {
		task, state, err := tx.task(request.Task, request.Stage)
		if err != nil {
			return err
		}
		id = task.ID
		if err := decide(tx, task, state); err != nil {
			return err
		}
		return tx.commitEvents(verb, task)
	})
	return l, id, err
}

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

// moveOne is move for a command that has nothing to do afterwards.
func (r *Repo) moveOne(ctx context.Context, verb string, request ReasonRequest, decide decision) (*Transition, error) {
	return onPlan(r, func(l *ledger) (*Transition, error) {
		l, id, err := l.move(ctx, verb, request, decide)
		if err != nil {
			return nil, err
		}
		return l.afterVerdict(id), nil
	})
}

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

package verdict

import (
	"context"
	"slices"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/prose"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/policy"
	"github.com/notch/notch/state/internal/store"
	"github.com/notch/notch/state/internal/worktree"
)

// Leave records that the task steps aside, with an event of that kind.
func Leave(ctx context.Context, tx *store.Transaction, state flow.Task, kind flow.Kind, reason string) error {
	return leaveWith(ctx, tx, state, flow.Event{Kind: kind, Reason: reason})
}

// leaveWith records the event. A task in home has no branch that identifies its work, so its tree is recorded too.
func leaveWith(ctx context.Context, tx *store.Transaction, state flow.Task, e flow.Event) error {
	id := plan.ID(state.ID)
	if !state.InFlight() || state.Claim.Branch != "" || state.Track.ChangesNoCode() {
		return tx.Record(id, e)
	}
	s := tx.Snapshot
	code, err := worktree.HomeCode(ctx, tx, state)
	if err != nil {
		return err
	}
	dirty, err := worktree.UncommittedCode(ctx, s, tx.Head)
	if err != nil {
		return err
	}
	dirty = slices.DeleteFunc(dirty, func(name string) bool { return slices.Contains(state.Claim.Kept, name) })
	if len(dirty) > 0 {
		s.Note("Its uncommitted work is kept in %s: %s.", s.Repo.Home.Root, prose.SomeOf(dirty))
	}
	here := s.Local.Tasks[id]
	here.Own = dirty
	if err := s.Local.Save(id, here); err != nil {
		return err
	}
	e.Code = code
	return tx.Record(id, e)
}

// Block takes the task out of flight, and writes the reason into the plan.
func Block(ctx context.Context, tx *store.Transaction, task *plan.Task, state flow.Task, reason string) error {
	switch {
	case task.Mark == plan.Done:
		return fault.Refused(errcode.AlreadyDone, "task %s is done", task.ID).
			WithFix("notch reopen %s --reason REASON", task.ID)
	case task.IsParent() && !state.InFlight():
		return policy.RefuseParent(tx.Snapshot, task)
	}
	// A journal that says done under an open box has nothing to add: the plan's comment is the block.
	if state.Status != flow.Done && (state.Status != flow.IsBlocked || state.Reason != reason) {
		if err := Leave(ctx, tx, state, flow.Blocked, reason); err != nil {
			return err
		}
	}
	return tx.Edit(tx.Snapshot.Plan.Block(task.ID, reason))
}

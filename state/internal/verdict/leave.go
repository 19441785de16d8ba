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

func Leave(ctx context.Context, tx *store.Transaction, state flow.Task, kind flow.Kind, reason string) error {
	return leaveWith(ctx, tx, state, flow.Event{Kind: kind, Reason: reason})
}

// leaveWith records that the task steps aside. Work in home has no branch to tell it by, so its tree goes on record.
func leaveWith(ctx context.Context, tx *store.Transaction, state flow.Task, e flow.Event) (err error) {
	s := tx.Snapshot
	if state.InFlight() && state.Claim.Branch == "" && !state.Track.Judges {
		if e.Code, err = worktree.HomeCode(ctx, tx, state); err != nil {
			return err
		}
		dirty, err := worktree.UncommittedCode(ctx, s, tx.Head)
		if err != nil {
			return err
		}
		if dirty = slices.DeleteFunc(dirty, func(name string) bool { return slices.Contains(state.Claim.Kept, name) }); len(dirty) > 0 {
			s.Note("Its uncommitted work is kept in %s: %s.", s.Repo.Home.Root, prose.SomeOf(dirty))
		}
		place := s.Local.Tasks[plan.ID(state.ID)]
		place.Own = dirty
		if err := s.Local.Save(plan.ID(state.ID), place); err != nil {
			return err
		}
	}
	return tx.Record(plan.ID(state.ID), e)
}

func Block(ctx context.Context, tx *store.Transaction, task *plan.Task, state flow.Task, reason string) error {
	switch {
	case task.Mark == plan.Done:
		return fault.Refused(errcode.AlreadyDone, "task %s is done", task.ID).WithFix("notch reopen %s --reason REASON", task.ID)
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

package task

import (
	"context"
	"slices"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/prose"
	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/policy"
	"github.com/notch/notch/state/internal/store"
	"github.com/notch/notch/state/internal/transition"
	"github.com/notch/notch/state/internal/worktree"
)

// occupyHome prepares a claim for work in home, where every later change will count as the task's. It records in the
// claim which uncommitted files are excluded, and the base of any earlier work that is resumed.
func occupyHome(ctx context.Context, tx *store.Transaction, task *plan.Task, terms terms, claim *flow.Claim) error {
	s := tx.Snapshot
	judges := s.Track(task).ChangesNoCode()
	if judges && len(s.InHome()) > 0 {
		claim.Kept = s.Replayed[s.InHome()[0]].Claim.Kept
		return nil
	}
	for _, location := range s.Governed {
		if location == s.Location {
			continue
		}
		// A plan that cannot be read is no reason to stop this one.
		other, err := store.Load(s.Repo, store.Choice{Location: location, PlanFlag: location.File})
		if err == nil && len(other.InHome()) > 0 {
			return policy.RefuseHomeOccupied(other)
		}
	}
	if terms.here != nil && !judges {
		terms.here.applyTo(claim, s.Replayed[task.ID])
	}
	if state := s.Replayed[task.ID]; state.SetAside != nil && claim.Base == "" {
		now, err := worktree.HomeCode(ctx, tx, state)
		if err != nil || now.Tree == state.SetAside.Tree {
			claim.Kept, claim.Base = state.Claim.Kept, state.Claim.Base
			return err
		}
	}
	return settleUncommitted(ctx, tx, task, terms, claim)
}

// settleUncommitted refuses home's uncommitted files, unless the caller has said whose they are.
func settleUncommitted(
	ctx context.Context, tx *store.Transaction, task *plan.Task, terms terms, claim *flow.Claim,
) error {
	s := tx.Snapshot
	dirty, err := worktree.UncommittedCode(ctx, s, tx.Head)
	if err != nil {
		return err
	}
	inputs, err := transition.InputsToCommit(ctx, tx)
	if err != nil {
		return err
	}
	dirty = slices.DeleteFunc(dirty, func(name string) bool {
		return slices.Contains(inputs, name) || slices.Contains(s.Local.Tasks[task.ID].Own, name)
	})
	if len(dirty) == 0 {
		return nil
	}
	for _, name := range s.RuleFiles() {
		if slices.Contains(dirty, name) {
			return fault.Refused(errcode.DirtyTree, "%s has uncommitted changes, "+
				"which would count as task %s changing its own checks", name, task.ID).
				WithFix("git -C %s commit -m 'Change the checks' -- %s",
					shell.Quote(s.Repo.Home.Root), shell.Pathspecs(name))
		}
	}
	if claim.Here && !terms.keepDirty {
		claim.Kept = slices.DeleteFunc(dirty, func(name string) bool { return name != terms.rubricFile })
		return nil
	}
	if !terms.keepDirty && !slices.Equal(dirty, []string{terms.rubricFile}) {
		return refuseDirty(task, dirty, s.Track(task).ChangesNoCode())
	}
	s.Note("Left out of the task: %s.", prose.SomeOf(dirty))
	claim.Kept = dirty
	return nil
}

// refuseDirty refuses a start in home beside uncommitted files. Its Fix is not --here, since an agent would then commit
// the user's edits unasked.
func refuseDirty(task *plan.Task, dirty []string, judges bool) error {
	refusal := fault.Refused(errcode.DirtyTree,
		"without worktrees every change until `done` is the task's, and these are uncommitted: %s. "+
			"Commit them, move them aside, or leave them out of the task with --keep-dirty", prose.SomeOf(dirty))
	if !judges {
		refusal.Message += ". If they are its work, start it with --here"
	}
	return refusal.WithFix("notch start %s --keep-dirty", task.ID)
}

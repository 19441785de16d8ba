package state

import (
	"context"
	"slices"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state/internal/flow"
)

// behind reports whether a commit of home has code that the task's base lacks, or has dropped that base.
func (w *workspace) behind(home git.OID) (bool, error) {
	changes, err := w.tree.Diff(w.base, home)
	moved := holdsCode(changes, w.isState)
	return moved || !w.tree.Contains(home, w.base), err
}

// rebase moves the task's commits onto home's. A conflict is left in the worktree.
func (w *workspace) rebase(ctx context.Context) error {
	if err := w.clearScratch(); err != nil {
		return err
	}
	// A sparse checkout would drop the task's own files that lie outside it, before the checks run again.
	if err := w.tree.TakeIn(paths(w.work)); err != nil {
		return err
	}
	if err := w.followHome(ctx); err != nil {
		return err
	}
	if err := w.tree.Rebase(w.base, w.head.Commit, w.homeHead.Commit); err != nil {
		if w.tree.Operation() == git.Rebase && !w.tree.RebaseCutOff() {
			return w.unfinishedOperation()
		}
		_, _ = w.tree.Follow(ctx, w.homeHead.Commit, w.base, w.repo.home)
		return err
	}
	w.note("Rebased onto %s, which had moved.", w.homeHead.Branch)
	w.progress.Claim.Base = flow.Hash(w.homeHead.Commit)
	if err := w.survey(); err != nil {
		return err
	}
	return w.record(ctx, flow.Event{Kind: flow.Rebased, Code: w.code()})
}

// setUpAgain prepares a rebased tree, whose dependencies may have changed.
func (w *workspace) setUpAgain(ctx context.Context) error {
	checks, err := w.setUp(ctx, w.tree, w.task.ID)
	if err != nil || len(checks) == 0 {
		return err
	}
	if failed(checks) {
		refusal := w.checkFailed(w.progress, checks, w.tree)
		refusal.Fix = "notch done " + w.progress.ID
		return refusal
	}
	return w.survey()
}

// onlyRebased reports whether the working files are exactly the checked change
// made on a newer base, whoever ran the rebase. Any edit by hand makes it false.
func (w *workspace) onlyRebased() bool {
	checked := w.progress.Evidence.Code
	if !w.inWorktree() || git.OID(checked.Base) == w.base {
		return false
	}
	expected, clean, err := w.tree.Transplant(git.OID(checked.Base), git.OID(checked.Snapshot), w.base)
	return err == nil && clean && expected == w.Whole
}

// unfinishedOperation is the refusal for a worktree in the middle of a rebase or a merge.
func (w *workspace) unfinishedOperation() error {
	conflicts, err := w.tree.Conflicts()
	if err != nil {
		return err
	}
	place := w.sites[w.task.ID]
	place.Conflicts = append(place.Conflicts, conflicts...)
	if err := w.saveSite(w.task.ID, place); err != nil {
		return err
	}
	operation, root := w.tree.Operation(), shell.Quote(w.tree.Root)
	carryOn := "GIT_EDITOR=true git -C " + root + " " + string(operation) + " --continue && notch verify " + string(w.task.ID)
	if len(conflicts) == 0 {
		return fault.New(fault.Refused, "worktree_busy", "a %s is under way in %s", operation, w.tree.Root).WithFix("%s", carryOn)
	}
	return fault.New(fault.Refused, "conflict", "task %s conflicts with %s in: %s. Nothing has landed. The %s waits in %s: settle the conflict markers there first",
		w.task.ID, w.homeHead.Branch, someOf(conflicts), operation, w.tree.Root).WithFix("git -C %s add -u && %s", root, carryOn)
}

// abandonRebase takes back the rebase of a `done` that was killed. In case
// somebody has edited the half-rebased files since, they are pinned first.
func (w *workspace) abandonRebase() error {
	snapshot, err := takeSnapshot(w.tree, git.Scope{IsState: func(string) bool { return false }})
	if err != nil {
		return err
	}
	ref := w.ref("interrupted", w.task.ID)
	if err := w.tree.Pin(ref, snapshot.Whole); err != nil {
		return err
	}
	if err := w.tree.AbortRebase(); err != nil {
		return err
	}
	w.note("Took back an interrupted rebase. Its files are kept as the tree %s.", ref)
	return nil
}

// requireResolved refuses a conflict that was committed with its markers. The checks need not read every such file.
func (w *workspace) requireResolved() error {
	blobs := w.tree.Blobs()
	defer blobs.Close()
	markers := func(tree git.OID, name string) int {
		data, _ := blobs.Work(tree, name)
		return git.MarkedConflicts(data)
	}
	left := slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(w.sites[w.task.ID].Conflicts))), func(name string) bool {
		return markers(w.Whole, name) <= markers(w.base, name)
	})
	if len(left) == 0 {
		return nil
	}
	return fault.New(fault.Refused, "conflict", "conflict markers are left in %s, in: %s. Settle them first", w.tree.Root, someOf(left)).WithFix("notch verify %s", w.task.ID)
}

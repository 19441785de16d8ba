package land

import (
	"context"
	"slices"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/internal/git/rebase"
	"github.com/notch/notch/internal/git/sparse"
	"github.com/notch/notch/internal/git/submodule"
	"github.com/notch/notch/internal/prose"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/describe"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/reply"
	"github.com/notch/notch/state/internal/workspace"
	"github.com/notch/notch/state/internal/worktree"
)

// behind reports whether a commit of home has code that the task's base lacks, or has dropped that base.
func behind(ctx context.Context, w *workspace.Workspace, home git.OID) (bool, error) {
	changes, err := w.Tree.Trees().Diff(ctx, w.Base, home)
	moved := git.HoldsCode(changes, w.IsState)
	return moved || !w.Tree.Commits().Contains(ctx, home, w.Base), err
}

// rebaseOntoHome moves the task's commits onto home's. A conflict is left in the worktree.
func rebaseOntoHome(ctx context.Context, w *workspace.Workspace) error {
	if err := clearScratch(ctx, w); err != nil {
		return err
	}
	// A sparse checkout would drop the task's own files that lie outside it, before the checks run again.
	if err := sparse.TakeIn(ctx, w.Tree, git.Paths(w.Changes)); err != nil {
		return err
	}
	if err := followHome(ctx, w); err != nil {
		return err
	}
	if err := rebase.Onto(ctx, w.Tree, w.Base, w.Head.Commit, w.HomeHead.Commit); err != nil {
		if w.Tree.Operation(ctx) == git.Rebase && !rebase.WasCutOff(ctx, w.Tree) {
			return w.UnfinishedOperation(ctx)
		}
		_, _ = submodule.Follow(ctx, w.Tree, w.HomeHead.Commit, w.Base, w.Snapshot.Repo.Home)
		return err
	}
	w.Snapshot.Note("Rebased onto %s, which had moved.", w.HomeHead.Branch)
	w.State.Claim.Base = flow.Hash(w.HomeHead.Commit)
	if err := w.Inspect(ctx); err != nil {
		return err
	}
	return w.Record(ctx, flow.Event{Kind: flow.Rebased, Code: w.CodeIdentity()})
}

// setUpAgain prepares a rebased tree, whose dependencies may have changed.
func setUpAgain(ctx context.Context, w *workspace.Workspace) error {
	checks, err := worktree.SetUp(ctx, w.Snapshot, w.Tree, w.Task.ID)
	if err != nil || len(checks) == 0 {
		return err
	}
	if reply.AnyFailed(checks) {
		refusal := describe.CheckFailed(w.Snapshot, w.State, checks, w.Tree)
		refusal.Fix = "notch done " + w.State.ID
		return refusal
	}
	return w.Inspect(ctx)
}

// clearScratch takes out of a rebase's way the unedited scratch files that are tracked in the task's base or in home.
func clearScratch(ctx context.Context, w *workspace.Workspace) error {
	place := w.Snapshot.Local.Tasks[w.Task.ID]
	if len(place.Scratch) == 0 {
		return nil
	}
	incoming, err := w.Tree.Trees().Diff(ctx, w.Base, w.HomeHead.Commit)
	if err != nil {
		return err
	}
	files, err := w.Tree.Status(ctx)
	if err != nil {
		return err
	}
	arriving, undo := git.Paths(incoming), []git.Change(nil)
	for _, file := range files {
		if then, known := place.Scratch[file.Path]; known && !then.IsEdited(w.Tree.Root, file.Path) && (!file.Untracked || slices.Contains(arriving, file.Path)) {
			undo = append(undo, git.Change{Path: file.Path, Created: file.Untracked})
			delete(place.Scratch, file.Path)
		}
	}
	if err := w.Tree.Undo(ctx, w.Head.Commit, undo); err != nil {
		return err
	}
	return w.Snapshot.Local.Save(w.Task.ID, place)
}

// followHome moves the task's submodules as home has moved them. It goes before the rebase, so that no kill leaves one behind.
func followHome(ctx context.Context, w *workspace.Workspace) error {
	stuck, err := submodule.Follow(ctx, w.Tree, w.Base, w.HomeHead.Commit, w.Snapshot.Repo.Home)
	if err != nil {
		return err
	} else if len(stuck) == 0 {
		return submodule.EmptyDropped(ctx, w.Tree, w.Base, w.HomeHead.Commit)
	}
	return fault.Refused(errcode.SubmoduleBehind, "%s has moved these submodules to commits that the task's worktree cannot fetch or check out: %s", w.HomeHead.Branch, prose.SomeOf(stuck)).
		WithFix("%s && notch done %s", worktree.UpdateSubmodules(w.Snapshot.Repo.Home), w.Task.ID)
}

// noteUnpushed warns of a landing that other clones cannot check out yet.
func noteUnpushed(ctx context.Context, w *workspace.Workspace) {
	for _, change := range w.Changes {
		if change.LinkTo == "" {
			continue
		}
		if sub, checkedOut := submodule.At(w.Tree, change.Path); checkedOut && submodule.Unpushed(ctx, sub, change.LinkTo) {
			w.Snapshot.Note("Submodule %s is now at %s, which is on no branch of its remote. Push it, or no other checkout can have it.", change.Path, change.LinkTo.Short())
		}
	}
}

package land

import (
	"context"

	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/internal/git/rebase"
	"github.com/notch/notch/internal/git/sparse"
	"github.com/notch/notch/internal/git/submodule"
	"github.com/notch/notch/internal/sets"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/workspace"
	"github.com/notch/notch/state/internal/worktree"
)

// catchUpWithHome leaves the task's work on home's current code.
func catchUpWithHome(ctx context.Context, w *workspace.Workspace) error {
	behind, err := isBehind(ctx, w, w.HomeHead.Commit)
	if err != nil || !behind {
		return err
	}
	return rebaseOntoHome(ctx, w)
}

// isBehind reports whether a commit of home has code that the task's base lacks, or has dropped that base.
func isBehind(ctx context.Context, w *workspace.Workspace, home git.OID) (bool, error) {
	changes, err := w.Tree.Trees().Diff(ctx, w.Base, home)
	moved := git.HoldsCode(changes, w.IsState)
	return moved || !w.Tree.Commits().Contains(ctx, home, w.Base), err
}

// rebaseOntoHome moves the task's work onto home's commit. A conflict is left in the worktree.
func rebaseOntoHome(ctx context.Context, w *workspace.Workspace) error {
	if err := w.Pack(ctx); err != nil {
		return err
	}
	if err := clearScratch(ctx, w); err != nil {
		return err
	}
	// A sparse checkout would drop the task's own files that lie outside it, before the checks run again.
	if err := sparse.TakeIn(ctx, w.Tree, w.Files.Paths()); err != nil {
		return err
	}
	if err := followSubmodules(ctx, w); err != nil {
		return err
	}
	aside, err := worktree.SetAside(ctx, w.Snapshot, w.Tree, w.Task.ID, w.Base, w.HomeHead.Commit)
	if err != nil {
		return err
	}
	err = rebase.Onto(ctx, w.Tree, w.Base, w.Head.Commit, w.HomeHead.Commit)
	aside.PutBack(ctx)
	if err != nil {
		if w.Tree.Operation(ctx) == git.Rebase && !rebase.WasCutOff(ctx, w.Tree) {
			return w.RefuseUnfinished(ctx)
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

// clearScratch takes out of a rebase's way the unedited scratch files that are tracked in the task's base or in home.
func clearScratch(ctx context.Context, w *workspace.Workspace) error {
	known := w.Local()
	if len(known.Scratch) == 0 {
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
	arriving := sets.Of(git.Paths(incoming))
	var undo []git.Change
	for _, file := range files {
		stamp, isScratch := known.Scratch[file.Path]
		inTheWay := isScratch && (!file.Untracked || arriving[file.Path])
		if inTheWay && !stamp.IsEdited(w.Tree.Root, file.Path) {
			undo = append(undo, git.Change{Path: file.Path, Created: file.Untracked})
			delete(known.Scratch, file.Path)
		}
	}
	if err := w.Tree.Undo(ctx, w.Head.Commit, undo); err != nil {
		return err
	}
	return w.Snapshot.Local.Save(w.Task.ID, known)
}

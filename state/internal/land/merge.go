package land

import (
	"context"
	"errors"
	"fmt"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/internal/prose"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/store"
	"github.com/notch/notch/state/internal/workspace"
)

// merge returns the commit that home must move to. It is built off to the
// side, and its code is exactly the checked code, or else home has moved.
func merge(ctx context.Context, w *workspace.Workspace, tx *store.Transaction) (git.Merge, error) {
	home := tx.Head.Commit
	if w.State.Track.Judges {
		return git.Merge{Commit: home, Onto: home}, nil
	}
	if !w.InWorktree() {
		return git.Merge{Commit: home, Onto: w.Base}, requireChecked(ctx, w, home)
	}
	if home != w.HomeHead.Commit {
		behind, err := behind(ctx, w, home)
		if err != nil {
			return git.Merge{}, err
		}
		if behind {
			return git.Merge{}, errHomeMoved
		}
	}
	if w.Base == w.Head.Commit {
		return git.Merge{Commit: home, Onto: home}, requireChecked(ctx, w, home)
	}
	tree, clean, err := w.Tree.Trees().Merge(ctx, home, w.Head.Commit)
	if err != nil {
		return git.Merge{}, err
	}
	if !clean {
		return git.Merge{}, errHomeMoved
	}
	if err := requireChecked(ctx, w, tree); err != nil {
		return git.Merge{}, err
	}
	message := fmt.Sprintf("chore(notch): merge %s %s\n\n%s", w.Snapshot.Name, w.Task.ID, w.Task.Title)
	commit, err := w.Snapshot.Repo.Home.Commits().WriteMerge(ctx, tree, home, w.Head.Commit, message)
	return git.Merge{Commit: commit, Onto: home}, err
}

func requireChecked(ctx context.Context, w *workspace.Workspace, object git.OID) error {
	same, err := w.HoldsCheckedCode(ctx, object)
	if err == nil && !same {
		return errHomeMoved
	}
	return err
}

// advanceHome moves home's branch and files to the merge, and overwrites nothing of the user's.
func advanceHome(ctx context.Context, w *workspace.Workspace, from, to git.OID) error {
	if from == to {
		return nil
	}
	err := w.Snapshot.Repo.Home.FastForward(ctx, from, to)
	if obstacle, ok := errors.AsType[*git.InTheWayError](err); ok {
		return fault.Refused(errcode.HomeDirty, "landing task %s would overwrite uncommitted or ignored files in %s: %s. Nothing has changed. Commit them, or put just these aside: %s",
			w.Task.ID, w.Snapshot.Repo.Home.Root, prose.SomeOf(obstacle.Paths), w.Snapshot.Repo.StashCommand(obstacle.Paths)).WithFix("notch done %s", w.Task.ID)
	}
	if now, _ := w.Snapshot.Repo.Home.Head(ctx); err != nil && now.Commit != from {
		return errHomeMoved
	}
	return err
}

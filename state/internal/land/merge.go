package land

import (
	"context"
	"errors"
	"fmt"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/internal/prose"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/work"
	"github.com/notch/notch/state/internal/workspace"
)

// mergeBranch is the way of a task with a worktree: its branch is rebased if need be, and merged.
type mergeBranch struct{ w *workspace.Workspace }

func (m mergeBranch) prepare(ctx context.Context) error {
	w := m.w
	if err := cleanHistory(ctx, w); err != nil {
		return err
	}
	if err := w.CommitWork(ctx, ""); err != nil {
		return err
	}
	if err := catchUpWithHome(ctx, w); err != nil {
		return err
	}
	if _, err := work.Recheck(ctx, w); err != nil {
		return err
	}
	// Setup or the formatter may have rewritten files, and the checks have seen that.
	return w.CommitWork(ctx, "")
}

func (m mergeBranch) build(ctx context.Context, home git.OID) (git.Merge, error) {
	w := m.w
	if home != w.HomeHead.Commit {
		behind, err := isBehind(ctx, w, home)
		if err != nil {
			return git.Merge{}, err
		}
		if behind {
			return git.Merge{}, errHomeMoved
		}
	}
	if !w.HasCommits() {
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

// advance moves home's branch and files, and overwrites nothing of the user's.
func (m mergeBranch) advance(ctx context.Context, from, to git.OID) error {
	if from == to {
		return nil
	}
	r := m.w.Snapshot.Repo
	id := m.w.Task.ID
	err := r.Home.FastForward(ctx, from, to)
	if err == nil {
		return nil
	}
	if obstacle, ok := errors.AsType[*git.InTheWayError](err); ok {
		return fault.Refused(errcode.HomeDirty,
			"landing task %s would overwrite uncommitted or ignored files in %s: %s. Nothing has changed. "+
				"Commit them, or put just these aside: %s",
			id, r.Home.Root, prose.SomeOf(obstacle.Paths), r.StashCommand(obstacle.Paths)).WithFix("notch done %s", id)
	}
	if now, _ := r.Home.Head(ctx); now.Commit != from {
		return errHomeMoved
	}
	return err
}

// mergedEarlier is the way of a `done` that was killed after it had moved home.
type mergedEarlier struct {
	nothingToLand
	merge git.Merge
}

func (m mergedEarlier) build(context.Context, git.OID) (git.Merge, error) { return m.merge, nil }

// earlierMerge finds the commit of home that has merged the task's checked code.
func earlierMerge(ctx context.Context, w *workspace.Workspace) (git.Merge, bool, error) {
	if !w.InWorktree() || w.HasCommits() || len(w.Files.Changes) > 0 || owesChecks(w.State) ||
		!w.Tree.Trees().Holds(ctx, w.Head.Commit, w.Files.Whole) {
		return git.Merge{}, false, nil
	}
	merge, found, err := w.Tree.Commits().MergeOf(ctx, w.Head.Commit, w.HomeHead.Commit)
	if err != nil || !found {
		return merge, false, err
	}
	found, err = w.HoldsCheckedCode(ctx, merge.Commit)
	return merge, found, err
}

package state

import (
	"errors"
	"fmt"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/git"
)

// merge returns the commit that home must move to. It is built off to the
// side, and its code is exactly the checked code, or else home has moved.
func (w *workspace) merge(tx *transaction) (git.Merge, error) {
	home := tx.head.Commit
	if w.progress.Track.Judges {
		return git.Merge{Commit: home, Onto: home}, nil
	}
	if !w.inWorktree() {
		return git.Merge{Commit: home, Onto: w.base}, w.requireChecked(home)
	}
	if home != w.homeHead.Commit {
		behind, err := w.behind(home)
		if err != nil {
			return git.Merge{}, err
		}
		if behind {
			return git.Merge{}, errHomeMoved
		}
	}
	if w.base == w.head.Commit {
		return git.Merge{Commit: home, Onto: home}, w.requireChecked(home)
	}
	tree, clean, err := w.tree.MergeTree(home, w.head.Commit)
	if err != nil {
		return git.Merge{}, err
	}
	if !clean {
		return git.Merge{}, errHomeMoved
	}
	if err := w.requireChecked(tree); err != nil {
		return git.Merge{}, err
	}
	message := fmt.Sprintf("chore(notch): merge %s %s\n\n%s", w.Name, w.task.ID, w.task.Title)
	commit, err := w.repo.home.MergeCommit(tree, home, w.head.Commit, message)
	return git.Merge{Commit: commit, Onto: home}, err
}

func (w *workspace) requireChecked(object git.OID) error {
	same, err := w.holdsCheckedCode(object)
	if err == nil && !same {
		return errHomeMoved
	}
	return err
}

// advanceHome moves home's branch and files to the merge, and overwrites nothing of the user's.
func (w *workspace) advanceHome(from, to git.OID) error {
	if from == to {
		return nil
	}
	err := w.repo.home.FastForward(from, to)
	if obstacle, ok := errors.AsType[*git.InTheWayError](err); ok {
		return fault.New(fault.Refused, "home_dirty", "landing task %s would overwrite uncommitted or ignored files in %s: %s. Nothing has changed. Commit them, or put just these aside: %s",
			w.task.ID, w.repo.home.Root, someOf(obstacle.Paths), w.repo.stashCommand(obstacle.Paths)).WithFix("notch done %s", w.task.ID)
	}
	if now, _ := w.repo.home.Head(); err != nil && now.Commit != from {
		return errHomeMoved
	}
	return err
}

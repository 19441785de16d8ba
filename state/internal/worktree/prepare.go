package worktree

import (
	"context"
	"errors"
	"os"
	"slices"

	"github.com/notch/notch/internal/disk"
	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/internal/git/worktrees"
	"github.com/notch/notch/state/internal/check/shield"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/repo"
	"github.com/notch/notch/state/internal/runner"
	"github.com/notch/notch/state/internal/store"
)

// Prepare gives a task in flight its worktree, if it needs one and lacks it.
func Prepare(ctx context.Context, s *store.Snapshot, id plan.ID) error {
	state := s.Replayed[id]
	if state.Claim.Branch == "" {
		return nil
	}
	made, err := addWorktree(ctx, s, id, state)
	if err != nil {
		return err
	}
	tree, _ := Of(s, id)
	bound := repo.Binding{Home: s.Repo.Home.Root, Plan: s.File, Task: id, Branch: state.Claim.Branch}
	if err := disk.WriteNote(repo.BindingPath(tree), bound); err != nil {
		return err
	}
	if made {
		err = restoreLastChecked(ctx, s, tree, state.LastChecked)
	} else {
		err = catchUp(ctx, s, tree, id)
	}
	if err != nil {
		return err
	}
	return copyIn(s, tree, id)
}

// addWorktree reports whether it had to check the files out.
func addWorktree(ctx context.Context, s *store.Snapshot, id plan.ID, state flow.Task) (bool, error) {
	unlock, err := s.Repo.Lock(ctx, repo.WorktreesLock)
	if err != nil {
		return false, err
	}
	defer unlock()
	home := s.Repo.Home
	branch := state.Claim.Branch
	home.Repair(PathOf(s, id))
	if err := excludeWorktrees(s); err != nil {
		return false, err
	}
	if err := settleWorktrees(ctx, s, id, branch); err != nil {
		return false, err
	}
	if _, there := Of(s, id); there {
		return false, nil
	}
	if err := RequireFreePath(s, id, PathOf(s, id)); err != nil {
		return false, err
	}
	_, exists, err := home.Refs().Branch(ctx, branch)
	if err != nil {
		return false, err
	}
	from := git.OID(state.Claim.Base)
	if exists {
		from = ""
		s.Note("Restored the worktree from branch %s.", branch)
	} else if !home.Refs().Has(ctx, from) {
		from = "HEAD"
	}
	return true, add(ctx, s, PathOf(s, id), branch, from)
}

func excludeWorktrees(s *store.Snapshot) error {
	if folder, inside := disk.Within(s.Repo.Home.Root, RootDir(s)); inside {
		return s.Repo.Home.Exclude(folder)
	}
	return nil
}

// settleWorktrees repairs git's record of the task's worktree. It clears the record if the worktree was deleted, was
// half made, or belongs to the repository that this one was copied from. If the worktree was moved, it saves the new
// path.
func settleWorktrees(ctx context.Context, s *store.Snapshot, id plan.ID, branch string) error {
	home := s.Repo.Home
	if err := worktrees.ClearTornRecords(home); err != nil {
		return err
	}
	trees, err := worktrees.List(ctx, home)
	if err != nil {
		return err
	}
	for _, tree := range trees {
		if tree.Branch != branch && tree.Path != PathOf(s, id) || tree.Path == home.Root {
			continue
		}
		if err := settle(ctx, s, id, tree); err != nil {
			return err
		}
	}
	return nil
}

func settle(ctx context.Context, s *store.Snapshot, id plan.ID, tree worktrees.Worktree) error {
	home := s.Repo.Home
	saved := s.Local.Tasks[id]
	entries, _ := os.ReadDir(tree.Path)
	switch {
	case tree.Foreign:
		return home.Disown(tree.Path)
	case tree.Unfinished:
		return worktrees.Settle(ctx, home, tree)
	case len(entries) == 0:
		_ = os.Remove(tree.Path)
		return worktrees.Remove(ctx, home, tree.Path)
	case worktrees.Populated(tree.Path) && tree.Path != saved.Worktree:
		saved.Worktree = tree.Path
		return s.Local.Save(id, saved)
	}
	return nil
}

// restoreLastChecked gives a restored worktree the uncommitted files that were last checked in it.
func restoreLastChecked(ctx context.Context, s *store.Snapshot, tree git.Checkout, checked *flow.Code) error {
	if checked == nil {
		return nil
	}
	head, err := tree.Head(ctx)
	if err != nil || git.OID(checked.Head) != head.Commit {
		return err
	}
	files := git.OID(checked.Snapshot)
	if tree.Trees().Holds(ctx, head.Commit, files) || !tree.Refs().Has(ctx, files) {
		return nil
	}
	s.Note("Restored the uncommitted files as they were when their checks last ran.")
	return tree.Restore(ctx, files)
}

// catchUp moves a reused worktree that holds no commits on to home's commit.
func catchUp(ctx context.Context, s *store.Snapshot, tree git.Checkout, id plan.ID) error {
	head, err := tree.Head(ctx)
	if err != nil {
		return err
	}
	homeHead, err := s.Repo.Home.Head(ctx)
	if err != nil {
		return err
	}
	files, err := tree.Status(ctx)
	if err != nil {
		return err
	}
	isWork := func(file git.Uncommitted) bool { return !s.Local.Tasks[id].IsScratch(tree.Root, file.Path) }
	hasCommits := !tree.Commits().Contains(ctx, homeHead.Commit, head.Commit)
	if hasCommits || slices.ContainsFunc(files, isWork) {
		s.Note("The worktree holds earlier work on this task.")
	}
	if hasCommits {
		return nil
	}
	// The user's post-merge hook may run an install.
	return runner.Shielded(ctx, s, s.Repo.Shield(), "the update of a worktree", func(*shield.Raised) error {
		err := tree.FastForward(ctx, head.Commit, homeHead.Commit)
		if _, inTheWay := errors.AsType[*git.InTheWayError](err); inTheWay {
			// Uncommitted work that is in the way keeps the older base; the landing rebases it.
			return nil
		}
		return err
	})
}

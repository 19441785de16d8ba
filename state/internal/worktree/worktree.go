package worktree

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/notch/notch/internal/disk"
	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/internal/git/worktrees"
	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/config"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/repo"
	"github.com/notch/notch/state/internal/store"
)

func RootDir(s *store.Snapshot) string { return s.Repo.Path(s.Settings.WorktreeDir) }

// PathOf returns where the task's worktree is, or would be made.
func PathOf(s *store.Snapshot, id plan.ID) string { return PathFor(s, id, s.Replayed[id].Claim) }

func PathFor(s *store.Snapshot, id plan.ID, claim flow.Claim) string {
	home := s.Repo.Home
	if place := s.Local.Tasks[id]; place.Worktree != "" && place.Home == home.Root && !home.Foreign(place.Worktree) {
		return place.Worktree
	}
	return placeFor(s, cmp.Or(claim.Folder, string(id)))
}

// placeFor returns where a worktree of the plan goes. A copy of the repository may share worktree_dir with the
// original, and then makes way for it.
func placeFor(s *store.Snapshot, folder string) string {
	usual := filepath.Join(RootDir(s), s.Slug(), folder)
	if !s.Repo.Home.Foreign(usual) {
		return usual
	}
	if tree, unlinked := git.UnlinkedAt(usual); unlinked && tree.CommonDir == s.Repo.Home.CommonDir {
		return usual
	}
	sum := sha256.Sum256([]byte(s.Repo.Home.CommonDir))
	return filepath.Join(RootDir(s), s.Slug()+"-"+hex.EncodeToString(sum[:4]), folder)
}

// IsLost reports whether the worktree of a task in flight is missing.
func IsLost(s *store.Snapshot, id plan.ID) bool {
	return s.Replayed[id].Claim.Branch != "" && !worktrees.Populated(PathOf(s, id))
}

// Of returns the task's worktree, if there is one at its path.
func Of(s *store.Snapshot, id plan.ID) (git.Checkout, bool) { return at(s, PathOf(s, id)) }

func at(s *store.Snapshot, path string) (git.Checkout, bool) {
	tree, ok := git.At(path)
	return tree, ok && tree.CommonDir == s.Repo.Home.CommonDir && tree.GitDir != s.Repo.Home.GitDir && worktrees.Populated(tree.Root)
}

// RequireFreePath refuses, before anything is claimed, a worktree path that holds something else.
func RequireFreePath(s *store.Snapshot, id plan.ID, path string) error {
	s.Repo.Home.Repair(path)
	if RootDir(s) == s.Repo.Home.Root {
		return fault.BadInput(errcode.BadConfig, "%s: worktree_dir is the repository itself", config.FileName).
			WithFix(`set worktree_dir = ".worktrees" in %s`, config.FileName)
	}
	if tree, ok := at(s, path); ok {
		if _, bound := repo.HomeOf(tree); bound == nil || bound.Plan == s.File && bound.Task == id {
			return nil
		}
	} else if entries, _ := os.ReadDir(path); len(entries) == 0 {
		return nil
	}
	return fault.Refused(errcode.PathTaken, "%s is where the worktree of task %s goes, and it holds something else", path, id).
		WithFix("mv %s %s", shell.Quote(path), shell.Quote(path+".old"))
}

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
	if err := bringUpToDate(ctx, s, tree, state, made); err != nil {
		return err
	}
	return CopyIn(s, tree, id)
}

func excludeWorktrees(s *store.Snapshot) error {
	if folder, inside := disk.Within(s.Repo.Home.Root, RootDir(s)); inside {
		return s.Repo.Home.Exclude(folder)
	}
	return nil
}

// addWorktree reports whether it had to check the files out.
func addWorktree(ctx context.Context, s *store.Snapshot, id plan.ID, state flow.Task) (bool, error) {
	unlock, err := s.Repo.Lock(ctx, repo.WorktreesLock)
	if err != nil {
		return false, err
	}
	defer unlock()
	home, branch := s.Repo.Home, state.Claim.Branch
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
	return true, worktrees.Add(ctx, home, PathOf(s, id), branch, from)
}

// settleWorktrees clears git's record of a worktree of the task's that was
// deleted, half made or is the original's of a copy, and follows one that was moved.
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
		if tree.Foreign {
			err = home.Disown(tree.Path)
		} else if tree.Unfinished {
			err = worktrees.Settle(ctx, home, tree)
		} else if entries, _ := os.ReadDir(tree.Path); len(entries) == 0 {
			_ = os.Remove(tree.Path)
			err = worktrees.Remove(ctx, home, tree.Path)
		} else if place := s.Local.Tasks[id]; worktrees.Populated(tree.Path) && tree.Path != place.Worktree {
			place.Worktree = tree.Path
			err = s.Local.Save(id, place)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// bringUpToDate gives a restored worktree the uncommitted files that were last
// checked in it, and moves a reused one that holds no commits on to home's commit.
func bringUpToDate(ctx context.Context, s *store.Snapshot, tree git.Checkout, state flow.Task, made bool) error {
	if made && state.LastChecked == nil {
		return nil
	}
	head, err := tree.Head(ctx)
	if err != nil {
		return err
	}
	if made {
		if checked := state.LastChecked; git.OID(checked.Head) == head.Commit && !tree.Trees().Holds(ctx, head.Commit, git.OID(checked.Snapshot)) && tree.Refs().Has(ctx, git.OID(checked.Snapshot)) {
			s.Note("Restored the uncommitted files as they were when their checks last ran.")
			return tree.Restore(ctx, git.OID(checked.Snapshot))
		}
		return nil
	}
	homeHead, err := s.Repo.Home.Head(ctx)
	if err != nil {
		return err
	}
	files, err := tree.Status(ctx)
	if err != nil {
		return err
	}
	isWork := func(file git.Uncommitted) bool {
		return !s.Local.Tasks[plan.ID(state.ID)].IsScratch(tree.Root, file.Path)
	}
	if slices.ContainsFunc(files, isWork) || !tree.Commits().Contains(ctx, homeHead.Commit, head.Commit) {
		s.Note("The worktree holds earlier work on this task.")
	}
	if !tree.Commits().Contains(ctx, homeHead.Commit, head.Commit) {
		return nil
	}
	// Uncommitted work that is in the way keeps the older base; the landing rebases it.
	var obstacle *git.InTheWayError
	if err := tree.FastForward(ctx, head.Commit, homeHead.Commit); !errors.As(err, &obstacle) {
		return err
	}
	return nil
}

// NoteSilentHooks warns of a relative core.hooksPath, such as husky's, whose folder a new worktree lacks.
func NoteSilentHooks(ctx context.Context, s *store.Snapshot, tree git.Checkout) {
	hooks, err := tree.Config().HooksPath(ctx)
	if err != nil || hooks == "" || filepath.IsAbs(hooks) || !s.Repo.Exists(hooks) {
		return
	}
	if _, err := os.Stat(filepath.Join(tree.Root, hooks)); err != nil {
		s.Note("git hooks do not run in this worktree: core.hooksPath is %s, which it lacks. Add %q to copy in %s.", hooks, hooks, config.FileName)
	}
}

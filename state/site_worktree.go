package state

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state/internal/config"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/plan"
)

func (l *ledger) worktreeDir() string { return l.repo.path(l.settings.WorktreeDir) }

// worktreePath returns where the task's worktree is, or would be made.
func (l *ledger) worktreePath(id plan.ID) string { return l.pathFor(id, l.replayed[id].Claim) }

func (l *ledger) pathFor(id plan.ID, claim flow.Claim) string {
	home := l.repo.home
	if place := l.sites[id]; place.Worktree != "" && place.Home == home.Root && !home.Foreign(place.Worktree) {
		return place.Worktree
	}
	return l.placeFor(cmp.Or(claim.Folder, string(id)))
}

// placeFor returns where a worktree of the plan goes. A copy of the repository may share worktree_dir with the
// original, and then makes way for it.
func (l *ledger) placeFor(folder string) string {
	usual := filepath.Join(l.worktreeDir(), l.slug(), folder)
	if !l.repo.home.Foreign(usual) {
		return usual
	}
	if tree, unlinked := git.UnlinkedAt(usual); unlinked && tree.CommonDir == l.repo.home.CommonDir {
		return usual
	}
	sum := sha256.Sum256([]byte(l.repo.home.CommonDir))
	return filepath.Join(l.worktreeDir(), l.slug()+"-"+hex.EncodeToString(sum[:4]), folder)
}

// worktree returns the task's worktree, if there is one at its path.
func (l *ledger) worktree(id plan.ID) (git.Checkout, bool) { return l.worktreeAt(l.worktreePath(id)) }

func (l *ledger) worktreeAt(path string) (git.Checkout, bool) {
	tree, ok := git.At(path)
	return tree, ok && tree.CommonDir == l.repo.home.CommonDir && tree.GitDir != l.repo.home.GitDir && git.Populated(tree.Root)
}

// requireFreePath refuses, before anything is claimed, a worktree path that holds something else.
func (l *ledger) requireFreePath(id plan.ID, path string) error {
	l.repo.home.Repair(path)
	if l.worktreeDir() == l.repo.home.Root {
		return fault.New(fault.BadInput, config.BadConfig, "%s: worktree_dir is the repository itself", config.FileName).
			WithFix(`set worktree_dir = ".worktrees" in %s`, config.FileName)
	}
	if tree, ok := l.worktreeAt(path); ok {
		if _, bound := homeOf(tree); bound == nil || bound.Plan == l.File && bound.Task == id {
			return nil
		}
	} else if entries, _ := os.ReadDir(path); len(entries) == 0 {
		return nil
	}
	return fault.New(fault.Refused, "path_taken", "%s is where the worktree of task %s goes, and it holds something else", path, id).
		WithFix("mv %s %s", shell.Quote(path), shell.Quote(path+".old"))
}

// makeSite gives a task in flight its worktree, if it needs one and lacks it.
func (l *ledger) makeSite(ctx context.Context, id plan.ID) error {
	state := l.replayed[id]
	if state.Claim.Branch == "" {
		return nil
	}
	made, err := l.addWorktree(ctx, id, state)
	if err != nil {
		return err
	}
	tree, _ := l.worktree(id)
	bound := binding{Home: l.repo.home.Root, Plan: l.File, Task: id, Branch: state.Claim.Branch}
	if err := writePrivate(bindingPath(tree), bound); err != nil {
		return err
	}
	if err := l.bringUpToDate(tree, state, made); err != nil {
		return err
	}
	return l.copyIn(tree, id)
}

func (l *ledger) excludeWorktrees() error {
	if folder, inside := within(l.repo.home.Root, l.worktreeDir()); inside {
		return l.repo.home.Exclude(folder)
	}
	return nil
}

// addWorktree reports whether it had to check the files out.
func (l *ledger) addWorktree(ctx context.Context, id plan.ID, state flow.Task) (bool, error) {
	unlock, err := l.repo.lock(ctx, worktreesLock)
	if err != nil {
		return false, err
	}
	defer unlock()
	home, branch := l.repo.home, state.Claim.Branch
	home.Repair(l.worktreePath(id))
	if err := l.excludeWorktrees(); err != nil {
		return false, err
	}
	if err := l.settleWorktrees(id, branch); err != nil {
		return false, err
	}
	if _, there := l.worktree(id); there {
		return false, nil
	}
	if err := l.requireFreePath(id, l.worktreePath(id)); err != nil {
		return false, err
	}
	_, exists, err := home.Branch(branch)
	if err != nil {
		return false, err
	}
	from := git.OID(state.Claim.Base)
	if exists {
		from = ""
		l.note("Restored the worktree from branch %s.", branch)
	} else if !home.Has(from) {
		from = "HEAD"
	}
	return true, home.AddWorktree(l.worktreePath(id), branch, from)
}

// settleWorktrees clears git's record of a worktree of the task's that was
// deleted, half made or is the original's of a copy, and follows one that was moved.
func (l *ledger) settleWorktrees(id plan.ID, branch string) error {
	home := l.repo.home
	if err := home.ClearTornRecords(); err != nil {
		return err
	}
	trees, err := home.Worktrees()
	if err != nil {
		return err
	}
	for _, tree := range trees {
		if tree.Branch != branch && tree.Path != l.worktreePath(id) || tree.Path == home.Root {
			continue
		}
		if tree.Foreign {
			err = home.Disown(tree)
		} else if tree.Unfinished {
			err = home.Settle(tree)
		} else if entries, _ := os.ReadDir(tree.Path); len(entries) == 0 {
			_ = os.Remove(tree.Path)
			err = home.RemoveWorktree(tree.Path)
		} else if place := l.sites[id]; git.Populated(tree.Path) && tree.Path != place.Worktree {
			place.Worktree = tree.Path
			err = l.saveSite(id, place)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// bringUpToDate gives a restored worktree the uncommitted files that were last
// checked in it, and moves a reused one that holds no commits on to home's commit.
func (l *ledger) bringUpToDate(tree git.Checkout, state flow.Task, made bool) error {
	if made && state.LastChecked == nil {
		return nil
	}
	head, err := tree.Head()
	if err != nil {
		return err
	}
	if made {
		if checked := state.LastChecked; git.OID(checked.Head) == head.Commit && !tree.Holds(head.Commit, git.OID(checked.Snapshot)) && tree.Has(git.OID(checked.Snapshot)) {
			l.note("Restored the uncommitted files as they were when their checks last ran.")
			return tree.Restore(git.OID(checked.Snapshot))
		}
		return nil
	}
	homeHead, err := l.repo.home.Head()
	if err != nil {
		return err
	}
	files, err := tree.Status()
	if err != nil {
		return err
	}
	isWork := func(file git.Uncommitted) bool { return !l.sites[plan.ID(state.ID)].isScratch(tree.Root, file.Path) }
	if slices.ContainsFunc(files, isWork) || !tree.Contains(homeHead.Commit, head.Commit) {
		l.note("The worktree holds earlier work on this task.")
	}
	if !tree.Contains(homeHead.Commit, head.Commit) {
		return nil
	}
	// Uncommitted work that is in the way keeps the older base; the landing rebases it.
	var obstacle *git.InTheWayError
	if err := tree.FastForward(head.Commit, homeHead.Commit); !errors.As(err, &obstacle) {
		return err
	}
	return nil
}

// noteSilentHooks warns of a relative core.hooksPath, such as husky's, whose folder a new worktree lacks.
func (l *ledger) noteSilentHooks(tree git.Checkout) {
	hooks, err := tree.HooksPath()
	if err != nil || hooks == "" || filepath.IsAbs(hooks) || !l.repo.exists(hooks) {
		return
	}
	if _, err := os.Stat(filepath.Join(tree.Root, hooks)); err != nil {
		l.note("git hooks do not run in this worktree: core.hooksPath is %s, which it lacks. Add %q to copy in %s.", hooks, hooks, config.FileName)
	}
}

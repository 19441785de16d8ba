package state

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/plan"
)

// clearSite removes what a task no longer in flight has on this machine. A
// worktree or branch that holds work is kept, and a note says where.
func (l *ledger) clearSite(ctx context.Context, state flow.Task) error {
	id := plan.ID(state.ID)
	kept := false
	if state.Claim.Branch != "" {
		unlock, err := l.repo.lock(ctx, worktreesLock)
		if err != nil {
			return err
		}
		defer unlock()
		// The task may have been taken up again since it left.
		if now, err := l.journals.Task(id); err != nil || now.InFlight() {
			return err
		}
		if kept, err = l.removeWorktree(state); err != nil {
			// The transition is committed, so this is no failure of the command.
			l.note("%s could not be removed: %v", l.worktreePath(id), err)
			kept = true
		}
	}
	if scratch := l.sites[id].Scratch; state.Claim.Branch == "" && len(scratch) > 0 {
		if err := l.saveSite(homeID, site{Scratch: scratch}); err != nil {
			return err
		}
	}
	if state.Status != flow.Done && (kept || state.Claim.Branch == "") {
		return l.leaveSite(id)
	}
	return errors.Join(l.repo.home.Unpin(l.ref("trees", id)), os.RemoveAll(l.outputDir(id)), l.forgetSite(id))
}

// leaveSite keeps a site for the task's return, and lets any branch be its home then.
func (l *ledger) leaveSite(id plan.ID) error {
	place, known := l.sites[id]
	if !known {
		return nil
	}
	place.HomeBranch, place.Readiness = "", ""
	return l.saveSite(id, place)
}

func (l *ledger) removeWorktree(state flow.Task) (kept bool, err error) {
	id, home, branch := plan.ID(state.ID), l.repo.home, state.Claim.Branch
	tip, hasBranch, err := home.Branch(branch)
	if err != nil {
		return true, err
	}
	tree, hasTree := l.worktree(id)
	where := "on branch " + branch
	if hasTree {
		where = fmt.Sprintf("in %s, %s", tree.Root, where)
	}
	if hasBranch && !home.Contains("HEAD", tip) {
		l.note("Its unmerged commits and any other work are kept %s.", where)
		return true, nil
	}
	if hasTree {
		ignored := meanwhile(func() ([]string, error) { return ignoredAtAnyDepth(tree) })
		if work, err := l.workLeftIn(tree, state); err != nil || work != "" {
			l.note("Its work is kept %s: %s.", where, work)
			return true, err
		}
		if err := l.rescue(tree, id, ignored); err != nil {
			return true, err
		}
		if err := home.RemoveWorktree(tree.Root); err != nil {
			return true, err
		}
		l.tidyAfter(tree.Root)
	} else if err := l.settleWorktrees(id, branch); err != nil {
		return true, err
	}
	if !hasBranch {
		return false, nil
	}
	return false, home.DeleteBranch(branch)
}

// workLeftIn describes what removing the worktree would lose, or returns "". For
// a task that has landed, ignored files do not hold the worktree; before that, they do.
func (l *ledger) workLeftIn(tree git.Checkout, state flow.Task) (string, error) {
	head, err := tree.Head()
	switch {
	case err != nil:
		return "it cannot be read", err
	case tree.Operation() != "" || head.Branch != state.Claim.Branch:
		return "it is not simply on that branch", nil
	}
	landed := state.Status == flow.Done
	status := tree.Status
	if !landed {
		status = func() ([]git.Uncommitted, error) { return tree.StatusOf(".") }
	}
	files, err := status()
	var work []string
	for _, file := range files {
		// Files missing from a landed tree are what a killed removal leaves.
		if !l.sites[plan.ID(state.ID)].isScratch(tree.Root, file.Path) && (!landed || !file.Deleted) {
			work = append(work, file.Path)
		}
	}
	hidden, hiddenErr := l.workInSubmodules(tree, !landed)
	hidden = slices.DeleteFunc(hidden, func(name string) bool { return l.sites[plan.ID(state.ID)].isScratch(tree.Root, name) })
	return someOf(append(work, hidden...)), errors.Join(err, hiddenErr)
}

// rescue copies out of a worktree what no commit holds and somebody may have written: the copied
// files that were edited, and small ignored files. A folder that is ignored whole is taken for build output.
func (l *ledger) rescue(tree git.Checkout, id plan.ID, listIgnored func() ([]string, error)) error {
	const small = 1 << 20
	place := l.sites[id]
	ignored, err := listIgnored()
	edited := append(writtenSince(tree.Root, place.copied()), slices.DeleteFunc(ignored, func(name string) bool {
		_, scratch := place.Scratch[name]
		info, err := os.Lstat(filepath.Join(tree.Root, name))
		return scratch || err != nil || !info.Mode().IsRegular() || info.Size() > small
	})...)
	if err != nil || len(edited) == 0 {
		return err
	}
	shelter := l.repo.private("kept", l.key(), string(id)+"-"+newUUID()[:8])
	for _, name := range edited {
		if err := copyFile(filepath.Join(tree.Root, name), filepath.Join(shelter, name)); err != nil {
			return err
		}
	}
	l.note("These are in no commit, being ignored or copied in, so they are kept in %s: %s.", shelter, someOf(edited))
	return nil
}

// tidyAfter removes the folders that a worktree leaves empty, and warns a caller who stood in it.
func (l *ledger) tidyAfter(removed string) {
	if folder := filepath.Dir(removed); filepath.Dir(folder) == l.worktreeDir() {
		removeEmpty(folder)
		removeEmpty(l.worktreeDir())
	}
	if _, inside := within(removed, l.repo.dir); inside {
		l.said.dirRemoved = true
		l.note("The worktree that you were in is gone: cd %s", shell.Quote(l.repo.home.Root))
	}
}

// removeEmpty removes an empty folder, and never a link to one.
func removeEmpty(folder string) {
	if info, err := os.Lstat(folder); err == nil && info.IsDir() {
		_ = os.Remove(folder)
	}
}

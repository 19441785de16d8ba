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
		work, own, err := l.workLeftIn(tree, state)
		if err != nil || work != "" {
			l.note("Its work is kept %s: %s.", where, work)
			return true, err
		}
		if tree.Locked() {
			return true, errors.New("`git worktree lock` guards it")
		}
		notes, err := l.repo.keep(tree, filepath.Join(l.key(), string(id)), own)
		l.said.notes = append(l.said.notes, notes...)
		if err != nil {
			return true, fmt.Errorf("it holds ignored files that cannot be set aside (%s): %w", someOf(own), err)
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

// workLeftIn describes the work that holds a worktree in place, or returns "". Ignored files that are somebody's own
// are such work until the task lands, since it may come back to them. After that they are returned, to be set aside.
func (l *ledger) workLeftIn(tree git.Checkout, state flow.Task) (work string, own []string, err error) {
	head, err := tree.Head()
	switch {
	case err != nil:
		return "it cannot be read", nil, err
	case tree.Operation() != "" || head.Branch != state.Claim.Branch:
		return "it is not simply on that branch", nil, nil
	}
	place, landed := l.sites[plan.ID(state.ID)], state.Status == flow.Done
	listOwn := meanwhile(func() ([]string, error) { return ownFiles(tree, place) })
	files, statusErr := tree.Status()
	names, submodulesErr := l.workInSubmodules(tree)
	for _, file := range files {
		// Files missing from a landed tree are what a killed removal leaves.
		if !landed || !file.Deleted {
			names = append(names, file.Path)
		}
	}
	names = slices.DeleteFunc(names, func(name string) bool { return place.isScratch(tree.Root, name) })
	own, err = listOwn()
	if err := errors.Join(err, statusErr, submodulesErr); err != nil {
		return "it cannot be read", nil, err
	}
	if landed {
		return someOf(names), own, nil
	}
	unwatched, err := tree.Unwatched()
	return someOf(slices.Concat(names, own, unwatched)), nil, err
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

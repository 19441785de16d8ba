package worktree

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/notch/notch/internal/background"
	"github.com/notch/notch/internal/disk"
	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/internal/git/worktrees"
	"github.com/notch/notch/internal/prose"
	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/local"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/repo"
	"github.com/notch/notch/state/internal/store"
)

// Remove removes what a task no longer in flight has on this machine. A
// worktree or branch that holds work is kept, and a note says where.
func Remove(ctx context.Context, s *store.Snapshot, state flow.Task) error {
	id := plan.ID(state.ID)
	if state.LandedAs != "" {
		return nil // whatever is here under its new ID is another task's
	}
	kept := false
	if state.Claim.Branch != "" {
		unlock, err := s.Repo.Lock(ctx, repo.WorktreesLock)
		if err != nil {
			return err
		}
		defer unlock()
		// The task may have been taken up again since it left.
		if now, err := s.Journals.Task(id); err != nil || now.InFlight() {
			return err
		}
		kept, err = removeWorktree(ctx, s, state)
		if err != nil {
			// The transition is committed, so this is no failure of the command.
			s.Note("%s could not be removed: %v", PathOf(s, id), err)
			kept = true
		}
	}
	if scratch := s.Local.Tasks[id].Scratch; state.Claim.Branch == "" && len(scratch) > 0 {
		if err := s.Local.Save(local.HomeID, local.State{Scratch: scratch}); err != nil {
			return err
		}
	}
	if state.Status != flow.Done && (kept || state.Claim.Branch == "") {
		return s.Local.Leave(id)
	}
	return errors.Join(
		s.Repo.Home.Refs().Unpin(ctx, s.Local.Ref("trees", id)),
		os.RemoveAll(s.Local.OutputDir(id)),
		s.Local.Forget(id),
	)
}

func removeWorktree(ctx context.Context, s *store.Snapshot, state flow.Task) (kept bool, err error) {
	id := plan.ID(state.ID)
	home := s.Repo.Home
	branch := state.Claim.Branch
	tip, hasBranch, err := home.Refs().Branch(ctx, branch)
	if err != nil {
		return true, err
	}
	tree, hasTree := Of(s, id)
	where := "on branch " + branch
	if hasTree {
		where = fmt.Sprintf("in %s, %s", tree.Root, where)
	}
	// A squashed branch is not an ancestor of home, although home has its work.
	squashed := state.Status == flow.Done && state.Landed.Code != nil && git.OID(state.Landed.Code.Head) == tip
	if hasBranch && !squashed && !home.Commits().Contains(ctx, "HEAD", tip) {
		s.Note("Its unmerged commits and any other work are kept %s.", where)
		return true, nil
	}
	defer func() {
		if kept && squashed && hasTree {
			followHome(ctx, s, tree, state)
		}
	}()
	if hasTree {
		work, own, err := WorkLeftIn(ctx, s, tree, state)
		if err != nil || work != "" {
			s.Note("Its work is kept %s: %s.", where, work)
			return true, err
		}
		if err := discard(ctx, s, tree, id, own); err != nil {
			return true, err
		}
	} else if err := settleWorktrees(ctx, s, id, branch); err != nil {
		return true, err
	}
	if !hasBranch {
		return false, nil
	}
	return false, home.Refs().DeleteBranch(ctx, branch)
}

// discard removes a task's worktree, once the files that are somebody's own are set aside.
func discard(ctx context.Context, s *store.Snapshot, tree git.Checkout, id plan.ID, own []string) error {
	if worktrees.IsLocked(tree) {
		return errors.New("`git worktree lock` guards it")
	}
	notes, err := keep(s.Repo, tree, keptLabel(s, id), own)
	s.Notes.List = append(s.Notes.List, notes...)
	if err != nil {
		return fmt.Errorf("it holds ignored files that cannot be set aside (%s): %w", prose.SomeOf(own), err)
	}
	warnings, err := removeAndWarn(ctx, s.Repo, tree)
	s.Notes.List = append(s.Notes.List, warnings...)
	if err != nil {
		return err
	}
	removeLeftFolders(s, tree.Root)
	return nil
}

// WorkLeftIn describes the work that prevents removing a worktree, or returns "". Until the task lands, that includes
// ignored files that somebody wrote, since the task may resume. After it lands, those are returned in own, to be moved
// to safety.
func WorkLeftIn(
	ctx context.Context, s *store.Snapshot, tree git.Checkout, state flow.Task,
) (work string, own []string, err error) {
	head, err := tree.Head(ctx)
	switch {
	case err != nil:
		return "it cannot be read", nil, err
	case tree.Operation(ctx) != "" || head.Branch != state.Claim.Branch:
		return "it is not simply on that branch", nil, nil
	}
	saved := s.Local.Tasks[plan.ID(state.ID)]
	landed := state.Status == flow.Done
	listOwn := background.Start(func() ([]string, error) { return OwnFiles(ctx, tree, saved) })
	files, statusErr := tree.Status(ctx)
	names, submodulesErr := workInSubmodules(ctx, s, tree)
	for _, file := range files {
		// Files missing from a landed tree are what a killed removal leaves.
		if !landed || !file.Deleted {
			names = append(names, file.Path)
		}
	}
	names = slices.DeleteFunc(names, func(name string) bool { return saved.IsScratch(tree.Root, name) })
	own, err = listOwn()
	if err := errors.Join(err, statusErr, submodulesErr); err != nil {
		return "it cannot be read", nil, err
	}
	if landed {
		return prose.SomeOf(names), own, nil
	}
	unwatched, err := tree.Unwatched(ctx)
	return prose.SomeOf(slices.Concat(names, own, unwatched)), nil, err
}

// removeLeftFolders removes the parent folders that a worktree leaves empty, and warns a caller whose working directory
// was in it.
func removeLeftFolders(s *store.Snapshot, removed string) {
	if folder := filepath.Dir(removed); filepath.Dir(folder) == RootDir(s) {
		disk.RemoveEmpty(folder)
		disk.RemoveEmpty(RootDir(s))
	}
	if _, inside := disk.Within(removed, s.Repo.Dir); inside {
		s.Notes.DirRemoved = true
		s.Note("The worktree that you were in is gone: cd %s", shell.Quote(s.Repo.Home.Root))
	}
}

// followHome moves a worktree that outlives its task on to home's commit, unless its files are in the way of that.
func followHome(ctx context.Context, s *store.Snapshot, tree git.Checkout, state flow.Task) {
	own, ownErr := tree.Head(ctx)
	home, homeErr := s.Repo.Home.Head(ctx)
	if ownErr == nil && homeErr == nil && own.Branch == state.Claim.Branch {
		_ = tree.SwitchTo(ctx, home.Commit)
	}
}

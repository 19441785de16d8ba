package worktree

import (
	"context"

	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/repo"
	"github.com/notch/notch/state/internal/store"
)

// HoldsWork reports whether a task's worktree or branch has anything that home lacks, or may have.
func HoldsWork(ctx context.Context, s *store.Snapshot, state flow.Task) bool {
	if state.Claim.Branch == "" {
		return false
	}
	home := s.Repo.Home
	tip, hasBranch, err := home.Refs().Branch(ctx, state.Claim.Branch)
	moved := hasBranch && tip != git.OID(state.Claim.Base)
	if err != nil || moved && !home.Commits().Contains(ctx, "HEAD", tip) {
		return true
	}
	tree, found := Of(s, plan.ID(state.ID))
	if !found {
		// `start` restores the files that were last checked.
		return state.LastChecked != nil && state.LastChecked.Files > 0
	}
	work, _, err := WorkLeftIn(ctx, s, tree, state)
	return err != nil || work != ""
}

// Vacate removes the worktree of a task that goes on in home. s and state are as they were before that.
// One that holds work is kept, and a note says where.
func Vacate(ctx context.Context, s *store.Snapshot, state flow.Task) error {
	unlock, err := s.Repo.Lock(ctx, repo.WorktreesLock)
	if err != nil {
		return err
	}
	defer unlock()
	if _, err := removeWorktree(ctx, s, state); err != nil {
		s.Note("%s could not be removed: %v", PathOf(s, plan.ID(state.ID)), err)
	}
	return nil
}

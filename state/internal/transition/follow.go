package transition

import (
	"context"
	"slices"

	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/repo"
	"github.com/notch/notch/state/internal/store"
	"github.com/notch/notch/state/internal/worktree"
)

// Follow moves a task to the checked-out branch if its home branch has been renamed, deleted, merged or rewritten. It
// refuses if the user has only switched branches.
func Follow(ctx context.Context, s *store.Snapshot, state flow.Task, head git.Head) (*store.Snapshot, error) {
	if err := s.RequireHome(ctx, state, head); err != nil || !needsMove(ctx, s, state, head) {
		return s, err
	}
	return MoveHere(ctx, s, plan.ID(state.ID))
}

// MoveHere makes the checked-out branch the home of each of these tasks that this clone has in flight. It commits
// nothing and changes no working file: the landing later carries each task's change to that branch.
func MoveHere(ctx context.Context, s *store.Snapshot, ids ...plan.ID) (*store.Snapshot, error) {
	if err := bringJournals(ctx, s, ids); err != nil {
		return nil, err
	}
	s, err := Run(ctx, s, func(tx *store.Transaction) error {
		for _, id := range ids {
			if err := moveHere(ctx, tx, id); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	for _, id := range ids {
		place, known := s.Local.Tasks[id]
		if !known || !slices.Contains(s.InProgress, id) {
			continue
		}
		place.HomeBranch = s.Replayed[id].Claim.Home
		if err := s.Local.Save(id, place); err != nil {
			return nil, err
		}
	}
	return s, nil
}

// needsMove reports whether the task has another home than head, or works in home on a base that head has dropped.
func needsMove(ctx context.Context, s *store.Snapshot, state flow.Task, head git.Head) bool {
	if branch := s.HomeBranch(state); branch != "" && branch != head.Branch {
		return true
	}
	worksInHome := state.InFlight() && state.Claim.Branch == "" && !state.Track.ChangesNoCode()
	return worksInHome && !s.Repo.Home.Commits().Contains(ctx, head.Commit, git.OID(state.Claim.Base))
}

func moveHere(ctx context.Context, tx *store.Transaction, id plan.ID) error {
	s := tx.Snapshot
	state := s.Replayed[id]
	if !slices.Contains(s.InProgress, id) || !needsMove(ctx, s, state, tx.Head) {
		return nil
	}
	base, err := worktree.BaseAfterMove(ctx, s, state, tx.Head)
	if err != nil {
		return err
	}
	if state.Claim.Home != tx.Head.Branch {
		s.Note("Task %s has moved from branch %s to %s.", id, state.Claim.Home, tx.Head.Branch)
	}
	return tx.Record(id, flow.Event{Kind: flow.Moved, Home: &flow.Home{Branch: tx.Head.Branch, Base: flow.Hash(base)}})
}

// bringJournals fetches the events that only a commit of a task's old branch has, as after a reopening.
func bringJournals(ctx context.Context, s *store.Snapshot, ids []plan.ID) error {
	unlock, err := s.Repo.Lock(ctx, repo.StateLock)
	if err != nil {
		return err
	}
	defer unlock()
	for _, id := range ids {
		branch := s.Local.Tasks[id].HomeBranch
		if branch == "" {
			continue
		}
		tip, err := s.Repo.Home.Refs().LastTip(ctx, branch)
		if err == nil && tip != "" {
			err = s.BringJournal(ctx, id, tip)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

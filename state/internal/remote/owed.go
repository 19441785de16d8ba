package remote

import (
	"context"

	"github.com/notch/notch/internal/disk"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/store"
)

// OwedWork records that a released task's work has not been pushed yet.
type OwedWork struct {
	Plan string  `json:"plan"`
	Task plan.ID `json:"task"`
	// Seq is the length of the journal at the release. Once it is longer, somebody has gone on without this work.
	Seq int `json:"seq"`
}

// OwedPath returns where the task's OwedWork is kept.
func OwedPath(s *store.Snapshot, id plan.ID) string {
	return s.Repo.Private("claims", "owed", s.Local.Key, string(id)+".json")
}

// OwesWork reports whether the task's work has yet to be pushed, and nobody has taken the task since its release.
func OwesWork(ctx context.Context, s *store.Snapshot, state flow.Task) (bool, error) {
	id := plan.ID(state.ID)
	note, found := disk.ReadNote[OwedWork](OwedPath(s, id))
	_, claimed := s.Claims.Seen[s.ClaimRef(id)]
	if !found || claimed || note.Seq != state.Last.Seq || state.InFlight() {
		return false, nil
	}
	later, err := parcelAhead(ctx, s, id)
	return later == nil && err == nil, err
}

// shareReleased pushes a released task's work, unless another clone has gone on without it.
func shareReleased(ctx context.Context, s *store.Snapshot, id plan.ID) error {
	state, err := s.TaskState(id)
	if err != nil {
		return err
	}
	owed, err := OwesWork(ctx, s, state)
	if err != nil {
		return err
	}
	if owed {
		return shareWork(ctx, s, state)
	}
	_, hasWork, err := s.Repo.Home.Refs().Branch(ctx, handoverBranch(ctx, s, state))
	if hasWork && s.Claims.Held[id] == nil {
		s.Note("Another clone has gone on with task %s, so this clone's work on it stays here, on branch %s.",
			id, handoverBranch(ctx, s, state))
	}
	return err
}

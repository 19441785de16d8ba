package share

import (
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/internal/git/remotes"
	"github.com/notch/notch/state/internal/claims"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/remote"
	"github.com/notch/notch/state/internal/reply"
	"github.com/notch/notch/state/internal/store"
)

// takeUpReleased imports the parcels of tasks that home shows in flight elsewhere, and that have since been released.
func (s *syncRun) takeUpReleased(ctx context.Context) error {
	plans, err := s.plansWithParcels(ctx)
	if err != nil {
		return err
	}
	for _, current := range plans {
		for _, id := range current.ClaimedElsewhere {
			if _, claimed := current.Claims.Seen[current.ClaimRef(id)]; claimed {
				continue
			}
			if _, err := remote.TakeUpParcel(ctx, current, id); err != nil {
				return err
			}
		}
	}
	return nil
}

// plansWithParcels returns the plans, or none if the remote has no parcels. That is the usual case, and saves loading
// them.
func (s *syncRun) plansWithParcels(ctx context.Context) ([]*store.Snapshot, error) {
	if len(s.parcels) == 0 {
		return nil, nil
	}
	return s.plans(ctx)
}

// withTakeovers returns the remote's commit as it will be once the clones that took over this clone's tasks have
// synced. This clone's journals can then yield without waiting for them.
func (s *syncRun) withTakeovers(ctx context.Context, theirs git.OID) (git.OID, error) {
	plans, err := s.plansWithParcels(ctx)
	if err != nil || theirs == "" || s.NoPush {
		return theirs, err
	}
	for _, current := range plans {
		for _, id := range slices.Sorted(maps.Keys(current.Claims.Held)) {
			if current.Claims.Held[id].Hold != claims.Lost {
				continue
			}
			theirs, err = remote.WithParcel(ctx, current, theirs, id)
			if err != nil {
				return "", err
			}
		}
	}
	return theirs, nil
}

// dropParcels deletes the parcels that add nothing to the commit that was pushed. One that stays does no harm.
func (s *syncRun) dropParcels(ctx context.Context, pushed git.OID) error {
	plans, err := s.plansWithParcels(ctx)
	if err != nil {
		return err
	}
	var updates []remotes.Update
	for _, ref := range s.parcels {
		name := strings.TrimPrefix(ref.Name, s.remote.Parcels().To)
		id := plan.ID(path.Base(path.Dir(name)))
		spent := func(current *store.Snapshot) bool {
			return remote.ParcelName(current, id) == name && !remote.IsAhead(ctx, current, ref.Commit, pushed, id)
		}
		if slices.ContainsFunc(plans, spent) {
			deletion := remotes.Update{Ref: s.remote.Parcels().From + name, Exact: true, From: ref.Commit}
			updates = append(updates, deletion)
		}
	}
	if len(updates) > 0 {
		_, _ = s.remote.Push(ctx, false, updates...)
	}
	return nil
}

// yieldLostTasks sets aside the uncommitted events of each task that --yield names and another clone has taken over.
func (s *syncRun) yieldLostTasks(ctx context.Context) error {
	if len(s.Yield) == 0 {
		return nil
	}
	plans, err := s.plans(ctx)
	if err != nil {
		return err
	}
	for _, current := range plans {
		for id, held := range current.Claims.Held {
			if held.Hold != claims.Lost || !slices.Contains(s.Yield, reply.TaskID(id)) {
				continue
			}
			if err := yieldTask(ctx, current.NotingTo(s.snapshot), id); err != nil {
				return err
			}
		}
	}
	return nil
}

func yieldTask(ctx context.Context, s *store.Snapshot, id plan.ID) error {
	_, err := s.Transact(ctx, func(tx *store.Transaction) error { return tx.GiveWay(ctx, id) })
	return err
}

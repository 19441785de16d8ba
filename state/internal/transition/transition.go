// Package transition is the way by which commands change a plan. It first finishes what a killed command left owing,
// and then runs the command's decision in one transaction, with the claims that a shared plan needs.
package transition

import (
	"context"
	"maps"
	"slices"

	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/remote"
	"github.com/notch/notch/state/internal/store"
	"github.com/notch/notch/state/internal/verdict"
)

// Run makes one transition, and returns the plan as it then stands.
func Run(ctx context.Context, s *store.Snapshot, decide func(*store.Transaction) error) (*store.Snapshot, error) {
	s, err := finishVerdicts(ctx, s)
	if err != nil {
		return nil, err
	}
	return remote.Transact(ctx, s, decide)
}

// finishVerdicts completes the sending back of tasks by a command that was killed half way.
func finishVerdicts(ctx context.Context, s *store.Snapshot) (*store.Snapshot, error) {
	owed := func(s *store.Snapshot) []plan.ID {
		return slices.DeleteFunc(slices.Sorted(maps.Keys(s.Replayed)), func(id plan.ID) bool { return !verdict.OwesHandBack(s, id) })
	}
	if len(owed(s)) == 0 && !verdict.OwesFinalHandBack(s) {
		return s, nil
	}
	return remote.Transact(ctx, s, func(tx *store.Transaction) error {
		for _, id := range owed(tx.Snapshot) {
			if err := verdict.HandBack(ctx, tx, id); err != nil {
				return err
			}
		}
		if verdict.OwesFinalHandBack(tx.Snapshot) {
			return verdict.HandBackFinal(ctx, tx)
		}
		return nil
	})
}

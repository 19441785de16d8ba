// Package transition owns the entry point through which commands change a plan. It first completes any follow-up that a
// killed command left unfinished. It then runs the command's decision in one transaction, with the claims that a shared
// plan needs.
package transition

import (
	"context"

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

// finishVerdicts completes the reopening of tasks by a command that was killed half way.
func finishVerdicts(ctx context.Context, s *store.Snapshot) (*store.Snapshot, error) {
	if len(verdict.Facts(s).Owed()) == 0 {
		return s, nil
	}
	return remote.Transact(ctx, s, func(tx *store.Transaction) error {
		for _, reviewer := range verdict.Facts(tx.Snapshot).Owed() {
			if err := verdict.Finish(ctx, tx, reviewer); err != nil {
				return err
			}
		}
		return nil
	})
}

package runner

import (
	"context"
	"errors"
	"fmt"

	"github.com/notch/notch/state/internal/check/shield"
	"github.com/notch/notch/state/internal/repo"
	"github.com/notch/notch/state/internal/store"
)

// Shielded calls work, and then restores home's git hooks and config, even if work fails. during names the work in the
// note that lists what was restored.
func Shielded(
	ctx context.Context, s *store.Snapshot, cover shield.Shield, during string, work func(*shield.Raised) error,
) error {
	raised, err := cover.Raise(ctx)
	if err != nil {
		return fmt.Errorf("note git's hooks and config before %s: %w", during, err)
	}
	s.Notes.List = append(s.Notes.List, repo.RepairNotes(repo.KilledCheck, raised.Earlier)...)
	workErr := work(raised)
	repair, err := raised.Lower(ctx)
	s.Notes.List = append(s.Notes.List, repo.RepairNotes(during, repair)...)
	if err != nil {
		return errors.Join(workErr, fmt.Errorf("put git's hooks and config back after %s: %w", during, err))
	}
	return workErr
}

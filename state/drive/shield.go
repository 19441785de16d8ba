package drive

import (
	"context"
	"errors"
	"fmt"

	"github.com/notch/notch/state/internal/repo"
)

// Shielded runs an agent's call, and afterwards restores home's git hooks and config, even if the call fails. All
// worktrees share them, so an install script in a task's tree could otherwise point them into that tree. The notes say
// what was restored, and are returned with an error too.
func (s *Session) Shielded(ctx context.Context, call func() error) (notes []string, err error) {
	raised, err := s.repo.Shield().Raise(ctx)
	if err != nil {
		return nil, fmt.Errorf("note git's hooks and config before an agent's call: %w", err)
	}
	notes = repo.RepairNotes(repo.KilledCheck, raised.Earlier)
	err = call()
	repair, repairErr := raised.Lower(context.WithoutCancel(ctx))
	notes = append(notes, repo.RepairNotes("an agent's call", repair)...)
	if repairErr != nil {
		err = errors.Join(err, fmt.Errorf("put git's hooks and config back after an agent's call: %w", repairErr))
	}
	return notes, err
}

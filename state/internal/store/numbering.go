package store

import (
	"context"

	"github.com/notch/notch/state/internal/repo"
)

// WriteIDs writes in the IDs of a plan that is numbered by position.
// That is no transition: it needs neither git nor notch.toml, and the next state commit takes it along.
func (s *Snapshot) WriteIDs(ctx context.Context) (*Snapshot, error) {
	if s.Repo.InGit {
		unlock, err := s.Repo.Lock(ctx, repo.StateLock)
		if err != nil {
			return nil, err
		}
		defer unlock()
	}
	numbered, err := s.Rewrite(s.Plan.WriteIDs())
	if err != nil {
		return nil, err
	}
	s.Note("Wrote %d IDs into %s.", len(s.Plan.Tasks), s.File)
	return numbered, nil
}

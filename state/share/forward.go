package share

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/notch/notch/internal/disk"
	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/state/internal/repo"
)

// forwarding is the note of a sync's fast-forward, kept while git may have removed a file and not written its
// successor.
type forwarding struct {
	From git.OID `json:"from"`
	To   git.OID `json:"to"`
}

func forwardingNote(r *repo.Repo) string {
	return filepath.Join(r.Home.GitDir, "notch-forwarding.json")
}

// forward is FastForward of home, under the landing lock, with a note for mendForward.
func forward(ctx context.Context, r *repo.Repo, from, to git.OID) error {
	if err := disk.WriteNote(forwardingNote(r), forwarding{from, to}); err != nil {
		return err
	}
	err := r.Home.FastForward(ctx, from, to)
	if _, refused := errors.AsType[*git.InTheWayError](err); err == nil || refused {
		_ = os.Remove(forwardingNote(r))
	}
	return err
}

// hasMovedFrom reports whether somebody has committed in home since it was at that commit.
func hasMovedFrom(ctx context.Context, r *repo.Repo, commit git.OID) bool {
	head, err := r.Home.Head(ctx)
	return err == nil && head.Commit != commit
}

// mended returns the repository as it is after mendForward. The missing file may be notch.toml, which names the remote.
func mended(ctx context.Context, r *repo.Repo) (*repo.Repo, error) {
	if _, torn := disk.ReadNote[forwarding](forwardingNote(r)); !torn || !r.InGit {
		return r, nil
	}
	unlock, err := r.Lock(ctx, repo.LandingLock)
	if err != nil {
		return nil, err
	}
	defer unlock()
	if err := mendForward(ctx, r); err != nil {
		return nil, err
	}
	return repo.Open(r.Options)
}

// mendForward puts back what a fast-forward that failed has left missing.
// A missing state file would pass for the user's deletion.
func mendForward(ctx context.Context, r *repo.Repo) error {
	note, found := disk.ReadNote[forwarding](forwardingNote(r))
	if !found {
		return nil
	}
	if err := r.Home.RestoreMissing(ctx, note.From, note.To); err != nil {
		return err
	}
	return os.Remove(forwardingNote(r))
}

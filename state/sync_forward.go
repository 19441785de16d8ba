package state

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/notch/notch/internal/git"
)

// forwarding is the note of a sync's fast-forward, kept while git may have removed a file and not written its successor.
type forwarding struct {
	From git.OID `json:"from"`
	To   git.OID `json:"to"`
}

func (r *Repo) forwardingNote() string { return filepath.Join(r.home.GitDir, "notch-forwarding.json") }

// forward is FastForward of home, under the landing lock, with a note for mendForward.
func (r *Repo) forward(from, to git.OID) error {
	if err := writePrivate(r.forwardingNote(), forwarding{from, to}); err != nil {
		return err
	}
	err := r.home.FastForward(from, to)
	if _, refused := errors.AsType[*git.InTheWayError](err); err == nil || refused {
		_ = os.Remove(r.forwardingNote())
	}
	return err
}

// hasMovedFrom reports whether somebody has committed in home since it was at that commit.
func (r *Repo) hasMovedFrom(commit git.OID) bool {
	head, err := r.home.Head()
	return err == nil && head.Commit != commit
}

// mended returns the repository as it is after mendForward. The missing file may be notch.toml, which names the remote.
func (r *Repo) mended(ctx context.Context) (*Repo, error) {
	if _, torn := readPrivate[forwarding](r.forwardingNote()); !torn || !r.inGit {
		return r, nil
	}
	unlock, err := r.lock(ctx, landingLock)
	if err != nil {
		return nil, err
	}
	defer unlock()
	if err := r.mendForward(); err != nil {
		return nil, err
	}
	return Open(r.options)
}

// mendForward puts back what a fast-forward that failed has left missing. A missing state file would pass for the user's deletion.
func (r *Repo) mendForward() error {
	note, found := readPrivate[forwarding](r.forwardingNote())
	if !found {
		return nil
	}
	if err := r.home.RestoreMissing(note.From, note.To); err != nil {
		return err
	}
	return os.Remove(r.forwardingNote())
}

package state

import (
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

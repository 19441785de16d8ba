package share

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/notch/notch/internal/disk"
	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/state/internal/message"
	"github.com/notch/notch/state/internal/repo"
)

// forwarding is the note of a sync's fast-forward, kept while git may have removed a file and not written its
// successor.
type forwarding struct {
	From git.OID `json:"from"`
	To   git.OID `json:"to"`
	// Then is the commit, with the same files as To, at which Branch is to end. It is empty for a plain fast-forward.
	Then   git.OID `json:"then,omitempty"`
	Branch string  `json:"branch,omitempty"`
}

func forwardingNote(r *repo.Repo) string {
	return filepath.Join(r.Home.GitDir, "notch-forwarding.json")
}

// forward moves home, under the landing lock, with a note for mendForward. It overwrites nothing of the user's.
// The way to a commit that does not descend from home's leads over a merge of the two, which the branch then drops.
func forward(ctx context.Context, r *repo.Repo, from git.Head, to git.OID) (err error) {
	move := forwarding{From: from.Commit, To: to}
	if !r.Home.Commits().Contains(ctx, to, from.Commit) {
		move.Then, move.Branch = to, from.Branch
		text := message.Own("move to the new base")
		move.To, err = r.Home.Commits().WriteSigned(ctx, to+"^{tree}", text, from.Commit, to)
		if err != nil {
			return err
		}
	}
	if err := disk.WriteNote(forwardingNote(r), move); err != nil {
		return err
	}
	err = r.Home.FastForward(ctx, move.From, move.To)
	if err == nil {
		err = move.finish(ctx, r)
	}
	if _, refused := errors.AsType[*git.InTheWayError](err); err == nil || refused {
		_ = os.Remove(forwardingNote(r))
	}
	return err
}

// finish takes the merge that led to the new base off the branch, unless somebody has built on it.
func (f forwarding) finish(ctx context.Context, r *repo.Repo) error {
	if f.Then == "" {
		return nil
	}
	tip, _, err := r.Home.Refs().Branch(ctx, f.Branch)
	if err != nil || tip != f.To {
		return err
	}
	return r.Home.Refs().MoveBranch(ctx, f.Branch, f.To, f.Then)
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
	if err := note.finish(ctx, r); err != nil {
		return err
	}
	return os.Remove(forwardingNote(r))
}

package share

import (
	"bytes"
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/notch/notch/internal/disk"
	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/state/internal/message"
	"github.com/notch/notch/state/internal/repo"
	"github.com/notch/notch/state/internal/statemerge"
)

// forwarding records a fast-forward in progress. git may be killed after removing a file and before writing the new
// version, and recoverForward repairs that from this record.
type forwarding struct {
	git.Advance
	// Edited holds the files that have uncommitted edits, and change too.
	Edited []git.Merged `json:"edited,omitempty"`
	// Then is the commit, with the same files as To, at which Branch is to end. It is empty for a plain fast-forward.
	Then   git.OID `json:"then,omitempty"`
	Branch string  `json:"branch,omitempty"`
}

func forwardingNote(r *repo.Repo) string {
	return filepath.Join(r.Home.GitDir, "notch-forwarding.json")
}

// forward moves home to a commit, keeping the user's uncommitted edits. The caller holds the landing lock. If the
// commit does not descend from home's, home first fast-forwards to a temporary merge of the two, which finish then
// drops.
func forward(ctx context.Context, r *repo.Repo, from git.Head, to git.OID) (err error) {
	var move forwarding
	if !r.Home.Commits().Contains(ctx, to, from.Commit) {
		move.Then, move.Branch = to, from.Branch
		text := message.Own("move to the new base")
		to, err = r.Home.Commits().WriteSigned(ctx, to+"^{tree}", text, from.Commit, to)
		if err != nil {
			return err
		}
	}
	carry, err := carrying(ctx, r)
	if err != nil {
		return err
	}
	move.Advance, move.Edited, err = r.Home.PlanAdvance(ctx, from.Commit, to, carry)
	if err != nil {
		return err
	}
	if err := disk.WriteNote(forwardingNote(r), move); err != nil {
		return err
	}
	err = move.writeEdited(r)
	if err == nil {
		err = move.Run(ctx, r.Home, true)
	}
	if err := move.settle(ctx, r); err != nil {
		return err
	}
	if _, refused := errors.AsType[*git.InTheWayError](err); err == nil || refused {
		_ = os.Remove(forwardingNote(r))
	}
	return err
}

// carrying merges a plan mark by mark, so that a tick beside an edited line is no conflict.
// It merges no other state file: one that has changed since the sync committed it calls for another round.
func carrying(ctx context.Context, r *repo.Repo) (git.Carry, error) {
	locations, err := r.GovernedPlans()
	isState := r.StateTest()
	byLines := func(base, ours, theirs []byte) ([]byte, bool, error) {
		return r.Home.Trees().MergeText(ctx, base, ours, theirs)
	}
	merge := func(path string, before, mine, after []byte) ([]byte, error) {
		for _, location := range locations {
			if location.File == path {
				return statemerge.PlanText(location, before, mine, after, byLines)
			}
		}
		if isState(path) {
			return nil, nil
		}
		return r.Home.MergeLines(ctx, before, mine, after)
	}
	return git.Carry{Own: func(string) bool { return false }, Merge: merge}, err
}

// writeEdited makes the incoming change in the files that the user has edited, unless one has been saved again.
func (f forwarding) writeEdited(r *repo.Repo) error {
	for _, file := range f.Edited {
		if !hasText(r, file.Path, file.Old) {
			return &git.InTheWayError{Paths: []string{file.Path}}
		}
		if err := r.Replace(file.Path, file.New); err != nil {
			return err
		}
	}
	return nil
}

func hasText(r *repo.Repo, path string, text []byte) bool {
	if !disk.AllLocal(path) || r.RequireNoLink(path) != nil {
		return false
	}
	found, err := r.Read(path)
	return err == nil && bytes.Equal(found, text)
}

// settle completes the move if git has made it, and otherwise puts the edited files back as they were.
func (f forwarding) settle(ctx context.Context, r *repo.Repo) error {
	if _, err := f.Settle(ctx, r.Home); err != nil {
		return err
	}
	if hasMovedFrom(ctx, r, f.From) {
		return f.finish(ctx, r)
	}
	for _, file := range f.Edited {
		if !hasText(r, file.Path, file.New) {
			continue
		}
		if err := r.Replace(file.Path, file.Old); err != nil {
			return err
		}
	}
	return nil
}

// finish drops the temporary merge that forward made, unless somebody has committed on top of it.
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

// afterRecovery returns the repository as it is after recoverForward.
// The missing file may be notch.toml, which names the remote.
func afterRecovery(ctx context.Context, r *repo.Repo) (*repo.Repo, error) {
	if _, torn := disk.ReadNote[forwarding](forwardingNote(r)); !torn || !r.InGit {
		return r, nil
	}
	unlock, err := r.Lock(ctx, repo.LandingLock)
	if err != nil {
		return nil, err
	}
	defer unlock()
	if err := recoverForward(ctx, r); err != nil {
		return nil, err
	}
	return repo.Open(r.Options)
}

// recoverForward puts back what a fast-forward that failed has left missing.
// A missing state file would pass for the user's deletion.
func recoverForward(ctx context.Context, r *repo.Repo) error {
	note, found := disk.ReadNote[forwarding](forwardingNote(r))
	if !found {
		return nil
	}
	if err := note.settle(ctx, r); err != nil {
		return err
	}
	if err := r.Home.RestoreMissing(ctx, note.From, note.To); err != nil {
		return err
	}
	return os.Remove(forwardingNote(r))
}

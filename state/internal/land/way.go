package land

import (
	"context"

	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/state/internal/work"
	"github.com/notch/notch/state/internal/workspace"
)

// way is how a task's work comes into home. Its steps run in this order, and any may return errHomeMoved.
type way interface {
	// prepare does the slow part, with no lock on the state: it commits the work, and checks it on home's code.
	prepare(ctx context.Context) error
	// build returns the commit that holds the work, given home's under the lock. It moves no branch.
	build(ctx context.Context, home git.OID) (git.Merge, error)
	// advance brings home from its commit to the one that was built.
	advance(ctx context.Context, from, to git.OID) error
}

func chooseWay(ctx context.Context, w *workspace.Workspace) (way, error) {
	merge, found, err := earlierMerge(ctx, w)
	switch {
	case err != nil:
		return nil, err
	case found:
		return mergedEarlier{merge: merge}, nil
	case w.State.Track.ChangesNoCode():
		return nothingToLand{}, nil
	case w.InWorktree():
		return mergeBranch{w: w}, nil
	}
	return commitInHome{w: w}, nil
}

// nothingToLand is the way of a task that only judges. Other ways take from it the steps that they do not need.
type nothingToLand struct{}

func (nothingToLand) prepare(context.Context) error { return nil }

func (nothingToLand) build(_ context.Context, home git.OID) (git.Merge, error) {
	return git.Merge{Commit: home, Onto: home}, nil
}

func (nothingToLand) advance(context.Context, git.OID, git.OID) error { return nil }

// commitInHome is the way of a task without a worktree, whose commits are home's as soon as they are made.
type commitInHome struct {
	nothingToLand
	w *workspace.Workspace
}

func (c commitInHome) prepare(ctx context.Context) error {
	if err := c.w.CommitWork(ctx, ""); err != nil {
		return err
	}
	committed := c.w.Files.Code
	if _, err := work.Recheck(ctx, c.w); err != nil || c.w.Files.Code == committed {
		return err
	}
	// The formatter has rewritten files, and the checks have seen that.
	return c.w.CommitWork(ctx, "")
}

func (c commitInHome) build(ctx context.Context, home git.OID) (git.Merge, error) {
	return git.Merge{Commit: home, Onto: c.w.Base}, requireChecked(ctx, c.w, home)
}

// requireChecked starts the landing over unless the commit or tree holds exactly the checked code.
func requireChecked(ctx context.Context, w *workspace.Workspace, object git.OID) error {
	same, err := w.HoldsCheckedCode(ctx, object)
	if err == nil && !same {
		return errHomeMoved
	}
	return err
}

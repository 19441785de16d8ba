package git

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// FastForward moves the checkout from one commit to its descendant, and
// overwrites no staged, unstaged, untracked or ignored file. It also finishes a
// fast-forward that was killed after it had written some of the files.
func (c Checkout) FastForward(ctx context.Context, from, to OID) error {
	return c.fastForward(ctx, c.forwardCall(to), from, to)
}

func (c Checkout) forwardCall(to OID) Call {
	return c.Command("merge", "--quiet", "--ff-only", "--no-squash", "--no-autostash", "--no-overwrite-ignore").
		With(string(to)).WithEnv(LandingVariable + "=" + string(to))
}

func (c Checkout) fastForward(ctx context.Context, forward Call, from, to OID) error {
	refusal := forward.Run(ctx)
	failure, failed := errors.AsType[*Error](refusal)
	if !failed {
		return refusal
	}
	c.removeHalfWritten(ctx, failure, from, to)
	theirs, written, err := c.obstacles(ctx, from, to)
	switch {
	case err != nil:
		return errors.Join(refusal, err)
	case len(theirs) > 0:
		return &InTheWayError{Paths: theirs}
	case len(written) == 0:
		return refusal
	}
	if err := c.updateIndex(written).Run(ctx); err != nil {
		return err
	}
	return forward.Run(ctx)
}

// LandingVariable tells the hooks of a FastForward which commit notch itself is moving to.
const LandingVariable = "NOTCH_LANDING"

// InTheWayError names the user's files that a fast-forward would have overwritten.
type InTheWayError struct{ Paths []string }

func (e *InTheWayError) Error() string { return "in the way: " + strings.Join(e.Paths, ", ") }

// removeHalfWritten deletes the files that git says it failed to write, which would otherwise look like the user's
// edits. Nothing is lost, since git only overwrites files that have no uncommitted changes.
func (c Checkout) removeHalfWritten(ctx context.Context, failure *Error, from, to OID) {
	const complaint = "unable to write file " // git translates only the "error: " before it
	if !strings.Contains(failure.Output, complaint) {
		return
	}
	for _, path := range c.PathsBetween(ctx, from, to) {
		if strings.Contains(failure.Output+"\n", complaint+path+"\n") {
			_ = os.Remove(filepath.Join(c.Root, path))
		}
	}
}

// RestoreMissing writes again the files that a failed FastForward has left missing, unless the checkout has moved
// since.
func (c Checkout) RestoreMissing(ctx context.Context, from, to OID) error {
	if head, err := c.Head(ctx); err != nil || head.Commit != from {
		return err
	}
	var missing []string
	for _, file := range c.UncommittedBetween(ctx, from, to) {
		if file.Deleted && !file.Staged {
			missing = append(missing, file.Path)
		}
	}
	if len(missing) == 0 {
		return nil
	}
	err := c.Command("checkout-index", "--index", "-z", "--stdin").Paths(missing).WithoutHooks().Run(ctx)
	if failure, failed := errors.AsType[*Error](err); failed {
		c.removeHalfWritten(ctx, failure, from, to)
	}
	return err
}

// obstacles sorts the uncommitted files on the paths that differ between two
// commits into the user's own, and those that already hold the new content.
func (c Checkout) obstacles(ctx context.Context, from, to OID) (theirs, written []string, err error) {
	changes, err := c.Trees().Diff(ctx, from, to)
	if err != nil || len(changes) == 0 {
		return nil, nil, err
	}
	for batch := range slices.Chunk(Paths(changes), 500) {
		files, err := c.StatusOf(ctx, batch...)
		if err != nil {
			return nil, nil, err
		}
		for _, file := range files {
			switch {
			case !file.Staged && file.Deleted:
			case !file.Staged && c.workingFileMatches(ctx, to, file.Path):
				written = append(written, file.Path)
			case !file.Staged || !c.stagedFileMatches(ctx, to, file.Path):
				theirs = append(theirs, file.Path)
			}
		}
	}
	return theirs, written, nil
}

// workingFileMatches reports whether the working file is the commit's.
func (c Checkout) workingFileMatches(ctx context.Context, commit OID, path string) bool {
	want, _, _ := c.Refs().Resolve(ctx, string(commit)+":"+path)
	got, err := c.Command("hash-object", "--", path).OID(ctx)
	return err == nil && got == want
}

// stagedFileMatches reports whether the staged file is the commit's.
func (c Checkout) stagedFileMatches(ctx context.Context, commit OID, path string) bool {
	want, _, _ := c.Refs().Resolve(ctx, string(commit)+":"+path)
	got, _, _ := c.Refs().Resolve(ctx, ":0:"+path)
	return got == want
}

// PathsBetween returns the paths that differ between two commits, or none when git cannot tell.
func (c Checkout) PathsBetween(ctx context.Context, a, b OID) []string {
	paths, _ := c.Trees().Changed(ctx, a, b)
	return paths
}

// UncommittedBetween returns the uncommitted files on the paths that differ between two commits.
func (c Checkout) UncommittedBetween(ctx context.Context, a, b OID) []Uncommitted {
	files, _ := c.Status(ctx)
	if len(files) == 0 {
		return nil
	}
	paths := slices.Sorted(slices.Values(c.PathsBetween(ctx, a, b)))
	return slices.DeleteFunc(files, func(file Uncommitted) bool {
		_, found := slices.BinarySearch(paths, file.Path)
		return !found
	})
}

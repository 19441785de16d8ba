package git

import (
	"bytes"
	"context"
	"maps"
	"slices"
)

// Resolved stages the files as a conflict's resolution, and writes them to the checkout.
func (c Checkout) Resolved(ctx context.Context, files map[string][]byte) error {
	if len(files) == 0 {
		return nil
	}
	stage, err := c.staging(ctx, files)
	if err == nil {
		err = stage.Run(ctx)
	}
	if err != nil {
		return err
	}
	return c.Command("checkout-index", "--force", "--index", "-z", "--stdin").Paths(slices.Collect(maps.Keys(files))).Run(ctx)
}

// Conclude commits a merge whose conflicts are settled, or takes a rebase on to its next stop. The user's hooks run.
func (c Checkout) Conclude(ctx context.Context, operation Operation) error {
	k := c.Command(string(operation), "--continue")
	k.Once = true
	return k.Run(ctx)
}

// MoveTo points the branch and the index at a commit, and leaves the working files alone.
func (c Checkout) MoveTo(ctx context.Context, commit OID) error {
	return c.Command("reset", "--quiet", "--mixed", string(commit)).WithoutHooks().Run(ctx)
}

// SwitchTo points the branch at any commit and checks that out. It overwrites no uncommitted or ignored file.
func (c Checkout) SwitchTo(ctx context.Context, commit OID) error {
	head, err := c.Head(ctx)
	if err != nil {
		return err
	}
	return c.Command("checkout", "--quiet", "--no-overwrite-ignore", "-B", head.Branch, string(commit), "--").WithoutHooks().Run(ctx)
}

// Conflicts returns the paths that a merge or a rebase has left unmerged.
func (c Checkout) Conflicts(ctx context.Context) ([]string, error) {
	files, err := c.Status(ctx)
	var paths []string
	for _, file := range files {
		if file.Conflict {
			paths = append(paths, file.Path)
		}
	}
	return paths, err
}

// MarkedConflicts counts the conflicts that git has marked in a text.
func MarkedConflicts(text []byte) int {
	return bytes.Count(append([]byte("\n"), text...), []byte("\n<<<<<<< "))
}

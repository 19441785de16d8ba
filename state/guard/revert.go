package guard

import (
	"context"
	"slices"

	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/state/internal/history"
	"github.com/notch/notch/state/internal/invariant"
	"github.com/notch/notch/state/internal/journal"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/repo"
)

// change returns what the commit does to its first parent.
func (p *proposedCommit) change(ctx context.Context) invariant.Change {
	return invariant.Change{
		Paths: p.paths, Before: p.blobs.At(p.parent), After: p.read, LastStep: p.past(ctx).Behind(ctx, p.parent),
	}
}

func (p *proposedCommit) past(ctx context.Context) history.Past {
	return history.Past{
		Checkout:  p.repo.Here,
		Files:     func(commit git.OID) journal.ReadFile { return p.blobs.At(commit) },
		Differing: func(from git.OID) ([]string, error) { return p.changedPaths(ctx, from) },
	}
}

// withoutUndone drops the paths changed by any task's commit that this commit reverts.
func (p *proposedCommit) withoutUndone(ctx context.Context, locations []plan.Location, paths []string) []string {
	for _, location := range locations {
		for _, step := range invariant.Undone(location, p.change(ctx)) {
			paths = slices.DeleteFunc(paths, repo.Among(step.Paths))
		}
	}
	return paths
}

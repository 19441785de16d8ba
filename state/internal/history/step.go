package history

import (
	"context"
	"slices"

	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/state/internal/invariant"
	"github.com/notch/notch/state/internal/journal"
)

// Past is the history of a commit that is being judged, in which the rules look for what a revert undoes.
type Past struct {
	Checkout git.Checkout
	// Files reads a commit, and Differing names the paths at which the judged one differs from it.
	Files     func(git.OID) journal.ReadFile
	Differing func(git.OID) ([]string, error)
}

// Behind returns the invariant.Change.LastStep function for a change from that parent. If git fails, no step is found.
func (p Past) Behind(ctx context.Context, parent git.OID) func(file string) (invariant.Step, bool) {
	known := map[string]invariant.Step{}
	return func(file string) (invariant.Step, bool) {
		step, asked := known[file]
		if !asked && parent != "" {
			step = p.lastStep(ctx, parent, file)
			known[file] = step
		}
		return step, step.Before != nil
	}
}

func (p Past) lastStep(ctx context.Context, tip git.OID, file string) invariant.Step {
	node, err := p.Checkout.Commits().LastChange(ctx, tip, file)
	if err != nil || len(node.Parents) == 0 {
		return invariant.Step{}
	}
	paths, err := p.Checkout.Trees().Changed(ctx, node.Parents[0], node.Commit)
	if err != nil {
		return invariant.Step{}
	}
	differing, err := p.Differing(node.Commit)
	if err != nil {
		return invariant.Step{}
	}
	slices.Sort(differing)
	standing := slices.DeleteFunc(slices.Clone(paths), func(name string) bool {
		_, differs := slices.BinarySearch(differing, name)
		return differs
	})
	return invariant.Step{
		Before: p.Files(node.Parents[0]), After: p.Files(node.Commit), Paths: paths, Standing: standing,
	}
}

// past returns the history of a commit that has been made.
func (w *walk) past(ctx context.Context, commit git.OID) Past {
	files := func(id git.OID) journal.ReadFile {
		revision, err := w.Objects.Commit(id)
		if err != nil {
			return func(string) ([]byte, error) { return nil, err }
		}
		return revision.Files.Read
	}
	differing := func(from git.OID) ([]string, error) { return w.Checkout.Trees().Changed(ctx, from, commit) }
	return Past{Checkout: w.Checkout, Files: files, Differing: differing}
}

package worktree

import (
	"context"
	"maps"
	"os"
	"slices"

	"github.com/notch/notch/internal/background"
	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/internal/git/snapshots"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/local"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/repo"
	"github.com/notch/notch/state/internal/store"
)

// SnapshotScope says which files of a tree are not a task's work. A plan counts whether
// it is in home or only in the tree, so that archiving one makes no evidence stale.
func SnapshotScope(
	s *store.Snapshot, tree git.Checkout, saved local.State, kept []string, base git.OID,
) (snapshots.Scope, error) {
	plans := s.AllPlans()
	if tree != s.Repo.Home {
		found, err := plan.Discover(os.DirFS(tree.Root), s.Repo.Patterns())
		if err != nil {
			return snapshots.Scope{}, err
		}
		plans = append(plans, found...)
	}
	return snapshots.Scope{
		IsState: repo.StateOf(plans), Base: base,
		Frozen: slices.Concat(kept, saved.MadeBySetup(tree.Root)), Scratch: slices.Collect(maps.Keys(saved.Copied())),
	}, nil
}

// TakeSnapshot returns the tree's working files as they are now.
func TakeSnapshot(ctx context.Context, tree git.Checkout, scope snapshots.Scope) (snapshots.Snapshot, error) {
	snapshotter, err := snapshots.New(ctx, tree, scope)
	if err != nil {
		return snapshots.Snapshot{}, err
	}
	defer snapshotter.Close()
	snapshot, err := snapshotter.Whole(ctx)
	if err != nil {
		return snapshot, err
	}
	snapshot.Code, err = snapshotter.Code(ctx)
	return snapshot, err
}

// Uncommitted returns the paths of the tree's uncommitted files, sorted and never nil.
func Uncommitted(ctx context.Context, tree git.Checkout) ([]string, error) {
	files, err := tree.Status(ctx)
	names := []string{}
	for _, file := range files {
		names = append(names, file.Path)
	}
	slices.Sort(names)
	return names, err
}

// changesIfHidden returns how the working files differ from the scope's base, where git's status may not show that.
func changesIfHidden(ctx context.Context, tree git.Checkout, scope snapshots.Scope) ([]git.Change, error) {
	if hides, err := tree.HidesFiles(ctx); err != nil || !hides {
		return nil, err
	}
	snapshot, err := TakeSnapshot(ctx, tree, scope)
	if err != nil {
		return nil, err
	}
	return tree.Trees().Diff(ctx, scope.Base, snapshot.Whole)
}

// UncommittedCode lists home's uncommitted files, other than state and what setup made.
func UncommittedCode(ctx context.Context, s *store.Snapshot, head git.Head) ([]string, error) {
	home := s.Repo.Home
	scope, err := SnapshotScope(s, home, local.State{}, nil, head.Commit)
	if err != nil {
		return nil, err
	}
	hidden := background.Start(func() ([]git.Change, error) { return changesIfHidden(ctx, home, scope) })
	dirty, err := Uncommitted(ctx, home)
	if err != nil {
		return nil, err
	}
	changes, err := hidden()
	dirty = append(dirty, git.Paths(changes)...)
	slices.Sort(dirty)
	return slices.DeleteFunc(slices.Compact(dirty), func(name string) bool {
		return scope.IsState(name) || s.Local.Tasks[local.HomeID].IsScratch(home.Root, name)
	}), err
}

// HomeCode identifies the code that a task without a worktree has in home.
func HomeCode(ctx context.Context, tx *store.Transaction, state flow.Task) (*flow.Code, error) {
	s := tx.Snapshot
	scope, err := SnapshotScope(s, s.Repo.Home, s.Local.Tasks[plan.ID(state.ID)], state.Claim.Kept, tx.Head.Commit)
	if err != nil {
		return nil, err
	}
	snapshot, err := TakeSnapshot(ctx, s.Repo.Home, scope)
	return &flow.Code{
		Tree: flow.Hash(snapshot.Code), Snapshot: flow.Hash(snapshot.Whole),
		Head: flow.Hash(tx.Head.Commit), Base: state.Claim.Base,
	}, err
}

package worktree

import (
	"context"
	"maps"
	"slices"

	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/internal/git/submodule"
	"github.com/notch/notch/internal/prose"
	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state/internal/config"
	"github.com/notch/notch/state/internal/store"
)

const checkOutSubmodules = "git submodule update --init --recursive"

// UpdateSubmodules returns the command that moves the tree's submodules to the commits that it records.
func UpdateSubmodules(tree git.Checkout) string {
	return shell.Join("git", "-C", tree.Root, "submodule", "update", "--recursive")
}

// MoveSubmodules has home's submodules follow a fast-forward. Left behind, they would be moved back by the next
// `git commit -a`.
func MoveSubmodules(ctx context.Context, s *store.Snapshot, from, to git.OID, donor git.Checkout) {
	if stuck, _ := submodule.Follow(ctx, s.Repo.Home, from, to, donor); len(stuck) > 0 {
		s.Note("These submodules have moved, and their checkouts could not follow: %s. Run: %s",
			prose.SomeOf(stuck), UpdateSubmodules(s.Repo.Home))
	}
}

// NoteEmptySubmodules warns of submodules that home has checked out, and a new worktree has not.
func NoteEmptySubmodules(ctx context.Context, s *store.Snapshot, tree git.Checkout) {
	links, _ := submodule.Links(ctx, tree)
	var empty []string
	for _, link := range links {
		_, here := submodule.At(tree, link.Path)
		if _, atHome := submodule.At(s.Repo.Home, link.Path); atHome && !here {
			empty = append(empty, link.Path)
		}
	}
	if len(empty) > 0 {
		s.Note("These submodules are not checked out in the worktree: %s. "+
			"To work in them, put `%s` in checks.setup of %s.",
			prose.SomeOf(empty), checkOutSubmodules, config.FileName)
	}
}

// workInSubmodules returns what would go with a worktree, and git's status of it does not show.
func workInSubmodules(ctx context.Context, s *store.Snapshot, tree git.Checkout) (work []string, err error) {
	links, err := submodule.Links(ctx, tree)
	for _, link := range links {
		work = append(work, submodule.Strays(ctx, tree, link.Path)...)
	}
	if err != nil {
		return nil, err
	}
	subs, err := submodule.All(ctx, tree)
	repositories := submodule.RetiredModules(tree, subs)
	for name, sub := range subs {
		// A retired one may have the name that is now another's path.
		if retired, taken := repositories[name]; taken {
			repositories[name+" (removed)"] = retired
		}
		repositories[name] = sub
	}
	for _, name := range slices.Sorted(maps.Keys(repositories)) {
		atHome, _ := submodule.At(s.Repo.Home, name)
		more, err := submodule.HoldsMoreThan(ctx, repositories[name], atHome)
		if err != nil {
			return nil, err
		}
		if more {
			work = append(work, "unpushed commits in submodule "+name)
		}
	}
	return work, err
}

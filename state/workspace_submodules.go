package state

import (
	"context"
	"maps"
	"slices"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state/internal/config"
)

const checkOutSubmodules = "git submodule update --init --recursive"

func updateSubmodules(tree git.Checkout) string {
	return shell.Join("git", "-C", tree.Root, "submodule", "update", "--recursive")
}

// requireSeen refuses working files that the checks would see, and that the snapshot does not stand for.
func (w *workspace) requireSeen(snapshot git.Snapshot) error {
	switch {
	case len(snapshot.Unseen) > 0:
		return w.nestedRepository(snapshot.Unseen)
	case len(snapshot.Strays) > 0:
		return fault.New(fault.Refused, "nested_repository", "these lie in a submodule that is not checked out, where no commit would hold them: %s. "+
			"Move them aside, check the submodule out, and commit them in it", someOf(snapshot.Strays)).WithFix("%s --init", updateSubmodules(w.tree))
	case len(snapshot.Lagging) > 0:
		return fault.New(fault.Refused, "submodule_behind", "these submodules are checked out at a commit that lacks the recorded one, as after a rebase: %s. "+
			"If the task moves one there on purpose, `git add` it", someOf(snapshot.Lagging)).
			WithFix("%s -- %s", updateSubmodules(w.tree), shell.Pathspecs(snapshot.Lagging...))
	}
	return nil
}

func (w *workspace) nestedRepository(names []string) error {
	return fault.New(fault.Refused, "nested_repository", "these are git repositories of their own, with content that this one's commits would not hold: %s. "+
		"Commit in a submodule; ignore any other, or remove its .git, after `git rm --cached` if it was added", someOf(names)).WithFix("git -C %s status", shell.Quote(w.tree.Root))
}

// requireDeclared refuses a repository that `git add` has taken for a submodule: no clone could fetch it.
func (w *workspace) requireDeclared() error {
	embedded := slices.DeleteFunc(slices.Clone(w.work), func(c git.Change) bool { return c.LinkTo == "" || c.LinkFrom != "" || w.tree.Declares(c.Path) })
	if len(embedded) == 0 {
		return nil
	}
	return w.nestedRepository(paths(embedded))
}

// followHome moves the task's submodules as home has moved them. It goes before the rebase, so that no kill leaves one behind.
func (w *workspace) followHome(ctx context.Context) error {
	stuck, err := w.tree.Follow(ctx, w.base, w.homeHead.Commit, w.repo.home)
	if err != nil {
		return err
	} else if len(stuck) == 0 {
		return w.tree.EmptyDropped(w.base, w.homeHead.Commit)
	}
	return fault.New(fault.Refused, "submodule_behind", "%s has moved these submodules to commits that the task's worktree cannot fetch or check out: %s", w.homeHead.Branch, someOf(stuck)).
		WithFix("%s && notch done %s", updateSubmodules(w.repo.home), w.task.ID)
}

// moveSubmodules has home's submodules follow a fast-forward. Left behind, they would be moved back by the next `git commit -a`.
func (l *ledger) moveSubmodules(ctx context.Context, from, to git.OID, donor git.Checkout) {
	if stuck, _ := l.repo.home.Follow(ctx, from, to, donor); len(stuck) > 0 {
		l.note("These submodules have moved, and their checkouts could not follow: %s. Run: %s", someOf(stuck), updateSubmodules(l.repo.home))
	}
}

// noteUnpushed warns of a landing that other clones cannot check out yet.
func (w *workspace) noteUnpushed() {
	for _, change := range w.work {
		if change.LinkTo == "" {
			continue
		}
		if sub, checkedOut := w.tree.Submodule(change.Path); checkedOut && sub.Unpushed(change.LinkTo) {
			w.note("Submodule %s is now at %s, which is on no branch of its remote. Push it, or no other checkout can have it.", change.Path, change.LinkTo.Short())
		}
	}
}

// noteEmptySubmodules warns of submodules that home has checked out, and a new worktree has not.
func (l *ledger) noteEmptySubmodules(tree git.Checkout) {
	links, _ := tree.Links()
	var empty []string
	for _, link := range links {
		_, here := tree.Submodule(link.Path)
		if _, atHome := l.repo.home.Submodule(link.Path); atHome && !here {
			empty = append(empty, link.Path)
		}
	}
	if len(empty) > 0 {
		l.note("These submodules are not checked out in the worktree: %s. If the checks need them, put `%s` in checks.setup of %s.", someOf(empty), checkOutSubmodules, config.FileName)
	}
}

// workInSubmodules returns what would go with a worktree, and git's status of it does not show.
func (l *ledger) workInSubmodules(tree git.Checkout) (work []string, err error) {
	links, err := tree.Links()
	for _, link := range links {
		work = append(work, tree.Strays(link.Path)...)
	}
	if err != nil {
		return nil, err
	}
	subs, err := tree.Submodules()
	repositories := tree.RetiredModules(subs)
	for name, sub := range subs {
		// A retired one may have the name that is now another's path.
		if retired, taken := repositories[name]; taken {
			repositories[name+" (removed)"] = retired
		}
		repositories[name] = sub
	}
	for _, name := range slices.Sorted(maps.Keys(repositories)) {
		atHome, _ := l.repo.home.Submodule(name)
		if more, err := repositories[name].HoldsMoreThan(atHome); err != nil {
			return nil, err
		} else if more {
			work = append(work, "unpushed commits in submodule "+name)
		}
	}
	return work, err
}

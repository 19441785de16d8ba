package state

import (
	"path/filepath"

	"github.com/notch/notch/internal/git"
)

// relinkCopies gives a copied repository its own worktrees: the one that here is, and those of its tasks. Until then
// git, run in one, acts on the original. One that cannot be relinked is not taken for this repository's.
func relinkCopies(here git.Checkout) {
	for _, tree := range here.Unlinked() {
		bound, isTask := readPrivate[binding](bindingPath(tree.Checkout))
		if tree.Root != here.Root && (!isTask || !tree.Copied) {
			continue
		}
		if isTask && !sharesRepository(here, bound.Home) {
			bound.Home = alongside(bound.Home, tree.OldRoot, tree.Root)
			if home, unlinked := git.UnlinkedAt(bound.Home); unlinked && home.CommonDir == here.CommonDir {
				_ = home.Relink()
			}
			_ = writePrivate(bindingPath(tree.Checkout), bound)
		}
		_ = tree.Relink()
	}
}

func sharesRepository(checkout git.Checkout, root string) bool {
	other, ok := git.At(root)
	return ok && other.CommonDir == checkout.CommonDir
}

// alongside returns where a path is, if it has come along with a folder that went from one place to another.
func alongside(path, from, to string) string {
	relative, err := filepath.Rel(from, path)
	if err != nil {
		return path
	}
	return filepath.Join(to, relative)
}

// rehomed returns a site that was written before the repository was copied or moved, as it would be written now.
func (r *Repo) rehomed(s site) site {
	if s.Home == "" || s.Home == r.home.Root || sharesRepository(r.home, s.Home) {
		return s
	}
	if s.Worktree != "" && !sharesRepository(r.home, s.Worktree) {
		// A worktree outside a repository that has moved stays where it was, and names a record that is gone.
		_, inside := within(s.Home, s.Worktree)
		if inside || !r.exists(s.Worktree) || r.home.Foreign(s.Worktree) {
			s.Worktree = alongside(s.Worktree, s.Home, r.home.Root)
		}
	}
	s.Home = r.home.Root
	return s
}

package repo

import (
	"path/filepath"

	"github.com/notch/notch/internal/disk"
	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/state/internal/plan"
)

// Binding ties a worktree to its task. It lies in the worktree's own git directory, and goes with it.
type Binding struct {
	Home string  `json:"home"`
	Plan string  `json:"plan"`
	Task plan.ID `json:"task"`
	// Branch is kept here because archiving the plan moves the journal that also has it.
	Branch string `json:"branch,omitempty"`
}

// BindingPath returns the file that holds a worktree's Binding.
func BindingPath(tree git.Checkout) string { return filepath.Join(tree.GitDir, "notch-task.json") }

// HomeOf returns the checkout that keeps state for commands run in here, and the task whose worktree that is, if any.
func HomeOf(here git.Checkout) (git.Checkout, *Binding) {
	if here.GitDir == here.CommonDir || here.RequireOwn() != nil {
		return here, nil
	}
	b, found := disk.ReadNote[Binding](BindingPath(here))
	if !found || !b.Task.Valid() || !disk.AllLocal(b.Plan) {
		return here, nil
	}
	if home, ok := git.At(b.Home); ok && home.CommonDir == here.CommonDir {
		return home, &b
	}
	// The repository has been moved.
	if home, ok := here.Main(); ok {
		return home, &b
	}
	return here, nil
}

// relinkCopies points the worktrees of a copied repository at the copy: the current one, and those of its tasks. Until
// then, git run in one acts on the original. One that cannot be relinked is treated as another repository's.
func relinkCopies(here git.Checkout) {
	for _, tree := range here.Unlinked() {
		bound, isTask := disk.ReadNote[Binding](BindingPath(tree.Checkout))
		if tree.Root != here.Root && (!isTask || !tree.Copied) {
			continue
		}
		if isTask && !SharesRepository(here, bound.Home) {
			bound.Home = disk.Alongside(bound.Home, tree.OldRoot, tree.Root)
			if home, unlinked := git.UnlinkedAt(bound.Home); unlinked && home.CommonDir == here.CommonDir {
				_ = home.Relink()
			}
			_ = disk.WriteNote(BindingPath(tree.Checkout), bound)
		}
		_ = tree.Relink()
	}
}

// SharesRepository reports whether the folder root is a checkout of the same repository.
func SharesRepository(checkout git.Checkout, root string) bool {
	other, ok := git.At(root)
	return ok && other.CommonDir == checkout.CommonDir
}

package state

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"

	"github.com/notch/notch/internal/git"
)

func (f *finalRun) path() string { return filepath.Join(f.worktreeDir(), f.slug(), f.folder) }

func (f *finalRun) addTree(ctx context.Context, commit git.OID) error {
	f.removeTree()
	unlock, err := f.repo.lock(ctx, worktreesLock)
	if err != nil {
		return err
	}
	defer unlock()
	if err := cmp.Or(f.excludeWorktrees(), f.repo.home.AddWorktree(f.path(), "", commit)); err != nil {
		return err
	}
	f.tree, _ = git.At(f.path())
	return nil
}

// removeTree also clears what a killed gate left. Nobody works in that tree.
func (f *finalRun) removeTree() {
	unlock, err := f.repo.lock(context.Background(), worktreesLock)
	if err != nil {
		return
	}
	defer unlock()
	trees, _ := f.repo.home.Worktrees()
	if i := slices.IndexFunc(trees, func(t git.Worktree) bool {
		return t.Branch == "" && filepath.Base(t.Path) == f.folder && sameFolder(t.Path, f.path())
	}); i >= 0 {
		if trees[i].Unfinished {
			_ = f.repo.home.Settle(trees[i])
		}
		_ = f.repo.home.RemoveWorktree(trees[i].Path)
		f.tidyAfter(f.path())
	}
	_ = f.forgetSite(f.id)
}

func sameFolder(a, b string) bool {
	resolved, err := filepath.EvalSymlinks(b)
	return a == b || err == nil && a == resolved
}

// discardWorktree removes a worktree that only checks have run in, however far it was made.
func (r *Repo) discardWorktree(tree git.Worktree) error {
	if tree.Unfinished {
		if err := r.home.Settle(tree); err != nil || !git.Populated(tree.Path) {
			return err
		}
	}
	return r.home.RemoveWorktree(tree.Path)
}

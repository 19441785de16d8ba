package state

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"

	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/state/internal/plan"
)

// checkTree is a worktree that a command makes for its checks. Nobody works in it.
type checkTree struct {
	*ledger
	// id stands where a task's would, and folder names the worktree.
	id     plan.ID
	folder string
	tree   git.Checkout
}

func (c *checkTree) path() string { return filepath.Join(c.worktreeDir(), c.slug(), c.folder) }

func (c *checkTree) addTree(ctx context.Context, commit git.OID) error {
	c.removeTree()
	unlock, err := c.repo.lock(ctx, worktreesLock)
	if err != nil {
		return err
	}
	defer unlock()
	if err := cmp.Or(c.excludeWorktrees(), c.repo.home.AddWorktree(c.path(), "", commit)); err != nil {
		return err
	}
	c.tree, _ = git.At(c.path())
	return nil
}

// removeTree also clears what a killed command left.
func (c *checkTree) removeTree() {
	unlock, err := c.repo.lock(context.Background(), worktreesLock)
	if err != nil {
		return
	}
	defer unlock()
	trees, _ := c.repo.home.Worktrees()
	if i := slices.IndexFunc(trees, func(t git.Worktree) bool {
		return t.Branch == "" && filepath.Base(t.Path) == c.folder && sameFolder(t.Path, c.path())
	}); i >= 0 {
		if trees[i].Unfinished {
			_ = c.repo.home.Settle(trees[i])
		}
		_ = c.repo.home.RemoveWorktree(trees[i].Path)
		c.tidyAfter(c.path())
	}
	_ = c.forgetSite(c.id)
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

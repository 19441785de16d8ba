package state

import (
	"context"
	"path/filepath"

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

func (c *checkTree) path() string { return c.placeFor(c.folder) }

func (c *checkTree) addTree(ctx context.Context, commit git.OID) error {
	c.removeTree()
	unlock, err := c.repo.lock(ctx, worktreesLock)
	if err != nil {
		return err
	}
	defer unlock()
	if err := c.excludeWorktrees(); err != nil {
		return err
	}
	if err := c.repo.home.AddWorktree(c.path(), "", commit); err != nil {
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
	home, path := c.repo.home, c.path()
	home.Repair(path)
	_ = home.ClearTornRecords()
	trees, _ := home.Worktrees()
	for _, tree := range trees {
		if tree.Branch != "" || tree.Foreign || filepath.Base(tree.Path) != c.folder || !sameFolder(tree.Path, path) {
			continue
		}
		if tree.Path == c.tree.Root {
			// This command made it, so all that it holds came from setup and the checks.
			err = home.RemoveWorktree(tree.Path)
		} else {
			var notes []string
			notes, err = c.repo.discardLeftover(tree, c.sites[c.id])
			c.said.notes = append(c.said.notes, notes...)
		}
		if err != nil {
			c.note("%s could not be removed: %v", tree.Path, err)
		}
		c.tidyAfter(path)
	}
	_ = c.forgetSite(c.id)
}

func sameFolder(a, b string) bool {
	resolved, err := filepath.EvalSymlinks(b)
	return a == b || err == nil && a == resolved
}

// discardLeftover removes a worktree that a killed command made for its checks, however far it was made. Somebody may
// have been in it since, so its ignored files are kept, and the notes name them.
func (r *Repo) discardLeftover(tree git.Worktree, place site) (notes []string, err error) {
	if tree.Unfinished {
		if err := r.home.Settle(tree); err != nil || !git.Populated(tree.Path) {
			return nil, err
		}
	}
	if checkout, there := git.At(tree.Path); there && !checkout.Locked() {
		own, err := ownFiles(checkout, place)
		if err != nil {
			return nil, err
		}
		notes, err = r.keep(checkout, filepath.Join("checks", filepath.Base(tree.Path)), own)
		if err != nil {
			return notes, err
		}
	}
	return notes, r.home.RemoveWorktree(tree.Path)
}

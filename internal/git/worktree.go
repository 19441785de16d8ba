package git

import (
	"os"
	"path/filepath"
	"strings"
	"time"
)

// Worktree is a checkout as the repository has it on record. Its folder may be gone.
type Worktree struct {
	Path   string
	Branch string
	// Unfinished is true when the AddWorktree that made it was killed.
	Unfinished bool
}

// addingReason locks a worktree until its files are all there.
const addingReason = "notch is adding it"

// Worktrees lists the repository's checkouts. git is not safe against concurrent
// changes to that list, so callers of this and of the methods below hold a lock.
func (c Checkout) Worktrees() ([]Worktree, error) {
	records, err := c.git("worktree", "list", "--porcelain", "-z").records()
	var trees []Worktree
	for _, record := range records {
		switch key, value, _ := strings.Cut(record, " "); key {
		case "worktree":
			trees = append(trees, Worktree{Path: filepath.Clean(value)})
		case "branch":
			trees[len(trees)-1].Branch = strings.TrimPrefix(value, "refs/heads/")
		case "locked":
			trees[len(trees)-1].Unfinished = value == addingReason
		}
	}
	return trees, err
}

// AddWorktree checks branch out at path. With a commit to start from, it makes the
// branch too; with no branch, it checks that commit out alone.
func (c Checkout) AddWorktree(path, branch string, from OID) error {
	args := []string{"worktree", "add", "--quiet", "--lock", "--reason", addingReason}
	switch {
	case branch == "":
		args = append(args, "--detach", "--", path, string(from))
	case from == "":
		args = append(args, "--", path, branch)
	default:
		args = append(args, "--no-track", "-b", branch, "--", path, string(from))
	}
	// git also fails when only the user's post-checkout hook did.
	if err := c.git(args...).run(); err != nil && !Populated(path) {
		return err
	}
	return c.git("worktree", "unlock", "--", path).run()
}

// Populated reports whether path is a checkout whose files were all written. git writes the index last.
func Populated(path string) bool {
	tree, ok := At(path)
	return ok && exists(filepath.Join(tree.GitDir, "index"))
}

// Settle finishes an unfinished worktree, or clears it away when it never got its files.
func (c Checkout) Settle(tree Worktree) error {
	if Populated(tree.Path) {
		return c.git("worktree", "unlock", "--", tree.Path).run()
	}
	if err := os.RemoveAll(tree.Path); err != nil {
		return err
	}
	return c.git("worktree", "remove", "--force", "--force", "--", tree.Path).run()
}

// RemoveWorktree deletes a worktree with whatever is in it. One that the user has locked is refused.
func (c Checkout) RemoveWorktree(path string) error {
	return c.git("worktree", "remove", "--force", "--", path).run()
}

// Repair links a worktree to its repository again, after the two were moved together.
func (c Checkout) Repair(path string) {
	if _, linked := At(path); !linked && exists(filepath.Join(path, ".git")) {
		_ = c.git("worktree", "repair", "--", path).run()
	}
}

// Freshen rewrites, once, the index that a new worktree was made with. Its files date from the same
// second, so until then git must read every one of them to know that it is unchanged.
func (c Checkout) Freshen() {
	index, indexErr := os.Stat(filepath.Join(c.GitDir, "index"))
	made, madeErr := os.Stat(filepath.Join(c.GitDir, "commondir"))
	if indexErr != nil || madeErr != nil || time.Since(index.ModTime()) < time.Second || index.ModTime().Sub(made.ModTime()).Abs() >= time.Second {
		return
	}
	k := c.git("update-index", "-q", "--refresh", "--force-write-index").withoutHooks()
	k.once = true
	_ = k.run()
}

package git

import (
	"errors"
	"io/fs"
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
	// Foreign is true when the folder is another repository's worktree, of which this one is a copy.
	Foreign bool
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
			trees = append(trees, Worktree{Path: filepath.Clean(value), Foreign: len(trees) > 0 && c.Foreign(value)})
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
	keys, encrypted := c.cryptKeys()
	if encrypted {
		args = append(args, "--no-checkout")
	}
	if branch != "" {
		c.clearBranchLock(branch)
	}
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
	if tree, made := At(path); made && encrypted {
		if err := tree.checkOutWith(keys); err != nil {
			return errors.Join(err, c.Settle(Worktree{Path: tree.Root}))
		}
	}
	return c.git("worktree", "unlock", "--", path).run()
}

// cryptKeys returns the folder of git-crypt's keys, which it looks for in each worktree's own git directory.
func (c Checkout) cryptKeys() (string, bool) {
	for _, gitDir := range []string{c.GitDir, c.CommonDir} {
		if keys := filepath.Join(gitDir, "git-crypt"); exists(keys) {
			return keys, true
		}
	}
	return "", false
}

// checkOutWith does the rest of `git worktree add`, once the worktree has the keys. They are linked, so that
// `git-crypt lock` leaves no copy behind, and by a relative path, so that a copied repository uses its own.
func (c Checkout) checkOutWith(keys string) error {
	relative, err := filepath.Rel(c.GitDir, keys)
	if err != nil {
		return err
	}
	if err := os.Symlink(relative, filepath.Join(c.GitDir, "git-crypt")); err != nil {
		return err
	}
	if err := c.git("read-tree", "--reset", "-u", "--no-recurse-submodules", "HEAD").run(); err != nil {
		return err
	}
	head, err := c.git("rev-parse", "HEAD").line()
	if err != nil {
		return err
	}
	_ = c.git("hook", "run", "--ignore-missing", "post-checkout", "--", strings.Repeat("0", len(head)), head, "1").run()
	return nil
}

// Populated reports whether path is a checkout whose files were all written. git writes the index last.
func Populated(path string) bool {
	tree, ok := At(path)
	return ok && exists(filepath.Join(tree.GitDir, "index"))
}

// Settle finishes an unfinished worktree, or clears it away when it never got its files. Nobody has been given such
// a worktree, so any lock in it was left by the git that was killed.
func (c Checkout) Settle(tree Worktree) error {
	if tree.Branch != "" {
		c.clearBranchLock(tree.Branch)
	}
	if made, _ := At(tree.Path); Populated(tree.Path) {
		_ = filepath.WalkDir(made.GitDir, func(file string, _ fs.DirEntry, _ error) error {
			if strings.HasSuffix(file, ".lock") {
				clearLock(file)
			}
			return nil
		})
		return c.git("worktree", "unlock", "--", tree.Path).run()
	}
	if err := os.RemoveAll(tree.Path); err != nil {
		return err
	}
	return c.git("worktree", "remove", "--force", "--force", "--", tree.Path).run()
}

// ClearTornRecords removes the records that a killed AddWorktree had only begun. git cannot remove one, and an empty
// file in one stops every command that lists the worktrees.
func (c Checkout) ClearTornRecords() error {
	for _, record := range c.records() {
		reason, _ := os.ReadFile(filepath.Join(record, "locked"))
		common, _ := os.ReadFile(filepath.Join(record, "commondir"))
		if strings.TrimSpace(string(reason)) != addingReason || len(common) > 0 {
			continue
		}
		// git writes commondir before any working file, so the folder holds its .git at most.
		if root, known := rootOf(record); known && !c.Foreign(root) {
			_ = os.Remove(filepath.Join(root, ".git"))
		}
		if err := os.RemoveAll(record); err != nil {
			return err
		}
	}
	return nil
}

func (c Checkout) clearBranchLock(branch string) {
	clearLock(filepath.Join(c.CommonDir, "refs", "heads", branch+".lock"))
}

// clearLock removes a lock that a killed git left. It first gives a git that is still running time to let go.
func clearLock(file string) {
	const patience = 2 * time.Second
	for began := time.Now(); time.Since(began) < patience; time.Sleep(20 * time.Millisecond) {
		if info, err := os.Lstat(file); err != nil || time.Since(info.ModTime()) > patience {
			break
		}
	}
	if exists(file) {
		_ = os.Remove(file)
	}
}

// Locked reports whether `git worktree lock` guards the worktree from removal.
func (c Checkout) Locked() bool { return exists(filepath.Join(c.GitDir, "locked")) }

// RemoveWorktree deletes a worktree with whatever is in it. One that the user has locked is refused.
func (c Checkout) RemoveWorktree(path string) error {
	return c.git("worktree", "remove", "--force", "--", path).run()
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

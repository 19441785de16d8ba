// Package worktrees owns git's list of linked worktrees: adding and removing one, and clearing what a kill left.
package worktrees

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/notch/notch/internal/disk"
	"github.com/notch/notch/internal/git"
)

// Worktree is a checkout as the repository has it on record. Its folder may be gone.
type Worktree struct {
	Path   string
	Branch string
	// Unfinished is true when the Add that made it was killed.
	Unfinished bool
	// Foreign is true when this repository is a copy, and the folder is still a worktree of the original.
	Foreign bool
}

// addingReason locks a worktree until its files are all there.
const addingReason = "notch is adding it"

// List lists the repository's checkouts. git is not safe against concurrent
// changes to that list, so callers of this and of the functions below hold a lock.
func List(ctx context.Context, c git.Checkout) ([]Worktree, error) {
	records, err := c.Command("worktree", "list", "--porcelain", "-z").Records(ctx)
	var trees []Worktree
	for _, record := range records {
		key, value, _ := strings.Cut(record, " ")
		switch key {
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

// Add makes a worktree at path. If from is empty, it checks out an existing branch. If branch is empty, it checks out
// from, detached. Given both, it creates the branch at from.
func Add(ctx context.Context, c git.Checkout, path, branch string, from git.OID) error {
	args := []string{"worktree", "add", "--quiet", "--lock", "--reason", addingReason}
	keys, encrypted := cryptKeys(c)
	if encrypted {
		args = append(args, "--no-checkout")
	}
	if branch != "" {
		clearBranchLock(c, branch)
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
	if err := c.Command(args...).Run(ctx); err != nil && !Populated(path) {
		return err
	}
	if tree, made := git.At(path); made && encrypted {
		if err := checkOutWith(ctx, tree, keys); err != nil {
			return errors.Join(err, Settle(ctx, c, Worktree{Path: tree.Root}))
		}
	}
	return c.Command("worktree", "unlock", "--", path).Run(ctx)
}

// cryptKeys returns the folder of git-crypt's keys, which it looks for in each worktree's own git directory.
func cryptKeys(c git.Checkout) (string, bool) {
	for _, gitDir := range []string{c.GitDir, c.CommonDir} {
		if keys := filepath.Join(gitDir, "git-crypt"); disk.Exists(keys) {
			return keys, true
		}
	}
	return "", false
}

// checkOutWith does the rest of `git worktree add`, once the worktree has the keys. They are linked, so that
// `git-crypt lock` leaves no copy behind, and by a relative path, so that a copied repository uses its own.
func checkOutWith(ctx context.Context, c git.Checkout, keys string) error {
	relative, err := filepath.Rel(c.GitDir, keys)
	if err != nil {
		return err
	}
	if err := os.Symlink(relative, filepath.Join(c.GitDir, "git-crypt")); err != nil {
		return err
	}
	if err := c.Command("read-tree", "--reset", "-u", "--no-recurse-submodules", "HEAD").Run(ctx); err != nil {
		return err
	}
	head, err := c.Command("rev-parse", "HEAD").Line(ctx)
	if err != nil {
		return err
	}
	none := strings.Repeat("0", len(head))
	_ = c.Command("hook", "run", "--ignore-missing", "post-checkout", "--", none, head, "1").Run(ctx)
	return nil
}

// Populated reports whether path is a checkout whose files were all written. git writes the index last.
func Populated(path string) bool {
	tree, ok := git.At(path)
	return ok && disk.Exists(filepath.Join(tree.GitDir, "index"))
}

// Settle finishes a worktree whose Add was killed, or removes it if it never got its files. Nobody has used such a
// worktree yet, so any lock file in it was left by the killed git.
func Settle(ctx context.Context, c git.Checkout, tree Worktree) error {
	if tree.Branch != "" {
		clearBranchLock(c, tree.Branch)
	}
	if made, _ := git.At(tree.Path); Populated(tree.Path) {
		_ = filepath.WalkDir(made.GitDir, func(file string, _ fs.DirEntry, _ error) error {
			if strings.HasSuffix(file, ".lock") {
				clearLock(file)
			}
			return nil
		})
		return c.Command("worktree", "unlock", "--", tree.Path).Run(ctx)
	}
	if err := os.RemoveAll(tree.Path); err != nil {
		return err
	}
	return c.Command("worktree", "remove", "--force", "--force", "--", tree.Path).Run(ctx)
}

// ClearTornRecords removes the records that a killed Add had only begun. git cannot remove one, and an empty
// file in one stops every command that lists the worktrees.
func ClearTornRecords(c git.Checkout) error {
	for _, record := range c.WorktreeRecords() {
		reason, _ := os.ReadFile(filepath.Join(record, "locked"))
		common, _ := os.ReadFile(filepath.Join(record, "commondir"))
		if strings.TrimSpace(string(reason)) != addingReason || len(common) > 0 {
			continue
		}
		// git writes commondir before any working file, so the folder holds its .git at most.
		if root, known := git.RootOf(record); known && !c.Foreign(root) {
			_ = os.Remove(filepath.Join(root, ".git"))
		}
		if err := os.RemoveAll(record); err != nil {
			return err
		}
	}
	return nil
}

func clearBranchLock(c git.Checkout, branch string) {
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
	if disk.Exists(file) {
		_ = os.Remove(file)
	}
}

// IsLocked reports whether `git worktree lock` guards the worktree from removal.
func IsLocked(c git.Checkout) bool { return disk.Exists(filepath.Join(c.GitDir, "locked")) }

// Remove deletes a worktree with whatever is in it. One that the user has locked is refused.
func Remove(ctx context.Context, c git.Checkout, path string) error {
	return c.Command("worktree", "remove", "--force", "--", path).Run(ctx)
}

// RefreshIndex rewrites, once, the index that a new worktree was made with. Its files date from the same
// second, so until then git must read every one of them to know that it is unchanged.
func RefreshIndex(ctx context.Context, c git.Checkout) {
	index, indexErr := os.Stat(filepath.Join(c.GitDir, "index"))
	made, madeErr := os.Stat(filepath.Join(c.GitDir, "commondir"))
	if indexErr != nil || madeErr != nil {
		return
	}
	rewritten := index.ModTime().Sub(made.ModTime()).Abs() >= time.Second
	if rewritten || time.Since(index.ModTime()) < time.Second {
		return
	}
	k := c.Command("update-index", "-q", "--refresh", "--force-write-index").WithoutHooks()
	k.Once = true
	_ = k.Run(ctx)
}

package guard

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/notch/notch/internal/disk"
	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/internal/git/worktrees"
	"github.com/notch/notch/state/internal/local"
	"github.com/notch/notch/state/internal/repo"
	"github.com/notch/notch/state/internal/store"
	"github.com/notch/notch/state/internal/worktree"
)

// addRerunTree checks the commit out, and gives it the files that a task's worktree would get.
// A tree with a Root must be removed, even after an error.
func addRerunTree(ctx context.Context, s *store.Snapshot, commit git.OID) (git.Checkout, error) {
	unlock, err := s.Repo.Lock(ctx, repo.WorktreesLock)
	if err != nil {
		return git.Checkout{}, err
	}
	defer unlock()
	folder, err := os.MkdirTemp("", worktree.RerunPrefix)
	if err != nil {
		return git.Checkout{}, err
	}
	if err := worktrees.Add(ctx, s.Repo.Home, folder, "", commit); err != nil {
		disk.RemoveEmpty(folder)
		return git.Checkout{}, err
	}
	tree, _ := git.At(folder)
	names, err := worktree.FilesToCopy(s)
	if err != nil {
		return tree, err
	}
	for _, name := range worktree.LackedBy(tree, names) {
		if err := disk.CopyFile(s.Repo.Path(name), filepath.Join(tree.Root, name)); err != nil {
			return tree, err
		}
	}
	return tree, nil
}

// removeRerunTree removes a tree that this audit made, which holds nothing but what came from setup and the checks.
func removeRerunTree(ctx context.Context, r *repo.Repo, tree git.Checkout) {
	unlock, err := r.Lock(context.WithoutCancel(ctx), repo.WorktreesLock)
	if err != nil {
		return
	}
	defer unlock()
	_ = worktrees.Remove(ctx, r.Home, tree.Root)
}

// clearRerunTrees removes the trees of audits that were killed. The caller holds worktree.RerunLock.
func clearRerunTrees(ctx context.Context, r *repo.Repo) (notes []string, err error) {
	unlock, err := r.Lock(ctx, repo.WorktreesLock)
	if err != nil {
		return nil, err
	}
	defer unlock()
	if err := worktrees.ClearTornRecords(r.Home); err != nil {
		return nil, err
	}
	trees, err := worktrees.List(ctx, r.Home)
	for _, tree := range trees {
		if !worktree.IsRerunTree(tree) {
			continue
		}
		kept, err := worktree.DiscardLeftover(ctx, r, tree, local.State{})
		notes = append(notes, kept...)
		if err != nil {
			notes = append(notes, fmt.Sprintf("%s could not be removed: %v", tree.Path, err))
		}
	}
	return notes, err
}

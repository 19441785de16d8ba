package worktree

import (
	"context"
	"path/filepath"
	"strings"

	"github.com/notch/notch/internal/disk"
	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/internal/git/worktrees"
	"github.com/notch/notch/state/internal/local"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/repo"
	"github.com/notch/notch/state/internal/store"
)

// CheckTree is a worktree that a command makes for its checks. Nobody works in it.
type CheckTree struct {
	Snapshot *store.Snapshot
	// Id stands where a task's would.
	Id plan.ID
	// Folder is the name of the worktree's folder.
	Folder string
	// Tree is set by AddTree.
	Tree git.Checkout
}

// Path returns where the worktree is, or would be made.
func (c *CheckTree) Path() string { return pathOfFolder(c.Snapshot, c.Folder) }

// AddTree checks the commit out afresh, on no branch.
func (c *CheckTree) AddTree(ctx context.Context, commit git.OID) error {
	c.RemoveTree(ctx)
	unlock, err := c.Snapshot.Repo.Lock(ctx, repo.WorktreesLock)
	if err != nil {
		return err
	}
	defer unlock()
	if err := excludeWorktrees(c.Snapshot); err != nil {
		return err
	}
	if err := Add(ctx, c.Snapshot, c.Path(), "", commit); err != nil {
		return err
	}
	c.Tree, _ = git.At(c.Path())
	return nil
}

// RemoveTree removes the worktree, and also clears what a killed command left.
func (c *CheckTree) RemoveTree(ctx context.Context) {
	unlock, err := c.Snapshot.Repo.Lock(context.WithoutCancel(ctx), repo.WorktreesLock)
	if err != nil {
		return
	}
	defer unlock()
	home := c.Snapshot.Repo.Home
	path := c.Path()
	home.Repair(path)
	_ = worktrees.ClearTornRecords(home)
	trees, _ := worktrees.List(ctx, home)
	for _, tree := range trees {
		atPath := filepath.Base(tree.Path) == c.Folder && disk.SameFolder(tree.Path, path)
		if tree.Branch != "" || tree.Foreign || !atPath {
			continue
		}
		if tree.Path == c.Tree.Root {
			// This command made it, so all that it holds came from setup and the checks.
			err = worktrees.Remove(ctx, home, tree.Path)
		} else {
			var notes []string
			notes, err = DiscardLeftover(ctx, c.Snapshot.Repo, tree, c.Snapshot.Local.Tasks[c.Id])
			c.Snapshot.Notes.List = append(c.Snapshot.Notes.List, notes...)
		}
		if err != nil {
			c.Snapshot.Note("%s could not be removed: %v", tree.Path, err)
		}
		tidyAfter(c.Snapshot, path)
	}
	_ = c.Snapshot.Local.Forget(c.Id)
}

// DiscardLeftover removes a worktree that a killed command made for its checks, however far it was made. Somebody may
// have been in it since, so its ignored files are kept, and the notes name them.
func DiscardLeftover(
	ctx context.Context, r *repo.Repo, tree worktrees.Worktree, saved local.State,
) (notes []string, err error) {
	if tree.Unfinished {
		if err := worktrees.Settle(ctx, r.Home, tree); err != nil || !worktrees.Populated(tree.Path) {
			return nil, err
		}
	}
	if checkout, there := git.At(tree.Path); there && !worktrees.IsLocked(checkout) {
		own, err := OwnFiles(ctx, checkout, saved)
		if err != nil {
			return nil, err
		}
		notes, err = keep(r, checkout, filepath.Join("checks", filepath.Base(tree.Path)), own)
		if err != nil {
			return notes, err
		}
	}
	warnings, err := removeAndWarn(ctx, r, tree.Path)
	return append(notes, warnings...), err
}

// GateID stands for the final gate where a task's ID would. No task can have it.
const GateID plan.ID = "_gate"

const gateFolder = "final-gate"

// GateTree is home itself, until the gate is given a worktree.
func GateTree(s *store.Snapshot) CheckTree {
	return CheckTree{Snapshot: s, Id: GateID, Folder: gateFolder, Tree: s.Repo.Home}
}

const (
	// RerunLock is held while an audit has a worktree, so any that is found without it was left by a kill.
	RerunLock repo.LockName = "audit"
	// RerunPrefix opens the name of that worktree's folder.
	RerunPrefix = "notch-audit-"
	// RerunID stands for the audit where a task's ID would.
	RerunID plan.ID = "_audit"
)

// IsRerunTree reports whether an audit made the worktree.
func IsRerunTree(tree worktrees.Worktree) bool {
	number, named := strings.CutPrefix(filepath.Base(tree.Path), RerunPrefix)
	return tree.Branch == "" && !tree.Foreign && named && number != "" && strings.Trim(number, "0123456789") == ""
}

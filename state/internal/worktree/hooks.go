package worktree

import (
	"context"
	"fmt"

	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/internal/git/worktrees"
	"github.com/notch/notch/internal/prose"
	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state/internal/check/shield"
	"github.com/notch/notch/state/internal/repo"
	"github.com/notch/notch/state/internal/runner"
	"github.com/notch/notch/state/internal/spare"
	"github.com/notch/notch/state/internal/store"
)

// add makes a worktree as worktrees.Add does, but under the shield: the user's post-checkout hook may run an install
// there. The caller holds repo.WorktreesLock.
func add(ctx context.Context, s *store.Snapshot, path, branch string, from git.OID) error {
	cover := s.Repo.Shield()
	cover.ForCheckout = true
	return runner.Shielded(ctx, s, cover, "the making of a worktree", func(*shield.Raised) error {
		return worktrees.Add(ctx, s.Repo.Home, path, branch, from)
	})
}

// removeAndWarn removes a worktree, and returns a warning if home's git hooks relied on something installed there.
// Neither git nor a hook manager would report that the hooks no longer work.
func removeAndWarn(ctx context.Context, r *repo.Repo, tree git.Checkout) ([]string, error) {
	path := tree.Root
	reliance, readErr := r.Shield().HookNeedsOf(ctx, path)
	spare.Shelve(spareTree(tree), shelf(r))
	if err := worktrees.Remove(ctx, r.Home, path); err != nil {
		return nil, err
	}
	if readErr != nil {
		return []string{fmt.Sprintf("notch cannot tell whether your git hooks relied on %s: %v.", path, readErr)}, nil
	}
	if reliance.HooksPath != "" {
		return []string{hooksPathWarning(r, reliance.HooksPath)}, nil
	}
	if len(reliance.Hooks) == 0 {
		return nil, nil
	}
	warning := fmt.Sprintf("These git hooks rely on the worktree that is now gone, so they may check nothing: %s. ",
		prose.SomeOf(reliance.Hooks))
	if reliance.Install == "" {
		return []string{warning + "Install them again from " + r.Home.Root + "."}, nil
	}
	return []string{warning + "Run: cd " + shell.Quote(r.Home.Root) + " && " + reliance.Install}, nil
}

// hooksPathWarning is for a core.hooksPath that led to this folder of a removed worktree.
func hooksPathWarning(r *repo.Repo, folder string) string {
	const warning = "Your git hooks are off: core.hooksPath leads into the worktree that is now gone. "
	configure := shell.Join("git", "-C", r.Home.Root, "config")
	if r.Exists(folder) {
		return warning + "Run: " + configure + " core.hooksPath " + shell.Quote(folder)
	}
	return warning + "If a hook manager set it, install that again from home afterwards. " +
		"Run: " + configure + " --unset core.hooksPath"
}

// Package worktree owns the worktrees of tasks: where each goes, making it, setting it up, which of
// its files are work, and removing it without losing any.
package worktree

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"os"
	"path/filepath"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/internal/git/worktrees"
	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/config"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/repo"
	"github.com/notch/notch/state/internal/store"
)

// Of returns the task's worktree, if there is one at its path.
func Of(s *store.Snapshot, id plan.ID) (git.Checkout, bool) { return at(s, PathOf(s, id)) }

func at(s *store.Snapshot, path string) (git.Checkout, bool) {
	tree, ok := git.At(path)
	home := s.Repo.Home
	return tree, ok && tree.CommonDir == home.CommonDir && tree.GitDir != home.GitDir && worktrees.Populated(tree.Root)
}

// IsLost reports whether the worktree of a task in flight is missing.
func IsLost(s *store.Snapshot, id plan.ID) bool {
	return s.Replayed[id].Claim.Branch != "" && !worktrees.Populated(PathOf(s, id))
}

// PathOf returns where the task's worktree is, or would be made.
func PathOf(s *store.Snapshot, id plan.ID) string { return PathFor(s, id, s.Replayed[id].Claim) }

// PathFor is PathOf for a claim that may not be in the journal yet.
func PathFor(s *store.Snapshot, id plan.ID, claim flow.Claim) string {
	home := s.Repo.Home
	saved := s.Local.Tasks[id]
	if saved.Worktree != "" && saved.Home == home.Root && !home.Foreign(saved.Worktree) {
		return saved.Worktree
	}
	return pathOfFolder(s, cmp.Or(claim.Folder, string(id)))
}

// pathOfFolder returns where a worktree of the plan goes. A copied repository may share worktree_dir with the original,
// and uses another folder if the original's worktree is in the usual one.
func pathOfFolder(s *store.Snapshot, folder string) string {
	usual := filepath.Join(RootDir(s), s.Slug(), folder)
	if !s.Repo.Home.Foreign(usual) {
		return usual
	}
	if tree, unlinked := git.UnlinkedAt(usual); unlinked && tree.CommonDir == s.Repo.Home.CommonDir {
		return usual
	}
	sum := sha256.Sum256([]byte(s.Repo.Home.CommonDir))
	return filepath.Join(RootDir(s), s.Slug()+"-"+hex.EncodeToString(sum[:4]), folder)
}

// RootDir returns the folder under which worktrees are made.
func RootDir(s *store.Snapshot) string { return s.Repo.Path(s.Settings.WorktreeDir) }

// RequireFreePath refuses, before anything is claimed, a worktree path that holds something else.
func RequireFreePath(s *store.Snapshot, id plan.ID, path string) error {
	s.Repo.Home.Repair(path)
	if RootDir(s) == s.Repo.Home.Root {
		return fault.BadInput(errcode.BadConfig, "%s: worktree_dir is the repository itself", config.FileName).
			WithFix(`set worktree_dir = ".worktrees" in %s`, config.FileName)
	}
	if tree, ok := at(s, path); ok {
		if _, bound := repo.HomeOf(tree); bound == nil || bound.Plan == s.File && bound.Task == id {
			return nil
		}
	} else if entries, _ := os.ReadDir(path); len(entries) == 0 {
		return nil
	}
	return fault.Refused(errcode.PathTaken,
		"%s is where the worktree of task %s goes, and it holds something else", path, id).
		WithFix("mv %s %s", shell.Quote(path), shell.Quote(path+".old"))
}

package worktree

import (
	"context"
	"os"
	"path/filepath"

	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/state/internal/config"
	"github.com/notch/notch/state/internal/store"
)

// NoteSilentHooks warns of a relative core.hooksPath, such as husky's, whose folder a new worktree lacks.
func NoteSilentHooks(ctx context.Context, s *store.Snapshot, tree git.Checkout) {
	hooks, err := tree.Config().HooksPath(ctx)
	if err != nil || hooks == "" || filepath.IsAbs(hooks) || !s.Repo.Exists(hooks) {
		return
	}
	if _, err := os.Stat(filepath.Join(tree.Root, hooks)); err != nil {
		s.Note("git hooks do not run in this worktree: core.hooksPath is %s, which it lacks. Add %q to copy in %s.",
			hooks, hooks, config.FileName)
	}
}

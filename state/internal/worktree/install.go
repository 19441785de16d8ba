package worktree

import (
	"context"
	"os"
	"path/filepath"

	"github.com/notch/notch/internal/disk"
	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/state/internal/flow/evidence"
	"github.com/notch/notch/state/internal/manifest"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/store"
)

// installPath names the file that records the inputs of the tree's last successful setup. If it is missing, setup runs
// again.
func installPath(s *store.Snapshot, tree git.Checkout) string {
	if tree.GitDir == tree.CommonDir {
		return s.Repo.Private("install")
	}
	return filepath.Join(tree.GitDir, "notch-install")
}

func hasSetup(s *store.Snapshot, id plan.ID) bool {
	return s.Settings.Checks.Setup != "" && !s.Replayed[id].Excuses(evidence.CheckSetup)
}

func installInputs(ctx context.Context, s *store.Snapshot, tree git.Checkout, files git.OID) (string, error) {
	blobs, err := tree.Trees().Blobs(ctx, files)
	reader := tree.Blobs(ctx)
	defer reader.Close()
	text := func(name string) string {
		_, content, _ := reader.UpTo(blobs[name], manifest.MaxText) // a submodule has none
		return manifest.AsText(content)
	}
	return manifest.Digest(s.Settings.Checks.Setup, blobs, text), err
}

// NeedsSetup reports whether setup last ran in the tree with another command, or on other inputs than those files.
func NeedsSetup(ctx context.Context, s *store.Snapshot, tree git.Checkout, id plan.ID, files git.OID) (bool, error) {
	if !hasSetup(s, id) {
		return false, nil
	}
	now, err := installInputs(ctx, s, tree, files)
	last, _ := os.ReadFile(installPath(s, tree))
	return now != string(last), err
}

// NoteInstall notes that the tree is set up for those files, a tree or a commit.
func NoteInstall(ctx context.Context, s *store.Snapshot, tree git.Checkout, files git.OID) error {
	inputs, err := installInputs(ctx, s, tree, files)
	if err != nil {
		return err
	}
	return disk.Replace(installPath(s, tree), []byte(inputs))
}

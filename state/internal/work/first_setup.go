package work

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	"github.com/notch/notch/internal/disk"
	"github.com/notch/notch/state/internal/config"
	"github.com/notch/notch/state/internal/detect"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/policy"
	"github.com/notch/notch/state/internal/workspace"
)

// detectSetup adds checks.setup when the task has declared and installed the project's first dependency, which the
// check tree would otherwise lack. The line goes into the task's notch.toml, and so lands with it.
func detectSetup(ctx context.Context, w *workspace.Workspace) error {
	settings := w.Snapshot.Settings
	lacksSetup := settings.Checks.Setup == "" && len(policy.ProvingChecks(settings)) > 0
	inCheckTree := w.InWorktree() && !settings.Checks.InPlace
	edited := slices.Contains(w.Files.Paths(), config.FileName)
	if w.State.Rules < flow.ProofRules || !lacksSetup || !inCheckTree || edited && !holdsDetected(w) {
		return nil
	}
	isInstalled := func(folder string) bool { return disk.IsFolder(filepath.Join(w.Tree.Root, folder)) }
	if !slices.ContainsFunc([]string{"node_modules", ".venv", "vendor/bundle", "vendor/composer"}, isInstalled) {
		return nil
	}
	setup := setupFor(w.Tree.Root)
	// Where home has dependencies too, the user has chosen to do without the setting.
	if setup == "" || setupFor(w.Snapshot.Repo.Home.Root) != "" {
		return nil
	}
	base, err := configOfTheBase(ctx, w)
	if err != nil || base == nil {
		return err
	}
	data, err := config.AddChecks(base, config.Checks{Setup: setup})
	if err != nil {
		return err
	}
	return writeDetected(ctx, w, data, "had no checks.setup. One was detected, and lands with the task")
}

func setupFor(root string) string { return detect.Checks(os.DirFS(root), ".").Checks.Setup }

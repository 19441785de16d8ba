package work

import (
	"context"
	"errors"
	"io/fs"
	"slices"

	"github.com/notch/notch/state/internal/config"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/workspace"
)

// configuredChecks come from home's notch.toml. A task that works in home can edit that very
// file, so until a waiver it is judged by the one that it started from, if that had tests at all.
func configuredChecks(ctx context.Context, w *workspace.Workspace) (config.Settings, error) {
	settings := w.Snapshot.Settings
	// The probes are the final gate's: a phase may not have built their endpoints yet.
	settings.Smoke.Probes = nil
	if w.InWorktree() || len(ChangedRules(w)) == 0 {
		return settings, nil
	}
	blobs := w.Tree.Blobs(ctx)
	defer blobs.Close()
	data, err := blobs.At(w.Base)(config.FileName)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return settings, err
	}
	original, err := config.Parse(data)
	if err == nil && original.For(w.Snapshot.Name).Checks.Test != "" {
		settings.Checks = original.For(w.Snapshot.Name).Checks
	}
	return settings, err
}

// ChangedRules returns the files that judge the task and that it has changed without a waiver.
func ChangedRules(w *workspace.Workspace) []string {
	if w.State.Waived(flow.GateConfig) {
		return nil
	}
	return slices.DeleteFunc(w.Files.Paths(), func(name string) bool {
		return !slices.Contains(w.Snapshot.RuleFiles(), name)
	})
}

package work

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/notch/notch/internal/disk"
	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/prose"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/config"
	"github.com/notch/notch/state/internal/detect"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/flow/evidence"
	"github.com/notch/notch/state/internal/flow/workflow"
	"github.com/notch/notch/state/internal/policy"
	"github.com/notch/notch/state/internal/reply"
	"github.com/notch/notch/state/internal/workspace"
)

// configuredChecks returns the checks that will apply once the task has landed: home's, or those in the task's own
// notch.toml if it changes that. Package trial also runs any command that they replace. A phase's review also gets the
// suites that its tasks have added.
func configuredChecks(ctx context.Context, w *workspace.Workspace) (config.Settings, error) {
	settings, err := writtenChecks(ctx, w)
	if err == nil && w.State.Rules >= flow.ProofRules && w.State.Track.Covers(workflow.ItsPhase) {
		settings, _ = detect.Complete(settings, os.DirFS(w.Tree.Root), w.State.Track.Also)
	}
	return settings, err
}

func writtenChecks(ctx context.Context, w *workspace.Workspace) (config.Settings, error) {
	settings := w.Snapshot.Settings
	// The probes are the final gate's: a phase may not have built their endpoints yet.
	settings.Smoke.Probes = nil
	switch {
	case !slices.Contains(w.Files.Paths(), config.FileName):
		return settings, nil
	case w.State.Rules < flow.ProofRules:
		return checksOfTheBase(ctx, w, settings)
	}
	data, _ := os.ReadFile(filepath.Join(w.Tree.Root, config.FileName))
	if own, err := config.Parse(data); err == nil && data != nil {
		inPlace := settings.Checks.InPlace
		settings.Checks = own.For(w.Snapshot.Name).Checks
		settings.Checks.InPlace = inPlace
	}
	return settings, nil
}

// checksOfTheBase is for a task under FirstRules, whose claim records no commands. A task in home can edit home's
// notch.toml, so unless that is waived, the base's version applies, if it has a test command.
func checksOfTheBase(ctx context.Context, w *workspace.Workspace, settings config.Settings) (config.Settings, error) {
	if w.InWorktree() || len(changedRules(w)) == 0 {
		return settings, nil
	}
	data, err := configOfTheBase(ctx, w)
	if err != nil {
		return settings, err
	}
	original, err := config.Parse(data)
	if err == nil && original.For(w.Snapshot.Name).Checks.Test != "" {
		settings.Checks = original.For(w.Snapshot.Name).Checks
	}
	return settings, err
}

func configOfTheBase(ctx context.Context, w *workspace.Workspace) ([]byte, error) {
	blobs := w.Tree.Blobs(ctx)
	defer blobs.Close()
	data, err := blobs.At(w.Base)(config.FileName)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return data, err
}

// RequireSameRules refuses a task that has changed a file that judges it, until a person excuses that.
func RequireSameRules(w *workspace.Workspace, details reply.ErrorDetails) error {
	changed := changedRules(w)
	if len(changed) == 0 || w.State.Track.ChangesNoCode() {
		return nil
	}
	refusal := fault.Refused(errcode.ConfigChanged, "task %s changes %s, which says how it is judged. "+
		"Undo that change and verify again. If it is meant, a person can excuse it: %s",
		w.Task.ID, prose.SomeOf(changed), w.Snapshot.Runnable(w.State.WaiveCommand(workflow.GateConfig)))
	return reply.Detailed(refusal.WithFix("%s", w.CommandAgain()), details)
}

// changedRules returns the files that judge the task and that it has changed without a waiver.
func changedRules(w *workspace.Workspace) []string {
	if w.State.Waived(workflow.GateConfig) {
		return nil
	}
	return slices.DeleteFunc(w.Files.Paths(), func(name string) bool {
		return !slices.Contains(w.Snapshot.RuleFiles(), name) || name == config.FileName && holdsDetected(w)
	})
}

// detectChecks gives a project that has no checks those that the task's files call for. They go into the task's
// notch.toml, and so land with it.
func detectChecks(ctx context.Context, w *workspace.Workspace) error {
	edited := slices.Contains(w.Files.Paths(), config.FileName)
	homeHasChecks := len(policy.ProvingChecks(w.Snapshot.Settings)) > 0 && (w.InWorktree() || !edited)
	hadChecks := slices.ContainsFunc(w.State.Claim.Checks, func(c evidence.Check) bool { return !c.Name.IsTasks() })
	if w.State.Rules < flow.ProofRules || len(w.Files.Changes) == 0 || homeHasChecks || hadChecks {
		return nil
	}
	if edited && !holdsDetected(w) {
		return nil
	}
	base, err := configOfTheBase(ctx, w)
	if err != nil || base == nil {
		return err
	}
	detected := detect.Checks(os.DirFS(w.Tree.Root), ".").Checks
	data, err := config.AddChecks(base, detected)
	if err != nil || bytes.Equal(data, base) && !edited {
		return err
	}
	return writeDetected(ctx, w, data, "had no checks. These were detected, and land with the task")
}

// writeDetected replaces the task's notch.toml. The reply gets the note, after the file's name.
func writeDetected(ctx context.Context, w *workspace.Workspace, data []byte, note string) error {
	file := filepath.Join(w.Tree.Root, config.FileName)
	if now, _ := os.ReadFile(file); bytes.Equal(now, data) {
		return nil
	}
	if err := disk.Replace(detectedCopy(w), data); err != nil {
		return err
	}
	if err := disk.Replace(file, data); err != nil {
		return err
	}
	w.Snapshot.Note("%s %s.", config.FileName, note)
	return w.TakeSnapshot(ctx)
}

// holdsDetected reports whether the task's notch.toml is exactly as writeDetected left it.
func holdsDetected(w *workspace.Workspace) bool {
	written, err := os.ReadFile(detectedCopy(w))
	now, _ := os.ReadFile(filepath.Join(w.Tree.Root, config.FileName))
	return err == nil && bytes.Equal(written, now)
}

func detectedCopy(w *workspace.Workspace) string {
	return filepath.Join(w.Snapshot.Local.OutputDir(w.Task.ID), "detected.toml")
}

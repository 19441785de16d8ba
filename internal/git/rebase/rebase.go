// Package rebase owns moving a branch onto a new base, undoing a rebase that was interrupted, and continuing one after
// a conflict.
package rebase

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/notch/notch/internal/disk"
	"github.com/notch/notch/internal/git"
)

// While Onto runs, a marker in the git directory holds the commit that it began at and the one that it moves onto.
const (
	rebasingMarker = "notch-rebasing"
	// The marker is renamed to tornMarker if git changed files and then failed without leaving a rebase to abort, as on
	// a full disk. Its modification time is when git failed.
	tornMarker = "notch-rebase-torn"
)

func markerPath(c git.Checkout, name string) string { return filepath.Join(c.GitDir, name) }

// Onto replays the commits after base, up to tip, on onto. The checkout is at tip, and has no uncommitted work.
// When it stops on a conflict, the rebase is left under way and the error is git's.
func Onto(ctx context.Context, c git.Checkout, base, tip, onto git.OID) error {
	// Files that are uncommitted already were not written by this rebase: git refuses to start over a changed file, and
	// leaves a submodule as it is.
	already := c.UncommittedBetween(ctx, tip, onto)
	if err := os.WriteFile(markerPath(c, rebasingMarker), []byte(tip+" "+onto), 0o666); err != nil {
		return err
	}
	call := c.Command("rebase", "--quiet", "--merge", "--no-autostash", "--no-autosquash", "--no-update-refs",
		"--onto", string(onto), string(base))
	call.Once = true
	err := call.Run(ctx)
	switch {
	case err != nil && WasCutOff(ctx, c):
		return err
	case err != nil && c.Operation(ctx) == "" && len(c.UncommittedBetween(ctx, tip, onto)) > len(already):
		return errors.Join(err, os.Rename(markerPath(c, rebasingMarker), markerPath(c, tornMarker)), stampTorn(c))
	}
	return errors.Join(err, os.Remove(markerPath(c, rebasingMarker)))
}

func stampTorn(c git.Checkout) error {
	return os.Chtimes(markerPath(c, tornMarker), time.Time{}, time.Now())
}

// WasCutOff reports whether a rebase begun by Onto ended without either finishing or meeting a conflict.
func WasCutOff(ctx context.Context, c git.Checkout) bool {
	if disk.Exists(markerPath(c, tornMarker)) {
		return true
	}
	return disk.Exists(markerPath(c, rebasingMarker)) && c.Operation(ctx) == git.Rebase &&
		!disk.Exists(filepath.Join(c.GitDir, "rebase-merge", "stopped-sha"))
}

// Continue stages the tracked files and goes on with the rebase. It fails, and stages nothing,
// while a conflict is undecided or has its markers; and when it meets the next conflict.
func Continue(ctx context.Context, c git.Checkout) error {
	conflicts, err := c.Conflicts(ctx)
	if err != nil {
		return err
	}
	if undecided := c.Undecided(conflicts); len(undecided) > 0 {
		return errors.New("no side is chosen for " + undecided[0])
	}
	for _, path := range conflicts {
		if data, _ := os.ReadFile(filepath.Join(c.Root, path)); git.MarkedConflicts(data) > 0 {
			err = errors.New("conflict markers are left in " + path)
		}
	}
	if err != nil {
		return err
	}
	if err := c.Command("add", "--update").Run(ctx); err != nil {
		return err
	}
	return c.Conclude(ctx, git.Rebase)
}

// Abort puts a checkout whose rebase was interrupted back as it was. If git has a rebase under way, this discards
// uncommitted changes to tracked files.
func Abort(ctx context.Context, c git.Checkout) error {
	marker := markerPath(c, rebasingMarker)
	undo := abort
	if disk.Exists(markerPath(c, tornMarker)) {
		marker = markerPath(c, tornMarker)
		undo = undoTorn
	}
	text, _ := os.ReadFile(marker)
	tip, onto, _ := strings.Cut(string(text), " ")
	if err := undo(ctx, c, git.OID(tip), git.OID(onto)); err != nil {
		return err
	}
	return os.Remove(marker)
}

// undoTorn restores the files that the failed rebase may have written, except those edited since. It does nothing if
// HEAD has moved.
func undoTorn(ctx context.Context, c git.Checkout, tip, onto git.OID) error {
	gaveUp, err := os.Stat(markerPath(c, tornMarker))
	if err != nil {
		return err
	}
	head, err := c.Head(ctx)
	if err != nil || head.Commit != tip || c.Operation(ctx) != "" {
		return err
	}
	var written, unknown []string
	for _, file := range c.UncommittedBetween(ctx, tip, onto) {
		info, err := os.Lstat(filepath.Join(c.Root, file.Path))
		if err == nil && info.ModTime().After(gaveUp.ModTime()) {
			continue
		}
		written = append(written, file.Path)
		if file.Untracked {
			unknown = append(unknown, file.Path)
		}
	}
	if len(written) == 0 {
		return nil
	}
	stage(ctx, c, unknown)
	restore := c.Command("restore", "--quiet", "--source=HEAD", "--staged", "--worktree", "--no-recurse-submodules")
	if err := restore.Pathspecs(written).WithoutHooks().Run(ctx); err != nil {
		return errors.Join(err, stampTorn(c))
	}
	return nil
}

func abort(ctx context.Context, c git.Checkout, tip, onto git.OID) error {
	if git.IsOID(string(tip)) && git.IsOID(string(onto)) {
		stage(ctx, c, c.PathsBetween(ctx, tip, onto))
	}
	err := c.Command("rebase", "--abort").Run(ctx)
	// git writes down where to return to before it moves anything. Without that, there is only its folder to remove.
	start, _ := os.ReadFile(filepath.Join(c.GitDir, "rebase-merge", "orig-head"))
	if err != nil && len(start) == 0 {
		return os.RemoveAll(filepath.Join(c.GitDir, "rebase-merge"))
	}
	return err
}

// stage adds files that git wrote but did not record to the index, since git removes only files that the index lists.
func stage(ctx context.Context, c git.Checkout, paths []string) {
	if len(paths) > 0 {
		update := c.Command("update-index", "--add", "--remove", "--replace", "-z", "--stdin")
		_ = update.AnyLineEnds().Paths(paths).Run(ctx)
	}
}

package git

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// While Rebase runs, a marker in the git directory holds the commit that it began at and the one that it moves onto.
const (
	rebasingMarker = "notch-rebasing"
	// tornMarker is the same file, once git has changed files and then given up with no rebase to abort, as on a full disk.
	tornMarker = "notch-rebase-torn"
)

func (c Checkout) marker(name string) string { return filepath.Join(c.GitDir, name) }

// Rebase replays the commits after base, up to tip, on onto. The checkout is at tip, and has no uncommitted work.
// When it stops on a conflict, the rebase is left under way and the error is git's.
func (c Checkout) Rebase(base, tip, onto OID) error {
	if err := os.WriteFile(c.marker(rebasingMarker), []byte(tip+" "+onto), 0o666); err != nil {
		return err
	}
	k := c.git("rebase", "--quiet", "--merge", "--no-autostash", "--no-autosquash", "--no-update-refs", "--onto", string(onto), string(base))
	k.once = true
	err := k.run()
	switch {
	case err != nil && c.RebaseCutOff():
		return err
	case err != nil && c.Operation() == "" && c.hasChangesAmong(c.pathsBetween(tip, onto)):
		return errors.Join(err, os.Rename(c.marker(rebasingMarker), c.marker(tornMarker)))
	}
	return errors.Join(err, os.Remove(c.marker(rebasingMarker)))
}

func (c Checkout) pathsBetween(a, b OID) []string {
	paths, _ := c.Changed(a, b)
	return paths
}

func (c Checkout) hasChangesAmong(paths []string) bool {
	files, _ := c.Status()
	slices.Sort(paths)
	return slices.ContainsFunc(files, func(file Uncommitted) bool {
		_, found := slices.BinarySearch(paths, file.Path)
		return found
	})
}

// RebaseCutOff reports whether a rebase begun by Rebase ended without either finishing or meeting a conflict.
func (c Checkout) RebaseCutOff() bool {
	return exists(c.marker(tornMarker)) ||
		exists(c.marker(rebasingMarker)) && c.Operation() == Rebase && !exists(filepath.Join(c.GitDir, "rebase-merge", "stopped-sha"))
}

// ContinueRebase stages the tracked files and goes on with the rebase. It fails, and stages nothing,
// while a conflict's markers are left; and when it meets the next conflict.
func (c Checkout) ContinueRebase() error {
	conflicts, err := c.Conflicts()
	for _, path := range conflicts {
		if data, _ := os.ReadFile(filepath.Join(c.Root, path)); MarkedConflicts(data) > 0 {
			err = errors.New("conflict markers are left in " + path)
		}
	}
	if err == nil {
		err = c.git("add", "--update").run()
	}
	if err != nil {
		return err
	}
	return c.Conclude(Rebase)
}

// AbortRebase returns a checkout whose rebase was cut off to where it was before. It keeps no uncommitted change to a tracked file.
func (c Checkout) AbortRebase() error {
	marker, torn := c.marker(rebasingMarker), exists(c.marker(tornMarker))
	if torn {
		marker = c.marker(tornMarker)
	}
	text, _ := os.ReadFile(marker)
	if tip, onto, _ := strings.Cut(string(text), " "); isOID(tip) && isOID(onto) {
		// git may have written files and not its index. It removes only those that the index knows.
		update := c.git("update-index", "--add", "--remove", "--replace", "-z", "--stdin").anyLineEnds()
		if paths := c.pathsBetween(OID(tip), OID(onto)); len(paths) > 0 {
			_ = update.paths(paths).run()
		}
	}
	undo := c.git("rebase", "--abort")
	if torn {
		undo = c.git("reset", "--quiet", "--hard", "--no-recurse-submodules").withoutHooks()
	}
	err := undo.run()
	// git writes down where to return to before it moves anything. Without that, there is only its folder to remove.
	if start, _ := os.ReadFile(filepath.Join(c.GitDir, "rebase-merge", "orig-head")); err != nil && !torn && len(start) == 0 {
		err = os.RemoveAll(filepath.Join(c.GitDir, "rebase-merge"))
	}
	if err != nil {
		return err
	}
	return os.Remove(marker)
}

package git

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// While Rebase runs, a marker in the git directory holds the commit that it began at and the one that it moves onto.
const (
	rebasingMarker = "notch-rebasing"
	// tornMarker is the same file, once git has changed files and then given up with no rebase to abort, as on a full disk.
	// Its time is when git gave up.
	tornMarker = "notch-rebase-torn"
)

func (c Checkout) marker(name string) string { return filepath.Join(c.GitDir, name) }

// Rebase replays the commits after base, up to tip, on onto. The checkout is at tip, and has no uncommitted work.
// When it stops on a conflict, the rebase is left under way and the error is git's.
func (c Checkout) Rebase(base, tip, onto OID) error {
	// These are not git's doing: it refuses to begin over one, and leaves a submodule as it is.
	already := c.uncommittedBetween(tip, onto)
	if err := os.WriteFile(c.marker(rebasingMarker), []byte(tip+" "+onto), 0o666); err != nil {
		return err
	}
	k := c.git("rebase", "--quiet", "--merge", "--no-autostash", "--no-autosquash", "--no-update-refs", "--onto", string(onto), string(base))
	k.once = true
	err := k.run()
	switch {
	case err != nil && c.RebaseCutOff():
		return err
	case err != nil && c.Operation() == "" && len(c.uncommittedBetween(tip, onto)) > len(already):
		return errors.Join(err, os.Rename(c.marker(rebasingMarker), c.marker(tornMarker)), c.stampTorn())
	}
	return errors.Join(err, os.Remove(c.marker(rebasingMarker)))
}

func (c Checkout) stampTorn() error { return os.Chtimes(c.marker(tornMarker), time.Time{}, time.Now()) }

func (c Checkout) pathsBetween(a, b OID) []string {
	paths, _ := c.Changed(a, b)
	return paths
}

// uncommittedBetween returns the uncommitted files on the paths that differ between two commits.
func (c Checkout) uncommittedBetween(a, b OID) []Uncommitted {
	files, _ := c.Status()
	if len(files) == 0 {
		return nil
	}
	paths := slices.Sorted(slices.Values(c.pathsBetween(a, b)))
	return slices.DeleteFunc(files, func(file Uncommitted) bool {
		_, found := slices.BinarySearch(paths, file.Path)
		return !found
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

// AbortRebase returns a checkout whose rebase was cut off to where it was before. Where git
// has a rebase to abort, that keeps no uncommitted change to a tracked file.
func (c Checkout) AbortRebase() error {
	marker, torn := c.marker(rebasingMarker), exists(c.marker(tornMarker))
	if torn {
		marker = c.marker(tornMarker)
	}
	text, _ := os.ReadFile(marker)
	tip, onto, _ := strings.Cut(string(text), " ")
	var err error
	if torn {
		err = c.undoTorn(OID(tip), OID(onto))
	} else {
		err = c.abort(OID(tip), OID(onto))
	}
	if err != nil {
		return err
	}
	return os.Remove(marker)
}

// undoTorn restores the files that git may have written and nobody has since, unless the checkout has been taken elsewhere.
func (c Checkout) undoTorn(tip, onto OID) error {
	gaveUp, statErr := os.Stat(c.marker(tornMarker))
	head, err := c.Head()
	if err = errors.Join(statErr, err); err != nil || head.Commit != tip || c.Operation() != "" {
		return err
	}
	var written, unknown []string
	for _, file := range c.uncommittedBetween(tip, onto) {
		if info, err := os.Lstat(filepath.Join(c.Root, file.Path)); err == nil && info.ModTime().After(gaveUp.ModTime()) {
			continue
		}
		if written = append(written, file.Path); file.Untracked {
			unknown = append(unknown, file.Path)
		}
	}
	if len(written) == 0 {
		return nil
	}
	c.stage(unknown)
	if err := c.git("restore", "--quiet", "--source=HEAD", "--staged", "--worktree", "--no-recurse-submodules").pathspecs(written).withoutHooks().run(); err != nil {
		return errors.Join(err, c.stampTorn())
	}
	return nil
}

func (c Checkout) abort(tip, onto OID) error {
	if isOID(string(tip)) && isOID(string(onto)) {
		c.stage(c.pathsBetween(tip, onto))
	}
	err := c.git("rebase", "--abort").run()
	// git writes down where to return to before it moves anything. Without that, there is only its folder to remove.
	if start, _ := os.ReadFile(filepath.Join(c.GitDir, "rebase-merge", "orig-head")); err != nil && len(start) == 0 {
		return os.RemoveAll(filepath.Join(c.GitDir, "rebase-merge"))
	}
	return err
}

// stage tells the index of files that git wrote without it, since git removes only those that the index knows.
func (c Checkout) stage(paths []string) {
	if len(paths) > 0 {
		_ = c.git("update-index", "--add", "--remove", "--replace", "-z", "--stdin").anyLineEnds().paths(paths).run()
	}
}

package git

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/notch/notch/internal/disk"
)

// Operation is a git command that has stopped half way, named as it is typed.
type Operation string

// The operations that notch can help to finish.
const (
	Rebase    Operation = "rebase"
	Merging   Operation = "merge"
	Reverting Operation = "revert" // it met a conflict, or was told not to commit
)

// Operation returns what is under way in the checkout, or "".
func (c Checkout) Operation(ctx context.Context) Operation {
	for _, sign := range []struct {
		file      string
		operation Operation
	}{
		{"rebase-merge", Rebase}, {"rebase-apply/applying", "am"}, {"rebase-apply", Rebase},
		{"MERGE_HEAD", Merging}, {"CHERRY_PICK_HEAD", "cherry-pick"}, {"REVERT_HEAD", Reverting},
	} {
		if disk.Exists(filepath.Join(c.GitDir, sign.file)) {
			return sign.operation
		}
	}
	// With the reftable backend, CHERRY_PICK_HEAD and REVERT_HEAD are not files. Both operations write MERGE_MSG.
	if disk.Exists(filepath.Join(c.GitDir, "MERGE_MSG")) && disk.Exists(filepath.Join(c.CommonDir, "reftable")) {
		if _, picking, _ := c.Refs().Resolve(ctx, "CHERRY_PICK_HEAD"); picking {
			return "cherry-pick"
		}
		if _, reverting, _ := c.Refs().Resolve(ctx, "REVERT_HEAD"); reverting {
			return Reverting
		}
	}
	return ""
}

// Conflicts returns the paths that a merge or a rebase has left unmerged.
func (c Checkout) Conflicts(ctx context.Context) ([]string, error) {
	files, err := c.Status(ctx)
	var paths []string
	for _, file := range files {
		if file.Conflict {
			paths = append(paths, file.Path)
		}
	}
	return paths, err
}

// Undecided returns the unmerged paths that have no conflict markers (they are binary, or deleted on one side) and that
// nobody has written since git stopped. Staging one would pick a side that the user has not chosen.
func (c Checkout) Undecided(conflicts []string) []string {
	// git writes this message after the files.
	stopped, err := os.Stat(filepath.Join(c.GitDir, "MERGE_MSG"))
	if err != nil {
		return nil
	}
	var undecided []string
	for _, name := range conflicts {
		file := filepath.Join(c.Root, name)
		info, err := os.Lstat(file)
		if err != nil || info.IsDir() || info.ModTime().After(stopped.ModTime()) {
			continue
		}
		if text, _ := os.ReadFile(file); MarkedConflicts(text) == 0 {
			undecided = append(undecided, name)
		}
	}
	return undecided
}

// MarkedConflicts counts the conflicts that git has marked in a text.
func MarkedConflicts(text []byte) int {
	return bytes.Count(append([]byte("\n"), text...), []byte("\n<<<<<<< "))
}

// Resolved stages the files as a conflict's resolution, and writes them to the checkout.
func (c Checkout) Resolved(ctx context.Context, files map[string][]byte) error {
	if len(files) == 0 {
		return nil
	}
	stage, err := c.staging(ctx, files)
	if err != nil {
		return err
	}
	if err := stage.Run(ctx); err != nil {
		return err
	}
	paths := slices.Collect(maps.Keys(files))
	return c.Command("checkout-index", "--force", "--index", "-z", "--stdin").Paths(paths).Run(ctx)
}

// ResolvedAsDeleted takes the files out of the index and the checkout, as a conflict's resolution.
func (c Checkout) ResolvedAsDeleted(ctx context.Context, paths []string) error {
	if len(paths) == 0 {
		return nil
	}
	return c.Command("rm", "--quiet", "--force", "--ignore-unmatch").Pathspecs(paths).Run(ctx)
}

// HasUnstaged reports whether a working file differs from the index, or is not in it.
func (c Checkout) HasUnstaged(ctx context.Context, path string) (bool, error) {
	names, err := c.Command("ls-files", "-z", "--modified", "--others", "--").
		With(literal([]string{path})...).Records(ctx)
	return len(names) > 0, err
}

// Conclude commits a merge whose conflicts are settled, or takes a rebase on to its next stop. The user's hooks run.
func (c Checkout) Conclude(ctx context.Context, operation Operation) error {
	k := c.Command(string(operation), "--continue")
	k.Once = true
	return k.Run(ctx)
}

// Merging returns the other parents of the merge that is under way.
func (c Checkout) Merging(ctx context.Context) ([]OID, error) {
	text, err := c.readOperationFile("MERGE_HEAD")
	parents := oids(text)
	if text != "" || err != nil {
		return parents, err
	}
	// A merge without conflicts writes no MERGE_HEAD before its hook runs.
	for _, entry := range os.Environ() {
		variable, _, _ := strings.Cut(entry, "=")
		if name, found := strings.CutPrefix(variable, "GITHEAD_"); found && c.Refs().Has(ctx, OID(name)) {
			parents = append(parents, OID(name))
		}
	}
	return parents, nil
}

// Copying is what the commit being made takes from other commits, without having them as parents.
type Copying struct {
	Squashed []OID
	Picked   OID
	// Subject opens the message that git has prepared. It is all that `cherry-pick --no-commit` leaves.
	Subject string
	// Reverts is true for a revert that git commits at once, which no pre-commit hook sees.
	Reverts bool
}

// Copying returns what a squash, a cherry-pick or a revert has brought into the index.
func (c Checkout) Copying(ctx context.Context) (Copying, error) {
	var copying Copying
	squash, squashErr := c.readOperationFile("SQUASH_MSG")
	for line := range strings.Lines(squash) {
		if words := strings.Fields(line); strings.HasPrefix(line, "commit ") && len(words) > 1 {
			copying.Squashed = append(copying.Squashed, OID(words[1]))
		}
	}
	message, err := c.readOperationFile("MERGE_MSG")
	if message != "" {
		copying.Subject = subject(message)
		copying.Picked, _, err = c.Refs().Resolve(ctx, "CHERRY_PICK_HEAD")
	}
	if err == nil && copying.Picked == "" && strings.Contains(message, "\nThis reverts commit ") {
		var paused bool
		_, paused, err = c.Refs().Resolve(ctx, "REVERT_HEAD")
		copying.Reverts = !paused
	}
	return copying, errors.Join(squashErr, err)
}

// readOperationFile reads one of the files in which git keeps an operation under way. It is empty when there is none.
func (c Checkout) readOperationFile(name string) (string, error) {
	data, err := os.ReadFile(filepath.Join(c.GitDir, name))
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	return string(data), err
}

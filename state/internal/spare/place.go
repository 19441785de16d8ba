package spare

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/notch/notch/state/internal/manifest"
)

// placeOf returns the last three elements of a worktree's path, such as .worktrees/plan/1. Installed files are searched
// for this rather than the whole path, whose start may have characters that each file format escapes differently.
func placeOf(root string) string {
	above := filepath.Dir(filepath.Dir(filepath.Dir(root)))
	return strings.TrimPrefix(root[len(above):], "/")
}

func isPlain(place string) bool {
	return regexp.MustCompile(`^[\w.-]+/[\w.-]+/[\w.-]+$`).MatchString(place)
}

// isBeside reports whether two worktrees' paths differ only in their places.
func isBeside(a, b string) bool {
	return strings.TrimSuffix(a, placeOf(a)) == strings.TrimSuffix(b, placeOf(b))
}

// findPlaced lists the files and links that contain the worktree's path, as the scripts of a venv and of pnpm do. It
// fails if the path occurs in a file that cannot be rewritten, such as a binary.
func (i *install) findPlaced() error {
	place := placeOf(i.Root)
	buffer := make([]byte, 1<<20)
	for name, left := range i.Entries {
		path := filepath.Join(i.Root, name)
		spells, err := spellsPlace(path, left.Kind, place, buffer)
		if err != nil {
			return err
		}
		if !spells {
			continue
		}
		if left.Kind == file && manifest.TextOf(path) == "" {
			return errUnfit
		}
		i.Placed = append(i.Placed, name)
	}
	return nil
}

func spellsPlace(path string, k kind, place string, buffer []byte) (bool, error) {
	if k == folder {
		return false, nil
	}
	if k == symlink {
		target, err := os.Readlink(path)
		return strings.Contains(target, place), err
	}
	source, err := os.Open(path)
	if err != nil {
		return false, err
	}
	defer source.Close()
	// The pieces overlap, so that none cuts the place in two.
	for at := int64(0); ; at += int64(len(buffer) - len(place)) {
		n, err := source.ReadAt(buffer, at)
		if bytes.Contains(buffer[:n], []byte(place)) {
			return true, nil
		}
		if errors.Is(err, io.EOF) {
			return false, nil
		}
		if err != nil {
			return false, err
		}
	}
}

// relocate rewrites the worktree's path to root in the install, whose files are currently under dir.
func (i *install) relocate(dir, root string) error {
	rewrite := strings.NewReplacer(placeOf(i.Root), placeOf(root))
	for _, name := range i.Placed {
		if err := rewriteEntry(filepath.Join(dir, name), i.Entries[name], rewrite); err != nil {
			return err
		}
	}
	i.Root = root
	return nil
}

// rewriteEntry makes a new file, since the old one may be linked to a package manager's store.
func rewriteEntry(path string, was stamp, rewrite *strings.Replacer) error {
	if was.Kind == symlink {
		target, err := os.Readlink(path)
		if err := errors.Join(err, os.Remove(path)); err != nil {
			return err
		}
		return os.Symlink(rewrite.Replace(target), path)
	}
	text, err := os.ReadFile(path)
	if err := errors.Join(err, os.Remove(path)); err != nil {
		return err
	}
	return os.WriteFile(path, []byte(rewrite.Replace(string(text))), fs.FileMode(was.Mode).Perm())
}

package spare

import (
	"context"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/notch/notch/internal/disk"
)

// Take gives the worktree the install on the shelf, or else a copy of one of the others'. It reports whether it could.
// If not, the worktree is as it was.
func (f *Fresh) Take(ctx context.Context, shelf string, others []Tree) bool {
	stage := f.tree.stage()
	defer func() { _ = disk.RemoveAll(stage) }()
	if disk.RemoveAll(stage) == nil && f.takeShelved(shelf) == nil {
		return true
	}
	return slices.ContainsFunc(others, func(other Tree) bool {
		return disk.RemoveAll(stage) == nil && f.takeCopy(ctx, other) == nil
	})
}

func (f *Fresh) staged() string { return filepath.Join(f.tree.stage(), filesDir) }

// fitting reads the note of an install, and fails unless setup would make the same one here.
func (f *Fresh) fitting(note string) (*install, error) {
	made, found := disk.ReadNote[install](note)
	if !found || made.Inputs != f.digest() || !isBeside(made.Root, f.tree.Root) {
		return nil, errUnfit
	}
	return &made, nil
}

// takeShelved empties the shelf first, so that of two commands only one gets the install.
func (f *Fresh) takeShelved(shelf string) error {
	if err := os.Rename(shelf, f.tree.stage()); err != nil {
		return err
	}
	made, err := f.fitting(filepath.Join(f.tree.stage(), noteFile))
	if err != nil {
		return err
	}
	if !made.isIntactAt(f.staged()) {
		return errUnfit
	}
	if err := made.dropAdditions(f.staged()); err != nil {
		return err
	}
	return f.moveIn(made)
}

// dropAdditions deletes what has come since setup, such as a tool's cache or a package that was never declared.
func (i *install) dropAdditions(root string) error {
	drop := func(name string, _ stamp) (bool, error) {
		if _, bySetup := i.Entries[name]; bySetup {
			return true, nil
		}
		return false, disk.RemoveAll(filepath.Join(root, name))
	}
	for _, name := range i.Folders {
		if err := walk(root, name, drop); err != nil {
			return err
		}
	}
	return nil
}

func (f *Fresh) takeCopy(ctx context.Context, other Tree) error {
	made, err := f.fitting(other.note())
	if err != nil {
		return err
	}
	if made.isMostlyLinked() || !made.isIntactAt(other.Root) {
		return errUnfit
	}
	// In this order each folder comes before what it holds.
	for _, name := range slices.Sorted(maps.Keys(made.Entries)) {
		if err := ctx.Err(); err != nil {
			return err
		}
		err := copyEntry(filepath.Join(other.Root, name), filepath.Join(f.staged(), name), made.Entries[name])
		if err != nil {
			return err
		}
	}
	// The other task's agent may have changed the install during the copy.
	if !made.isIntactAt(other.Root) {
		return errUnfit
	}
	return f.moveIn(made)
}

// isMostlyLinked reports whether most files are hard links into a store, as with pnpm or uv. Those tools install faster
// than the files can be copied.
func (i *install) isMostlyLinked() bool {
	linked, own := 0, 0
	for _, left := range i.Entries {
		if left.Linked {
			linked++
		} else if left.Kind == file {
			own++
		}
	}
	return linked > own
}

// copyEntry makes a reflink of a file where Linux and the file system can.
func copyEntry(from, to string, left stamp) error {
	switch left.Kind {
	case folder:
		return os.MkdirAll(to, fs.FileMode(left.Mode).Perm())
	case symlink:
		target, err := os.Readlink(from)
		if err != nil {
			return err
		}
		return os.Symlink(target, to)
	default:
		return disk.CopyWithTime(from, to)
	}
}

// moveIn is the last step, so the worktree never holds a folder that is half copied, or that leads to another tree.
func (f *Fresh) moveIn(made *install) error {
	root := f.tree.Root
	for _, name := range made.Folders {
		if _, inTheWay := f.files[name]; inTheWay || f.files[path.Dir(name)].Kind != folder && path.Dir(name) != "." {
			return errUnfit
		}
	}
	if err := made.relocate(f.staged(), root); err != nil {
		return err
	}
	if err := made.restamp(f.staged()); err != nil {
		return err
	}
	moved, err := move(f.staged(), root, made.Folders)
	if err != nil {
		_, _ = move(root, f.staged(), moved)
		return err
	}
	_ = disk.WriteNote(f.tree.note(), made)
	return nil
}

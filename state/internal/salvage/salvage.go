// Package salvage decides which of a worktree's untracked and ignored files a person or an agent wrote, and moves those
// to safety. It keeps everything that it cannot show to be a cache or unedited output of setup.
package salvage

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/notch/notch/internal/disk"
	"github.com/notch/notch/internal/sets"
)

// Stamp changes when a file is written.
type Stamp struct {
	Size     int64 `json:"size"`
	Modified int64 `json:"modified"`
}

func stampOf(info fs.FileInfo) Stamp {
	return Stamp{Size: info.Size(), Modified: info.ModTime().UnixNano()}
}

// Inventory holds files by their slash paths in a tree.
type Inventory map[string]Stamp

// Take lists the files and links at or under the names, less the caches. It leaves out what it cannot read.
func Take(root string, names []string) Inventory {
	files := Inventory{}
	var visit func(name string)
	visit = func(name string) {
		info, err := os.Lstat(filepath.Join(root, name))
		switch {
		case err != nil:
		case !info.IsDir():
			files[name] = stampOf(info)
		case !IsCache(root, name):
			entries, _ := os.ReadDir(filepath.Join(root, name))
			for _, entry := range entries {
				visit(path.Join(name, entry.Name()))
			}
		}
	}
	for _, name := range names {
		if !inCache(root, name) {
			visit(name)
		}
	}
	return files
}

// Made returns what setup has made, given the files before and after a run, and what its earlier runs made. A file
// that was somebody's before the run stays theirs, even if setup wrote to it.
func Made(earlier, before, after Inventory) Inventory {
	made := Inventory{}
	for name, now := range after {
		was, existed := before[name]
		if left, known := earlier[name]; !existed || known && left == was {
			made[name] = now
		}
	}
	return made
}

// Tree is a worktree, with what is known of where its files came from.
type Tree struct {
	Root string
	// BySetup holds files as setup left them.
	BySetup Inventory
	// Spare reports whether a file can be had again for some other reason.
	Spare func(name string) bool
}

// Own returns the files at or under the names that must be kept. A folder is returned whole, unless it also has files
// that need not be.
func (t Tree) Own(names []string) []string {
	var own []string
	names = sets.Sorted(names)
	for _, name := range names {
		if !inCache(t.Root, name) && !isUnder(name, names) {
			found, _ := t.sift(name)
			own = append(own, found...)
		}
	}
	return own
}

// isUnder reports whether one of the sorted folders holds name.
func isUnder(name string, folders []string) bool {
	for above := path.Dir(name); above != "."; above = path.Dir(above) {
		if _, found := slices.BinarySearch(folders, above); found {
			return true
		}
	}
	return false
}

// sift returns what must be kept at or under one name, and whether it left anything out.
func (t Tree) sift(name string) (own []string, leftOut bool) {
	file := filepath.Join(t.Root, name)
	info, err := os.Lstat(file)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, false
	case err != nil:
		return []string{name}, false
	case info.IsDir() && IsCache(t.Root, name), !info.IsDir() && t.isSpare(name, info):
		return nil, true
	case !info.IsDir():
		return []string{name}, false
	}
	entries, err := os.ReadDir(file)
	if err != nil {
		return []string{name}, false
	}
	for _, entry := range entries {
		found, skipped := t.sift(path.Join(name, entry.Name()))
		own = append(own, found...)
		leftOut = leftOut || skipped
	}
	if len(own) > 0 && (!leftOut || mustBeKeptWhole(file)) {
		return []string{name}, false
	}
	return own, leftOut
}

func (t Tree) isSpare(name string, info fs.FileInfo) bool {
	if left, known := t.BySetup[name]; known && left == stampOf(info) {
		// SQLite writes changes beside a database, and they cannot be read without it.
		log, err := os.Lstat(filepath.Join(t.Root, name+"-wal"))
		return err != nil || t.BySetup[name+"-wal"] == stampOf(log)
	}
	return info.Mode().IsRegular() && isCacheFile(name) || t.Spare != nil && t.Spare(name)
}

// mustBeKeptWhole reports whether the folder is a repository or a database, whose changed files alone are no use.
func mustBeKeptWhole(folder string) bool {
	bare := holds(folder, "HEAD") && holds(folder, "objects")
	return bare || holds(folder, ".git", "PG_VERSION", "ibdata1", "WiredTiger", "CURRENT")
}

// Move renames each of the names from one folder into another, and overwrites nothing. It stops at the first that
// fails, and at any moment each is whole in one of the two.
func Move(from, to string, names []string) error {
	// An ignore file goes last, so that what a kill leaves behind is still ignored.
	isRules := func(name string) bool { return path.Base(name) == ".gitignore" }
	rules := sets.Without(names, func(name string) bool { return !isRules(name) })
	for _, name := range slices.Concat(sets.Without(names, isRules), rules) {
		target := filepath.Join(to, name)
		if disk.Exists(target) {
			return &fs.PathError{Op: "move", Path: target, Err: fs.ErrExist}
		}
		// A file may come from a folder that kept other users out.
		if err := os.MkdirAll(filepath.Dir(target), 0o700); err != nil {
			return err
		}
		if err := os.Rename(filepath.Join(from, name), target); err != nil {
			return err
		}
	}
	return nil
}

package spare

import (
	"errors"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/notch/notch/internal/disk"
	"github.com/notch/notch/state/internal/manifest"
	"github.com/notch/notch/state/internal/salvage"
)

// bytecode is never reused. It contains paths, and Python regenerates it.
const bytecode = "__pycache__"

var errUnfit = errors.New("the install serves only its own worktree")

// Record saves a description of what setup has just installed, if another worktree could reuse it.
func (f *Fresh) Record() {
	root := f.tree.Root
	folders, err := f.newFolders()
	if err != nil || !f.isWholeInstall(folders) {
		return
	}
	if len(manifest.CopiedSources(root, slices.Values(folders), maps.Keys(f.files))) > 0 {
		return
	}
	made := &install{Inputs: f.digest(), Root: root, Folders: folders, Entries: map[string]stamp{}}
	if made.list() == nil && made.findPlaced() == nil {
		_ = disk.WriteNote(f.tree.note(), made)
	}
}

// newFolders returns the folders of dependencies that have appeared. It fails if setup has written anywhere else:
// that may come from the source, as generated code does, and the next task has other source.
func (f *Fresh) newFolders() (folders []string, err error) {
	root := f.tree.Root
	found := 0
	err = walk(root, ".", func(name string, now stamp) (bool, error) {
		before, existed := f.files[name]
		switch {
		case existed && (now == before || f.inputs[name] == contentOf(filepath.Join(root, name))):
			found++
			return true, nil
		case existed || now.Kind != folder:
			return false, errUnfit
		case path.Base(name) == bytecode:
			return false, nil
		case isInstalled(root, name):
			folders = append(folders, name)
			return false, nil
		}
		return false, errUnfit
	})
	if found < len(f.files) {
		return nil, errUnfit
	}
	return folders, err
}

// isInstalled reports whether a folder that setup has made holds dependencies, or what a tool keeps up to date itself.
func isInstalled(root, name string) bool {
	if path.Base(name) == "vendor" {
		// Go copies only the packages that the source imports.
		return !disk.Exists(filepath.Join(root, name, "modules.txt"))
	}
	return manifest.IsDependencies(root, name) || salvage.IsCache(root, name) ||
		path.Base(name) == "deps" || strings.HasSuffix("/"+name, "/.husky/_")
}

// isWholeInstall reports whether the folders contain the whole install. It is false for a setup that installs outside
// the worktree, as Poetry does by default.
func (f *Fresh) isWholeInstall(folders []string) bool {
	if !f.mentions(`\b(pip3?|poetry|pipenv|pdm|hatch|conda)\b`) {
		return len(folders) > 0
	}
	return slices.ContainsFunc(folders, func(name string) bool {
		return manifest.IsVirtualEnv(filepath.Join(f.tree.Root, name))
	})
}

func (i *install) list() error {
	add := func(name string, now stamp) (bool, error) {
		if now.Kind == special {
			return false, errUnfit
		}
		if path.Base(name) == bytecode {
			return false, nil
		}
		i.Entries[name] = now
		return true, nil
	}
	for _, name := range i.Folders {
		now, err := stampAt(filepath.Join(i.Root, name))
		if err != nil {
			return err
		}
		i.Entries[name] = now
		if err := walk(i.Root, name, add); err != nil {
			return err
		}
	}
	return nil
}

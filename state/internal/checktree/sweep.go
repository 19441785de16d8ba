package checktree

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/notch/notch/internal/disk"
	"github.com/notch/notch/state/internal/manifest"
	"github.com/notch/notch/state/internal/repo"
	"github.com/notch/notch/state/internal/salvage"
)

// bytecode is never kept: after an edit of the same size within the same second, Python would use the stale bytecode.
const bytecode = "__pycache__"

// isBuildCache reports whether the path is a tool's cache, which affects only speed and never results.
func isBuildCache(root, name string) bool {
	switch base := path.Base(name); {
	case slices.Contains([]string{bytecode, ".pytest_cache", ".hypothesis", ".nyc_output"}, base):
		// The last three remember what an earlier run of the tests did.
		return false
	case !disk.IsFolder(filepath.Join(root, name)):
		return base == ".eslintcache" || base == ".stylelintcache" || path.Ext(base) == ".tsbuildinfo"
	}
	return path.Base(name) == "target" || salvage.IsCache(root, name) ||
		disk.Exists(filepath.Join(root, name, "CMakeCache.txt"))
}

// isKeptWhole reports whether a folder is kept or deleted as a whole, because it is too large to examine at each use.
func isKeptWhole(root, name string) bool {
	return manifest.IsDependencies(root, name) || isBuildCache(root, name)
}

// sweeper takes out of a tree what its last user left there.
type sweeper struct {
	*Tree
	// made is empty if setup has to run again.
	made map[string]stamp
	// above holds the folders that lead to what setup made, or to a copy.
	above map[string]bool
	// renamed says that files have been added or removed since the last use.
	renamed bool
	// lostOutput says that a JavaScript or TypeScript file, which a compiler may have written, was deleted or restored.
	lostOutput bool
}

// tidy leaves only the tracked files, the copies, the build caches and, if it is still good, the install.
func (t *Tree) tidy() error {
	names := fmt.Sprintf("%x", sha256.Sum256(fmt.Append(nil, slices.Sorted(maps.Keys(t.held.versions)))))
	s := &sweeper{Tree: t, above: map[string]bool{}, renamed: names != t.record.Names}
	t.record.Names = names
	old := t.record.Install
	isCurrent := old != nil && old.Inputs == t.inputs(old) && old.Dependencies == t.digestDependencies(old)
	if isCurrent && s.restoreInstall() {
		s.made = old.Made
	} else if err := t.dropInstall(); err != nil {
		return err
	}
	if err := t.overwriteAsSetupDid(); err != nil {
		return err
	}
	for _, kept := range []map[string]stamp{s.made, t.held.copied} {
		for name := range kept {
			for folder := path.Dir(name); folder != "."; folder = path.Dir(folder) {
				s.above[folder] = true
			}
		}
	}
	for _, name := range t.held.untracked {
		if s.keepsCache(name, old) {
			continue
		}
		if err := s.sweep(name); err != nil {
			return err
		}
	}
	if s.lostOutput {
		return t.forgetCompilations()
	}
	return nil
}

// restoreInstall puts back what setup made and a check has changed, and reports whether it could.
func (s *sweeper) restoreInstall() bool {
	made := s.record.Install
	for name := range made.Made {
		if made.Overwritten[name] || s.isAsSetupLeftIt(name) {
			continue
		}
		if _, tracked := s.held.versions[name]; tracked || repo.Confine(s.Root(), path.Dir(name)) != nil {
			return false
		}
		s.lostOutput = s.lostOutput || isScript(name)
		if s.restore(name) != nil {
			return false
		}
	}
	return true
}

// dropInstall has setup run again, and removes the submodules that it has cloned.
func (t *Tree) dropInstall() error {
	t.record.Install = nil
	return disk.RemoveAll(filepath.Join(t.held.parts[0].Checkout().GitDir, "modules"))
}

// keepsCache reports whether the name is a cache that stays. An install that is made again starts from nothing, since
// few package managers remove what is no longer asked for.
func (s *sweeper) keepsCache(name string, old *install) bool {
	// Maven leaves there the classes and resources whose source is gone.
	_, byMaven := s.held.versions[path.Join(name, "../pom.xml")]
	if byMaven && s.renamed && path.Base(name) == "target" {
		return false
	}
	if s.record.Install != nil {
		return isKeptWhole(s.Root(), name)
	}
	bySetup := old != nil && old.Made[name] != stamp{}
	return isBuildCache(s.Root(), name) && !manifest.IsDependencies(s.Root(), name) && !bySetup
}

func (s *sweeper) sweep(name string) error {
	_, made := s.made[name]
	_, copied := s.held.copied[name]
	isFolder := disk.IsFolder(s.path(name))
	switch {
	case copied, made && (!isFolder || isKeptWhole(s.Root(), name)):
		return nil
	case isFolder && (made || s.above[name]):
		for _, child := range s.children(name) {
			if err := s.sweep(child); err != nil {
				return err
			}
		}
		return nil
	}
	s.lostOutput = s.lostOutput || holdsScript(s.path(name))
	return disk.RemoveAll(s.path(name))
}

func isScript(name string) bool {
	return slices.Contains([]string{".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".cts"}, path.Ext(name))
}

func holdsScript(folder string) (found bool) {
	_ = filepath.WalkDir(folder, func(name string, _ fs.DirEntry, _ error) error {
		if isScript(name) {
			found = true
			return fs.SkipAll
		}
		return nil
	})
	return found
}

// forgetCompilations removes tsc's .tsbuildinfo files. With them, tsc would not regenerate the output that was deleted.
func (t *Tree) forgetCompilations() error {
	for _, name := range t.held.untracked {
		var notes []string
		switch {
		case path.Ext(name) == ".tsbuildinfo" && !t.isAsSetupLeftIt(name):
			notes = []string{t.path(name)}
		case path.Base(name) == "node_modules" && disk.IsFolder(t.path(name)):
			notes, _ = filepath.Glob(filepath.Join(t.path(name), ".*", "*.tsbuildinfo"))
		}
		for _, file := range notes {
			if err := os.RemoveAll(file); err != nil {
				return err
			}
		}
	}
	return nil
}

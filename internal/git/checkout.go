// Package git owns every dealing with git. It runs the git program, and reads the few pointer files that let a
// reading command start no process at all. Libraries misread the index inside hooks, and cannot open many ordinary
// repositories.
//
// A Checkout is one working tree, and its methods read and change its HEAD, index and files. What the whole
// repository shares is reached through its Refs, Commits, Trees and Config, each in the files of that name.
// Larger jobs, such as snapshots and worktrees, are packages under this one, built on Call.
package git

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/notch/notch/internal/disk"
)

// Checkout is one working tree of a repository. Its paths are absolute and free of symlinks.
type Checkout struct {
	Root      string
	GitDir    string // this checkout's own: HEAD, the index
	CommonDir string // shared by every worktree of the repository
}

// Find returns the checkout that holds dir. A worktree that was copied or moved with its repository is that
// repository's, whichever it still names.
func Find(dir string) (Checkout, bool) {
	for {
		if tree, ok := UnlinkedAt(dir); ok {
			return tree.Checkout, true
		}
		if c, ok := At(dir); ok {
			return c, true
		}
		parent := filepath.Dir(dir)
		if parent == dir {
			return Checkout{}, false
		}
		dir = parent
	}
}

// At returns the checkout whose root is exactly root. It never looks upwards,
// so a folder that has stopped being a worktree is not mistaken for its parent.
func At(root string) (Checkout, bool) {
	root, err := filepath.EvalSymlinks(root)
	if err != nil {
		return Checkout{}, false
	}
	gitDir := filepath.Join(root, ".git")
	if target, ok := pointer(gitDir, "gitdir: "); ok {
		gitDir = target
	}
	gitDir, err = filepath.EvalSymlinks(gitDir)
	if err != nil || !disk.Exists(filepath.Join(gitDir, "HEAD")) {
		return Checkout{}, false
	}
	common, ok := pointer(filepath.Join(gitDir, "commondir"), "")
	if !ok {
		common = gitDir
	}
	return Checkout{Root: root, GitDir: gitDir, CommonDir: common}, true
}

// Main returns the repository's first checkout, where it has the usual layout.
func (c Checkout) Main() (Checkout, bool) {
	main, ok := At(filepath.Dir(c.CommonDir))
	return main, ok && main.GitDir == c.CommonDir
}

// pointer reads a file that holds one path, relative to the file's own folder.
func pointer(file, prefix string) (string, bool) {
	data, err := os.ReadFile(file)
	if err != nil {
		return "", false
	}
	target, ok := strings.CutPrefix(strings.TrimRight(string(data), "\r\n"), prefix)
	if !filepath.IsAbs(target) {
		target = filepath.Join(filepath.Dir(file), target)
	}
	return filepath.Clean(target), ok
}

package shield

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/notch/notch/internal/disk"
	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/internal/lazy"
)

// baseline is the hooks and the config at one moment. Its paths are absolute.
type baseline struct {
	Repository  string `json:"repository"`
	HooksPath   string `json:"hooks_path"`
	ForCheckout bool   `json:"for_checkout,omitempty"`
	// Configs are the config files and Folders the folders of hooks, with no link left in their paths.
	Configs []string `json:"configs"`
	Folders []string `json:"folders"`
	// Files holds everything that is covered, also what did not exist.
	Files map[string]file `json:"files"`
}

// file is a file, a link or a folder. The zero value is the absence of one.
type file struct {
	Exists bool        `json:"exists"`
	Mode   fs.FileMode `json:"mode,omitempty"`
	// Data is a file's content, or a link's target.
	Data []byte `json:"data,omitempty"`
}

func (f file) equal(other file) bool {
	return f.Exists == other.Exists && f.Mode == other.Mode && bytes.Equal(f.Data, other.Data)
}

func (f file) isLink() bool { return f.Mode&fs.ModeSymlink != 0 }

// readFile follows no link, and opens no pipe or device. What the user may not read counts as empty.
func readFile(path string) (file, error) {
	info, err := os.Lstat(path)
	if errors.Is(err, syscall.ENOTDIR) || errors.Is(err, fs.ErrPermission) {
		return file{}, nil
	}
	if err != nil {
		return file{}, disk.IgnoreAbsence(err)
	}
	f := file{Exists: true, Mode: info.Mode()}
	switch {
	case f.isLink():
		var target string
		target, err = os.Readlink(path)
		f.Data = []byte(target)
	case f.Mode.IsRegular():
		f.Data, err = os.ReadFile(path)
	}
	if errors.Is(err, fs.ErrPermission) {
		return f, nil
	}
	return f, disk.IgnoreAbsence(err)
}

func takeBaseline(ctx context.Context, home git.Checkout) (baseline, error) {
	hooksPath, err := home.Config().HooksPath(ctx)
	if err != nil {
		return baseline{}, err
	}
	b := baseline{Repository: home.CommonDir, HooksPath: hooksPath, Files: map[string]file{}}
	folders := []string{b.ownFolder()}
	if filepath.IsAbs(hooksPath) {
		folders = append(folders, filepath.Clean(hooksPath))
	} else if hooksPath != "" {
		folders = append(folders, filepath.Join(home.Root, hooksPath))
	}
	for _, folder := range folders {
		b.Folders = append(b.Folders, resolved(folder))
	}
	for _, config := range home.Config().Files() {
		b.Configs = append(b.Configs, resolved(config))
	}
	// lefthook uses this file to decide whether its hooks need reinstalling, so it is restored with them.
	checksum := filepath.Join(home.CommonDir, "info", "lefthook.checksum")
	for _, path := range slices.Concat(home.Config().Files(), folders, b.hooks(), []string{checksum}) {
		// A write to a link changes the file that it leads to.
		for _, path := range []string{path, resolved(path)} {
			b.Files[path], err = readFile(path)
			if err != nil {
				return b, err
			}
		}
	}
	return b, nil
}

func resolved(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	return path
}

func (b baseline) ownFolder() string { return filepath.Join(b.Repository, "hooks") }

// hookName matches git's hooks, the copies that managers set aside, and husky's helpers.
var hookName = lazy.Regexp(`^(pre-(applypatch|commit|merge-commit|rebase|push|receive|auto-gc)|` +
	`post-(applypatch|commit|checkout|merge|receive|update|rewrite|index-change)|` +
	`(applypatch|prepare-commit|commit)-msg|update|proc-receive|reference-transaction|push-to-checkout|` +
	`sendemail-validate|fsmonitor-watchman|h|husky\.sh|husky\.local\.sh)(\.old|\.legacy|\.backup)?$`)

// hooks lists what the folders hold now: all of git's own folder, and only the hooks of any other.
func (b baseline) hooks() []string {
	var paths []string
	for _, folder := range b.Folders {
		if folder == b.ownFolder() {
			_ = filepath.WalkDir(folder, func(path string, _ fs.DirEntry, _ error) error {
				paths = append(paths, path)
				return nil
			})
			continue
		}
		entries, _ := os.ReadDir(folder) // git finds no hook in a folder that cannot be read, either
		for _, entry := range entries {
			if !entry.IsDir() && hookName().MatchString(entry.Name()) {
				paths = append(paths, filepath.Join(folder, entry.Name()))
			}
		}
	}
	return paths
}

// paths returns what the baseline holds, each folder before what is in it.
func (b baseline) paths() []string { return slices.Sorted(maps.Keys(b.Files)) }

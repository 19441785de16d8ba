package disk

import (
	"os"
	"path/filepath"
	"slices"
)

// Within returns the slash path of target relative to root, and whether target is inside root.
func Within(root, target string) (string, bool) {
	relative, err := filepath.Rel(root, target)
	return filepath.ToSlash(relative), err == nil && filepath.IsLocal(relative)
}

// AllLocal reports whether each slash path stays inside the folder that it is relative to.
func AllLocal(names ...string) bool {
	return !slices.ContainsFunc(names, func(name string) bool { return !filepath.IsLocal(filepath.FromSlash(name)) })
}

// Alongside returns the new location of path, assuming that it moved together with the folder that went from from to
// to.
func Alongside(path, from, to string) string {
	relative, err := filepath.Rel(from, path)
	if err != nil {
		return path
	}
	return filepath.Join(to, relative)
}

// Exists reports whether anything is at path, even a broken link.
func Exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// IsFolder reports whether path is a folder, and no link to one.
func IsFolder(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.IsDir()
}

package disk

import (
	"os"
	"path/filepath"
	"slices"
)

// Within returns the slash path of target inside root.
func Within(root, target string) (string, bool) {
	relative, err := filepath.Rel(root, target)
	return filepath.ToSlash(relative), err == nil && filepath.IsLocal(relative)
}

// AllLocal reports whether each slash path stays inside the folder that it is relative to.
func AllLocal(names ...string) bool {
	return !slices.ContainsFunc(names, func(name string) bool { return !filepath.IsLocal(filepath.FromSlash(name)) })
}

// Alongside returns where a path is, if it has come along with a folder that went from one place to another.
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

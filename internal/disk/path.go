package disk

import (
	"path/filepath"
	"slices"
)

// Within returns the slash path of target inside root.
func Within(root, target string) (string, bool) {
	relative, err := filepath.Rel(root, target)
	return filepath.ToSlash(relative), err == nil && filepath.IsLocal(relative)
}

// SameFolder reports whether b is a, as written or with its links resolved.
func SameFolder(a, b string) bool {
	resolved, err := filepath.EvalSymlinks(b)
	return a == b || err == nil && a == resolved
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

package config

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/notch/notch/internal/limit"
	"github.com/notch/notch/state/internal/charset"
)

// A folder is one place to look for a project. Detection only advises, so a
// file that cannot be read counts as absent.
type folder struct {
	project fs.FS
	dir     string
}

// has reports whether any of the named files or folders exists.
func (f folder) has(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		_, err := fs.Stat(f.project, path.Join(f.dir, name))
		return err == nil
	})
}

func (f folder) read(name string) string {
	data, _ := limit.ReadFS(f.project, path.Join(f.dir, name))
	return string(charset.Lenient(data))
}

// glob returns the files that match any of the patterns, relative to the folder.
func (f folder) glob(patterns ...string) []string {
	sub, err := fs.Sub(f.project, f.dir)
	if err != nil {
		return nil
	}
	var all []string
	for _, pattern := range patterns {
		names, _ := doublestar.Glob(sub, pattern, doublestar.WithFilesOnly(), doublestar.WithNoFollow())
		all = append(all, names...)
	}
	return all
}

// hasLine reports whether a line of the named file satisfies match, its outer spaces aside.
func (f folder) hasLine(name string, match func(string) bool) bool {
	for line := range strings.Lines(f.read(name)) {
		if match(strings.TrimSpace(line)) {
			return true
		}
	}
	return false
}

// hasLock reports whether a new worktree will have the named lock file: it
// exists, and .gitignore does not list it.
func (f folder) hasLock(name string) bool {
	listed := func(line string) bool { return strings.TrimPrefix(line, "/") == name }
	return f.has(name) && !f.hasLine(".gitignore", listed) && !folder{f.project, "."}.hasLine(".gitignore", listed)
}

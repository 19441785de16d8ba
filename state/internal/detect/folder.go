package detect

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
	files fs.FS
	dir   string
}

// has reports whether any of the named files or folders exists.
func (f folder) has(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		_, err := fs.Stat(f.files, path.Join(f.dir, name))
		return err == nil
	})
}

func (f folder) isExecutable(name string) bool {
	info, err := fs.Stat(f.files, path.Join(f.dir, name))
	return err == nil && info.Mode()&0o100 != 0
}

func (f folder) read(name string) string {
	data, _ := limit.ReadFS(f.files, path.Join(f.dir, name))
	return string(charset.Lenient(data))
}

// glob returns the files that match any of the patterns, relative to the folder.
func (f folder) glob(patterns ...string) []string {
	sub, err := fs.Sub(f.files, f.dir)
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

// first returns the first file that matches one of the patterns, or "".
func (f folder) first(patterns ...string) string {
	for _, pattern := range patterns {
		if names := f.glob(pattern); len(names) > 0 {
			return names[0]
		}
	}
	return ""
}

// mentioning returns the first file that matches one of the patterns and holds the text outside a comment, or "".
func (f folder) mentioning(text string, patterns ...string) string {
	holds := func(line string) bool { return !strings.HasPrefix(line, "#") && strings.Contains(line, text) }
	for _, name := range f.glob(patterns...) {
		if f.hasLine(name, holds) {
			return name
		}
	}
	return ""
}

func (f folder) root() folder { return folder{f.files, "."} }

// ignoredNames returns the lines of .gitignore, as plain names.
func (f folder) ignoredNames() map[string]bool {
	names := map[string]bool{}
	for line := range strings.Lines(f.read(".gitignore")) {
		names[strings.Trim(strings.TrimSpace(line), "/")] = true
	}
	return names
}

// hasLock reports whether a new worktree will have the named lock file: it
// exists, and .gitignore does not list it.
func (f folder) hasLock(name string) bool {
	return f.has(name) && !f.ignoredNames()[name] && !f.root().ignoredNames()[name]
}

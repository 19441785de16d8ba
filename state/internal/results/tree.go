package results

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A tree is the folder in which a command runs. It turns the paths that runners give into its own.
type tree struct {
	root string
	// resolved is root without links, as most runners give it.
	resolved string
	// manifests holds the files of each name that find has looked for.
	manifests map[string][]string
}

func newTree(dir string) *tree {
	root, _ := filepath.Abs(dir)
	resolved, err := filepath.EvalSymlinks(root)
	if err != nil {
		resolved = root
	}
	return &tree{root: root, resolved: resolved, manifests: map[string][]string{}}
}

// relative returns a path from the tree's root, or "" for one outside it. A relative path is taken as it is.
func (t *tree) relative(path string) string {
	for _, root := range []string{t.resolved, t.root} {
		if rest, inside := strings.CutPrefix(path, root+string(filepath.Separator)); inside {
			path = rest
			break
		}
	}
	if !filepath.IsLocal(path) || filepath.Clean(path) == "." {
		return ""
	}
	return tidy(filepath.ToSlash(filepath.Clean(path)))
}

// existing is like relative, but returns "" unless the file exists. It is for paths that may be relative to some other
// folder.
func (t *tree) existing(path string) string {
	path = t.relative(path)
	if info, err := os.Stat(filepath.Join(t.root, path)); err != nil || info.IsDir() {
		return ""
	}
	return path
}

// read returns the text of a source file, or "" if it is missing or too large to be one.
func (t *tree) read(path string) string {
	const maxSource = 8 << 20
	path = filepath.Join(t.root, path)
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > maxSource {
		return ""
	}
	text, _ := os.ReadFile(path)
	return string(text)
}

// find returns the project's own files of one name, such as go.mod.
func (t *tree) find(name string) []string {
	if found, known := t.manifests[name]; known {
		return found
	}
	var found []string
	_ = fs.WalkDir(os.DirFS(t.root), ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || path == ".":
		case entry.IsDir() && holdsNoSource(entry.Name()):
			return fs.SkipDir
		case entry.Name() == name:
			found = append(found, path)
		}
		return nil //nolint:nilerr // a folder that cannot be read holds no test that ran
	})
	t.manifests[name] = found
	return found
}

func holdsNoSource(folder string) bool {
	others := []string{"node_modules", "vendor", "target", "testdata"}
	return strings.HasPrefix(folder, ".") || slices.Contains(others, folder)
}

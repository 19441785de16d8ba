package state

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/notch/notch/internal/fault"
)

const symlink fault.Code = "symlink"

// confine refuses a slash path of root that leads out of it or into .git, by ".." or by a link. A clone
// brings links with it, and what notch reads goes on into prompts, exports and commits.
func confine(root, name string) error {
	if !filepath.IsLocal(filepath.FromSlash(name)) {
		return fault.New(fault.BadInput, "file_error", "%s lies outside %s, so it is not read", name, root).WithFix("name a file of the repository")
	}
	at := root
	for part := range strings.SplitSeq(path.Clean(name), "/") {
		at = filepath.Join(at, part)
		if info, err := os.Lstat(at); err != nil {
			return nil // the caller's own call says why
		} else if info.Mode()&fs.ModeSymlink == 0 {
			continue
		}
		target, err := filepath.EvalSymlinks(at)
		if relative, inside := within(root, target); err != nil || !inside || slices.Contains(strings.Split(strings.ToLower(relative), "/"), ".git") {
			return fault.New(fault.BadInput, symlink, "%s is a symbolic link that leads to no file of the repository, so it is not followed", at).
				WithFix("replace the link with what it points to")
		}
		at = target
	}
	return nil
}

// confine is that for a path of home. A plan outside home has an absolute path, free of links, and may use none.
func (r *Repo) confine(name string) error {
	if outsideHome(name) {
		return r.requireNoLink(name)
	}
	return confine(r.home.Root, name)
}

// confineAll stops at the first path that is refused.
func (r *Repo) confineAll(names ...string) error {
	for _, name := range names {
		if err := r.confine(name); err != nil {
			return err
		}
	}
	return nil
}

// confinedFS is a folder of a checkout, whose links are followed no further than the checkout.
type confinedFS struct{ root, folder string }

func (r *Repo) confined(folder string) fs.FS {
	if outsideHome(folder) {
		return confinedFS{root: r.path(folder), folder: "."}
	}
	return confinedFS{root: r.home.Root, folder: folder}
}

func (c confinedFS) allow(name string) error {
	if !fs.ValidPath(name) {
		return &fs.PathError{Op: "open", Path: name, Err: fs.ErrInvalid}
	}
	return confine(c.root, path.Join(c.folder, name))
}

func (c confinedFS) files() fs.FS { return os.DirFS(filepath.Join(c.root, c.folder)) }

func (c confinedFS) Open(name string) (fs.File, error) {
	if err := c.allow(name); err != nil {
		return nil, err
	}
	return c.files().Open(name)
}

func (c confinedFS) Stat(name string) (fs.FileInfo, error) {
	if err := c.allow(name); err != nil {
		return nil, err
	}
	return fs.Stat(c.files(), name)
}

// allLocal reports whether each slash path stays inside the folder that it is relative to.
func allLocal(names ...string) bool {
	return !slices.ContainsFunc(names, func(name string) bool { return !filepath.IsLocal(filepath.FromSlash(name)) })
}

package repo

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/notch/notch/internal/disk"
	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/state/errcode"
)

// Confine refuses a slash path of root that leads out of it or into .git, by ".." or by a link. A clone
// brings links with it, and what notch reads goes on into prompts, exports and commits.
func Confine(root, name string) error {
	if !filepath.IsLocal(filepath.FromSlash(name)) {
		return fault.BadInput(errcode.FileError, "%s lies outside %s, so it is not read", name, root).
			WithFix("name a file of the repository")
	}
	at := root
	for part := range strings.SplitSeq(path.Clean(name), "/") {
		at = filepath.Join(at, part)
		info, err := os.Lstat(at)
		if err != nil {
			return nil // the caller's own call says why
		}
		if info.Mode()&fs.ModeSymlink == 0 {
			continue
		}
		target, err := filepath.EvalSymlinks(at)
		relative, inside := disk.Within(root, target)
		if err != nil || !inside || slices.Contains(strings.Split(strings.ToLower(relative), "/"), ".git") {
			return fault.BadInput(errcode.Symlink, "%s is a symbolic link that leads to no file of the repository, "+
				"so it is not followed", at).WithFix("replace the link with what it points to")
		}
		at = target
	}
	return nil
}

// Confine refuses a path that leads out of home. A plan outside home has an absolute path, and may use no link.
func (r *Repo) Confine(name string) error {
	if OutsideHome(name) {
		return r.RequireNoLink(name)
	}
	return Confine(r.Home.Root, name)
}

// ConfineAll is Confine for several paths. It stops at the first that is refused.
func (r *Repo) ConfineAll(names ...string) error {
	for _, name := range names {
		if err := r.Confine(name); err != nil {
			return err
		}
	}
	return nil
}

// RequireNoLink refuses to write through a symlink: git would not commit the change, and it may lie outside home.
func (r *Repo) RequireNoLink(name string) error {
	for at := r.Path(name); at != r.Home.Root && at != filepath.Dir(at); at = filepath.Dir(at) {
		info, err := os.Lstat(at)
		switch {
		case errors.Is(err, fs.ErrNotExist):
		case err != nil:
			return err
		case info.Mode()&fs.ModeSymlink != 0:
			return fault.BadInput(errcode.Symlink, "%s is a symbolic link, and state files must be plain files "+
				"of the repository", at).WithFix("replace the link with what it points to")
		}
	}
	return nil
}

// ConfinedFS is a folder of a checkout, whose links are followed no further than the checkout.
type ConfinedFS struct{ Root, Folder string }

// Confined returns a folder of home, or of a plan outside it, as a ConfinedFS.
func (r *Repo) Confined(folder string) fs.FS {
	if OutsideHome(folder) {
		return ConfinedFS{Root: r.Path(folder), Folder: "."}
	}
	return ConfinedFS{Root: r.Home.Root, Folder: folder}
}

// Open implements fs.FS.
func (c ConfinedFS) Open(name string) (fs.File, error) {
	if err := c.allow(name); err != nil {
		return nil, err
	}
	return c.files().Open(name)
}

// Stat implements fs.StatFS.
func (c ConfinedFS) Stat(name string) (fs.FileInfo, error) {
	if err := c.allow(name); err != nil {
		return nil, err
	}
	return fs.Stat(c.files(), name)
}

func (c ConfinedFS) allow(name string) error {
	if !fs.ValidPath(name) {
		return &fs.PathError{Op: "open", Path: name, Err: fs.ErrInvalid}
	}
	return Confine(c.Root, path.Join(c.Folder, name))
}

func (c ConfinedFS) files() fs.FS { return os.DirFS(filepath.Join(c.Root, c.Folder)) }

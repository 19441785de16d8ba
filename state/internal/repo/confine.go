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
		return fault.BadInput(errcode.FileError, "%s lies outside %s, so it is not read", name, root).WithFix("name a file of the repository")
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
		if relative, inside := disk.Within(root, target); err != nil || !inside || slices.Contains(strings.Split(strings.ToLower(relative), "/"), ".git") {
			return fault.BadInput(errcode.Symlink, "%s is a symbolic link that leads to no file of the repository, so it is not followed", at).
				WithFix("replace the link with what it points to")
		}
		at = target
	}
	return nil
}

// Confine is that for a path of home. A plan outside home has an absolute path, free of links, and may use none.
func (r *Repo) Confine(name string) error {
	if OutsideHome(name) {
		return r.RequireNoLink(name)
	}
	return Confine(r.Home.Root, name)
}

// ConfineAll stops at the first path that is refused.
func (r *Repo) ConfineAll(names ...string) error {
	for _, name := range names {
		if err := r.Confine(name); err != nil {
			return err
		}
	}
	return nil
}

// ConfinedFS is a folder of a checkout, whose links are followed no further than the checkout.
type ConfinedFS struct{ Root, Folder string }

func (r *Repo) Confined(folder string) fs.FS {
	if OutsideHome(folder) {
		return ConfinedFS{Root: r.Path(folder), Folder: "."}
	}
	return ConfinedFS{Root: r.Home.Root, Folder: folder}
}

func (c ConfinedFS) allow(name string) error {
	if !fs.ValidPath(name) {
		return &fs.PathError{Op: "open", Path: name, Err: fs.ErrInvalid}
	}
	return Confine(c.Root, path.Join(c.Folder, name))
}

func (c ConfinedFS) files() fs.FS { return os.DirFS(filepath.Join(c.Root, c.Folder)) }

func (c ConfinedFS) Open(name string) (fs.File, error) {
	if err := c.allow(name); err != nil {
		return nil, err
	}
	return c.files().Open(name)
}

func (c ConfinedFS) Stat(name string) (fs.FileInfo, error) {
	if err := c.allow(name); err != nil {
		return nil, err
	}
	return fs.Stat(c.files(), name)
}

// RequireNoLink refuses to write through a symlink, which git would not commit and which may lead out of the repository.
func (r *Repo) RequireNoLink(name string) error {
	for path := r.Path(name); path != r.Home.Root && path != filepath.Dir(path); path = filepath.Dir(path) {
		info, err := os.Lstat(path)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return err
		}
		if info.Mode()&fs.ModeSymlink != 0 {
			return fault.BadInput(errcode.Symlink, "%s is a symbolic link, and state files must be plain files of the repository", path).
				WithFix("replace the link with what it points to")
		}
	}
	return nil
}

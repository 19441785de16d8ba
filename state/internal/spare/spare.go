// Package spare speeds up a new worktree by reusing the dependencies that setup has installed in another.
//
// An install is reused only if its inputs are the same, and each of its files is as setup left it. It is moved from a
// worktree that is being removed, by way of a folder called the shelf, and copied from one in use, so two trees never
// share a file. A failure here only means that setup runs, and so is not reported.
package spare

import (
	"os"
	"path/filepath"

	"github.com/notch/notch/internal/disk"
)

// Tree is a worktree. Its own git directory holds the note of its install.
type Tree struct{ Root, GitDir string }

// An install on the shelf, or on its way to or from there, is a folder with these two.
const (
	noteFile = "notch-spare.json"
	filesDir = "files"
)

func (t Tree) note() string { return filepath.Join(t.GitDir, noteFile) }

// stage returns the temporary folder for an install that is being moved. Whatever a kill leaves there is never read,
// and is deleted with the worktree.
func (t Tree) stage() string { return filepath.Join(t.GitDir, "notch-spare") }

// install is what setup has made in a fresh worktree. Each name is a slash path from the root.
type install struct {
	// Inputs digests all that it depends on.
	Inputs string `json:"inputs"`
	// Root is the worktree that it is made for.
	Root string `json:"root"`
	// Folders holds all of it.
	Folders []string `json:"folders"`
	// Entries has those folders, and all that is in them.
	Entries map[string]stamp `json:"entries"`
	// Placed lists the text files and links that contain the worktree's path.
	Placed []string `json:"placed,omitempty"`
}

// Forget makes sure that the tree's install is not handed on.
func Forget(t Tree) error { return os.RemoveAll(t.note()) }

// Shelve moves the install out of a worktree that is about to be removed, and replaces the one on the shelf with it.
// Take checks later that it is intact.
func Shelve(t Tree, shelf string) {
	made, found := disk.ReadNote[install](t.note())
	if !found || disk.RemoveAll(t.stage()) != nil {
		return
	}
	defer func() { _ = disk.RemoveAll(t.stage()) }()
	next := filepath.Join(t.stage(), "next")
	if _, err := move(t.Root, filepath.Join(next, filesDir), made.Folders); err != nil {
		return
	}
	if os.Rename(t.note(), filepath.Join(next, noteFile)) != nil {
		return
	}
	// The old install is moved away before it is deleted, so that another command cannot take a half-deleted one.
	_ = os.Rename(shelf, filepath.Join(t.stage(), "last"))
	_ = os.Rename(next, shelf)
}

// move renames folders from one root to another, and follows no link on the way. It returns those that it has moved.
func move(from, to string, folders []string) (moved []string, err error) {
	for _, name := range folders {
		source, target := filepath.Join(from, name), filepath.Join(to, name)
		if !isDirect(from, name) || !isDirect(to, name) {
			return moved, os.ErrInvalid
		}
		if err := os.MkdirAll(filepath.Dir(target), 0o700); err != nil {
			return moved, err
		}
		if err := os.Rename(source, target); err != nil {
			return moved, err
		}
		moved = append(moved, name)
	}
	return moved, nil
}

func isDirect(root, name string) bool {
	return filepath.IsLocal(name) &&
		disk.Resolved(filepath.Join(root, name)) == filepath.Join(disk.Resolved(root), name)
}

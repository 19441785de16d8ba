package worktree

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/internal/sets"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/salvage"
	"github.com/notch/notch/state/internal/store"
)

// Aside is the ignored files that were moved out of a rebase's way, since git would overwrite them with no warning.
// They lie among the kept files, so a kill loses none.
type Aside struct {
	snapshot *store.Snapshot
	tree     git.Checkout
	set      keptSet
}

// SetAside moves the tree's own ignored files from every path that a rebase from base onto another commit writes.
func SetAside(
	ctx context.Context, s *store.Snapshot, tree git.Checkout, id plan.ID, base, onto git.OID,
) (Aside, error) {
	aside := Aside{snapshot: s, tree: tree}
	own, err := OwnFiles(ctx, tree, s.Local.Tasks[id])
	if err != nil || len(own) == 0 {
		return aside, err
	}
	written, err := tree.Commits().Touched(ctx, base, "HEAD")
	if err != nil {
		return aside, err
	}
	incoming, err := tree.Trees().Diff(ctx, base, onto)
	if err != nil {
		return aside, err
	}
	names := inTheWay(tree.Root, own, append(written, git.Paths(incoming)...))
	aside.set, err = moveToKept(s.Repo, tree, keptLabel(s, id), names)
	return aside, err
}

// inTheWay returns the files and folders among own that writing to the written paths would destroy.
func inTheWay(root string, own, written []string) []string {
	isOwn := sets.Of(own)
	isWritten := sets.Of(written)
	var names []string
	for _, name := range own {
		if within(name, isWritten) {
			names = append(names, name)
		}
	}
	for _, name := range written {
		if obstacle := obstacleAt(root, name); obstacle != "" && within(obstacle, isOwn) {
			names = append(names, obstacle)
		}
	}
	moved := sets.Of(names)
	names = slices.DeleteFunc(names, func(name string) bool { return within(path.Dir(name), moved) })
	return sets.Sorted(names)
}

// obstacleAt returns the name if something is there, or a file that stands in place of one of its folders, or "".
func obstacleAt(root, name string) string {
	obstacle := ""
	for at := name; at != "."; at = path.Dir(at) {
		if info, err := os.Lstat(filepath.Join(root, at)); err == nil && (at == name || !info.IsDir()) {
			obstacle = at
		}
	}
	return obstacle
}

// within reports whether the set holds the name or one of its folders.
func within(name string, set map[string]bool) bool {
	for ; name != "."; name = path.Dir(name) {
		if set[name] {
			return true
		}
	}
	return false
}

// PutBack returns each file whose place is free once the rebase has ended, and names those that stay kept.
func (a Aside) PutBack(ctx context.Context) {
	if len(a.set.Names) == 0 {
		return
	}
	folder := a.snapshot.Repo.Private("kept", a.set.Folder)
	if a.tree.Operation(ctx) == "" {
		for _, name := range a.set.Names {
			if obstacleAt(a.tree.Root, name) == "" && salvage.Move(folder, a.tree.Root, []string{name}) == nil {
				removeEmptyFolders(folder, name)
			}
		}
	}
	if note := a.set.note(a.snapshot.Repo); note != "" {
		a.snapshot.Note("The rebase writes where ignored files were. %s", note)
	}
}

// removeEmptyFolders removes the folders that held a name, up to root itself, as far as they are empty.
func removeEmptyFolders(root, name string) {
	for name != "." {
		name = path.Dir(name)
		_ = os.Remove(filepath.Join(root, name))
	}
}

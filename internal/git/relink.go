package git

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/google/renameio/v2/maybe"

	"github.com/notch/notch/internal/disk"
	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state/errcode"
)

// A worktree and its record in the repository name each other by absolute paths, so those of a copied repository
// lead to the original. `git worktree repair` follows them there and rewrites the original's files. This file
// mends the links itself, and writes only on its own side.

// Unlinked is a worktree that was copied or moved with its repository, and still names the old one.
type Unlinked struct {
	// Checkout is what the worktree is once it is linked again.
	Checkout
	// OldRoot is where it was.
	OldRoot string
	// Copied is true when the old repository is still there.
	Copied bool
}

// Relink makes the worktree and its record name each other. Run again, it finishes what a kill left.
func (u Unlinked) Relink() error {
	if err := maybe.WriteFile(filepath.Join(u.Root, ".git"), []byte("gitdir: "+u.GitDir+"\n"), 0o666); err != nil {
		return err
	}
	return maybe.WriteFile(filepath.Join(u.GitDir, "gitdir"), []byte(filepath.Join(u.Root, ".git")+"\n"), 0o666)
}

// UnlinkedAt returns the worktree at root, if it has come there with a repository that it does not name yet.
func UnlinkedAt(root string) (Unlinked, bool) {
	old, isWorktree := recordOf(root)
	if !isWorktree || linked(old, root) {
		return Unlinked{}, false
	}
	root, err := filepath.EvalSymlinks(root)
	if err != nil {
		return Unlinked{}, false
	}
	for _, common := range counterparts(root, commonOf(old)) {
		if u, found := cameTogether(filepath.Join(common, "worktrees", filepath.Base(old)), root); found {
			return u, true
		}
	}
	return Unlinked{}, false
}

// Unlinked returns the repository's worktrees that do not name it yet. It starts no process.
func (c Checkout) Unlinked() []Unlinked {
	var all []Unlinked
	for _, record := range c.WorktreeRecords() {
		old, known := RootOf(record)
		if !known || linked(record, old) {
			continue
		}
		for _, root := range counterparts(c.CommonDir, old) {
			if u, found := cameTogether(record, root); found {
				all = append(all, u)
				break
			}
		}
	}
	return all
}

// Repair links the worktree at path to this repository again, if it is this repository's and has lost it.
func (c Checkout) Repair(path string) {
	if record, isWorktree := recordOf(path); !isWorktree || linked(record, path) {
		return
	}
	for _, u := range c.Unlinked() {
		if sameFile(u.Root, path) {
			_ = u.Relink()
		}
	}
}

// cameTogether reports whether the record and the worktree at root are a pair that is no longer linked.
func cameTogether(record, root string) (Unlinked, bool) {
	oldRecord, isWorktree := recordOf(root)
	if !isWorktree || filepath.Base(oldRecord) != filepath.Base(record) || linked(oldRecord, root) {
		return Unlinked{}, false
	}
	oldRoot, known := RootOf(record)
	if !known || linked(record, oldRoot) {
		return Unlinked{}, false
	}
	u := Unlinked{Checkout: Checkout{Root: root, GitDir: record, CommonDir: commonOf(record)}, OldRoot: oldRoot}
	u.Copied = disk.Exists(filepath.Join(commonOf(oldRecord), "HEAD"))
	if root == oldRoot {
		// The worktree has not moved, so it belongs to the old repository as long as that exists.
		return u, !u.Copied
	}
	was, _ := filepath.Rel(commonOf(oldRecord), oldRoot)
	is, _ := filepath.Rel(u.CommonDir, root)
	halfRelinked := oldRecord == record && filepath.Base(root) == filepath.Base(oldRoot)
	return u, was == is || halfRelinked
}

// counterparts returns each place where old may be now, if it has moved along with anchor.
func counterparts(anchor, old string) []string {
	parts := strings.Split(old, string(filepath.Separator))
	var places []string
	for above := anchor; ; above = filepath.Dir(above) {
		for i := len(parts); i > 0; i-- {
			places = append(places, filepath.Join(above, filepath.Join(parts[i:]...)))
		}
		if above == filepath.Dir(above) {
			return places
		}
	}
}

// RequireOwn refuses a worktree that was copied without its repository, where git would act on the original.
func (c Checkout) RequireOwn() error {
	record, isWorktree := recordOf(c.Root)
	if !isWorktree {
		return nil
	}
	original, known := RootOf(record)
	if !known || sameFile(original, c.Root) || !linked(record, original) {
		return nil
	}
	const message = "%s is a copy of the worktree %s, and git would change that one's branch from here. " +
		"Work in the original, or copy the whole repository"
	return fault.Refused(errcode.CopiedWorktree, message, c.Root, original).WithFix("cd %s", shell.Quote(original))
}

// Foreign reports whether path holds a worktree of another repository. A copied repository still lists the original's
// worktrees.
func (c Checkout) Foreign(path string) bool {
	record, isWorktree := recordOf(path)
	return isWorktree && disk.Exists(filepath.Join(record, "HEAD")) && !sameFile(commonOf(record), c.CommonDir)
}

// Disown drops the record of a foreign worktree, and leaves the worktree alone.
func (c Checkout) Disown(path string) error {
	for _, record := range c.WorktreeRecords() {
		if root, _ := RootOf(record); root == path && c.Foreign(root) {
			return os.RemoveAll(record)
		}
	}
	return nil
}

// WorktreeRecords returns the folders in which the repository keeps its linked worktrees' own files.
func (c Checkout) WorktreeRecords() []string {
	entries, _ := os.ReadDir(filepath.Join(c.CommonDir, "worktrees"))
	records := make([]string, len(entries))
	for i, entry := range entries {
		records[i] = filepath.Join(c.CommonDir, "worktrees", entry.Name())
	}
	return records
}

// recordOf returns the record that the linked worktree at root names.
func recordOf(root string) (string, bool) {
	record, ok := pointer(filepath.Join(root, ".git"), "gitdir: ")
	return record, ok && filepath.Base(filepath.Dir(record)) == "worktrees"
}

// RootOf returns the worktree that a record names.
func RootOf(record string) (string, bool) {
	file, ok := pointer(filepath.Join(record, "gitdir"), "")
	return filepath.Dir(file), ok && filepath.Base(file) == ".git"
}

func commonOf(record string) string { return filepath.Dir(filepath.Dir(record)) }

// linked reports whether the record and the worktree at root name each other.
func linked(record, root string) bool {
	named, isWorktree := recordOf(root)
	back, known := RootOf(record)
	return isWorktree && known && sameFile(named, record) && sameFile(back, root)
}

func sameFile(a, b string) bool {
	first, firstErr := os.Stat(a)
	second, secondErr := os.Stat(b)
	return firstErr == nil && secondErr == nil && os.SameFile(first, second)
}

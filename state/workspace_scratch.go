package state

import (
	"crypto/sha256"
	"encoding/hex"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/state/internal/plan"
)

// origin says how a file that is no part of a task's work came into its tree.
type origin string

const (
	// copiedIn files, such as .env, stay out of the commit whatever is done to them.
	copiedIn origin = "copy"
	// A file that setup wrote, such as a lock file, stays out until somebody edits
	// it. The checks may then depend on the edit, so from there on it is work.
	bySetup origin = "setup"
)

// homeID keeps, between tasks without worktrees, what setup made in home. No task can have this ID.
const homeID plan.ID = "_home"

// stamp tells whether a file has been edited, mostly without reading it.
type stamp struct {
	Origin   origin `json:"origin,omitempty"`
	Size     int64  `json:"size"`
	Modified int64  `json:"modified"`
	SHA256   string `json:"sha256"`
}

func stampOf(root, name string) stamp {
	info, err := os.Lstat(filepath.Join(root, name))
	if err != nil {
		return stamp{}
	}
	s := stamp{Size: info.Size(), Modified: info.ModTime().UnixNano()}
	if file, err := os.Open(filepath.Join(root, name)); err == nil && info.Mode().IsRegular() {
		defer file.Close()
		sum := sha256.New()
		_, _ = io.Copy(sum, file)
		s.SHA256 = hex.EncodeToString(sum.Sum(nil))
	}
	return s
}

// edited reports whether the file is there, with other content than it had.
func (s stamp) edited(root, name string) bool {
	info, err := os.Lstat(filepath.Join(root, name))
	if err != nil || info.Size() == s.Size && info.ModTime().UnixNano() == s.Modified {
		return false
	}
	return stampOf(root, name).SHA256 != s.SHA256
}

// writtenSince returns the files that have been edited since their stamps.
func writtenSince(root string, stamps map[string]stamp) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(stamps)), func(name string) bool { return !stamps[name].edited(root, name) })
}

func (s site) copied() map[string]stamp {
	copied := maps.Clone(s.Scratch)
	maps.DeleteFunc(copied, func(_ string, then stamp) bool { return then.Origin != copiedIn })
	return copied
}

// madeBySetup returns the files that are still as setup left them.
func (s site) madeBySetup(root string) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(s.Scratch)), func(name string) bool {
		return s.Scratch[name].Origin != bySetup || s.Scratch[name].edited(root, name)
	})
}

// isScratch reports whether an uncommitted file is no part of the task's work.
func (s site) isScratch(root, name string) bool {
	then, known := s.Scratch[name]
	return known && (then.Origin == copiedIn || !then.edited(root, name))
}

// markScratch records files of the tree, as they are now, as no part of the task's work.
func (l *ledger) markScratch(tree git.Checkout, id plan.ID, names []string, from origin) error {
	if len(names) == 0 {
		return nil
	}
	place := l.sites[id]
	if place.Scratch == nil {
		place.Scratch = map[string]stamp{}
	}
	for _, name := range names {
		then := stampOf(tree.Root, name)
		then.Origin = from
		place.Scratch[name] = then
	}
	return l.saveSite(id, place)
}

// restamp keeps setup's files scratch when it is a check, not somebody's edit, that has written to them.
func (l *ledger) restamp(tree git.Checkout, id plan.ID, names []string) error {
	written := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !l.sites[id].Scratch[name].edited(tree.Root, name) })
	return l.markScratch(tree, id, written, bySetup)
}

// keepScratchOut folds the branch's commits into one if any of them took in a file that notch copied there.
func (w *workspace) keepScratchOut() error {
	copied := w.sites[w.task.ID].copied()
	if !w.inWorktree() || len(copied) == 0 || w.head.Commit == w.base {
		return nil
	}
	touched, err := w.tree.Touched(w.base, w.head.Commit)
	work := paths(w.work)
	i := slices.IndexFunc(touched, func(name string) bool { _, known := copied[name]; return known && !slices.Contains(work, name) })
	if err != nil || i < 0 {
		return err
	}
	return w.squash(touched[i] + " was copied in and must stay out of the history")
}

// clearScratch takes out of a rebase's way the unedited scratch files that are tracked in the task's base or in home.
func (w *workspace) clearScratch() error {
	place := w.sites[w.task.ID]
	if len(place.Scratch) == 0 {
		return nil
	}
	incoming, err := w.tree.Diff(w.base, w.homeHead.Commit)
	if err != nil {
		return err
	}
	files, err := w.tree.Status()
	if err != nil {
		return err
	}
	arriving, undo := paths(incoming), []git.Change(nil)
	for _, file := range files {
		if then, known := place.Scratch[file.Path]; known && !then.edited(w.tree.Root, file.Path) && (!file.Untracked || slices.Contains(arriving, file.Path)) {
			undo = append(undo, git.Change{Path: file.Path, Created: file.Untracked})
			delete(place.Scratch, file.Path)
		}
	}
	if err := w.tree.Undo(w.head.Commit, undo); err != nil {
		return err
	}
	return w.saveSite(w.task.ID, place)
}

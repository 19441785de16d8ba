package worktree

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/notch/notch/internal/disk"
	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/repo"
	"github.com/notch/notch/state/internal/store"
)

// loan records the temporary changes made to a task's tree while git hooks inspect its commit, so that they can be
// undone.
type loan struct {
	// Tip is where the task's branch goes back to, if it was moved to Base.
	Tip  git.OID `json:"tip,omitempty"`
	Base git.OID `json:"base,omitempty"`
	// Files holds what each state file was, or nil for one that was not there.
	Files map[string][]byte `json:"files"`
}

func loanPath(s *store.Snapshot, tree git.Checkout, id plan.ID) string {
	return filepath.Join(tree.GitDir, "notch-loan-"+s.Local.Key+"-"+string(id)+".json")
}

// Lend makes a task's tree look as it would just before a commit of its work on base: hooks compare with HEAD, and
// read the files that are staged. The caller runs takeBack afterwards. After a kill, TakeBackLoan does.
func Lend(
	ctx context.Context, s *store.Snapshot, tree git.Checkout, id plan.ID, tip, base git.OID, files map[string][]byte,
) (takeBack func() error, err error) {
	unlock, err := s.Repo.Lock(ctx, s.Local.StartLock(id))
	if err != nil {
		return nil, err
	}
	l := loan{Files: map[string][]byte{}}
	if tip != base {
		l.Tip = tip
		l.Base = base
	}
	takeBack = func() error {
		defer unlock()
		return l.takeBack(ctx, tree, loanPath(s, tree, id))
	}
	if err := l.make(ctx, tree, loanPath(s, tree, id), files); err != nil {
		_ = takeBack()
		return nil, err
	}
	return takeBack, nil
}

func (l loan) make(ctx context.Context, tree git.Checkout, note string, files map[string][]byte) error {
	for name := range files {
		if err := repo.Confine(tree.Root, name); err != nil {
			return err
		}
		old, err := os.ReadFile(filepath.Join(tree.Root, name))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		l.Files[name] = old
	}
	if err := disk.WriteNote(note, l); err != nil {
		return err
	}
	for name, data := range files {
		if err := writeLent(tree, name, data); err != nil {
			return err
		}
	}
	if l.Tip == "" {
		return nil
	}
	return tree.ResetSoft(ctx, l.Base)
}

// writeLent writes in place, since the temporary file of an atomic write would survive a kill and count as work. It
// skips a file that already has the content: on a full disk, rewriting it would leave it empty.
func writeLent(tree git.Checkout, name string, data []byte) error {
	file := filepath.Join(tree.Root, name)
	if now, err := os.ReadFile(file); err == nil && bytes.Equal(now, data) {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(file), 0o777); err != nil {
		return err
	}
	return os.WriteFile(file, data, 0o666)
}

func (l loan) takeBack(ctx context.Context, tree git.Checkout, note string) error {
	head, err := tree.Head(ctx)
	if err != nil {
		return err
	}
	if l.Tip != "" && head.Commit == l.Base {
		if err := tree.ResetSoft(ctx, l.Tip); err != nil {
			return err
		}
	}
	for name, old := range l.Files {
		file := filepath.Join(tree.Root, name)
		switch {
		case repo.Confine(tree.Root, name) != nil:
		case old != nil:
			err = errors.Join(err, writeLent(tree, name, old))
		default:
			err = errors.Join(err, os.RemoveAll(file))
			disk.RemoveEmpty(filepath.Dir(file))
		}
	}
	if err != nil {
		return err
	}
	return os.RemoveAll(note)
}

// TakeBackLoan restores the tree of a task whose `done` was killed while its hooks ran.
func TakeBackLoan(ctx context.Context, s *store.Snapshot, id plan.ID) error {
	tree, found := Of(s, id)
	if !found {
		tree = s.Repo.Home
	}
	note := loanPath(s, tree, id)
	if !disk.Exists(note) {
		return nil
	}
	unlock, free, err := s.Repo.TryLock(s.Local.StartLock(id))
	defer unlock()
	if err != nil {
		return err
	}
	if !free {
		return fault.Busy(errcode.Locked, "task %s is landing, and its hooks are running", id).
			WithFix("notch done %s", id)
	}
	l, _ := disk.ReadNote[loan](note)
	return l.takeBack(ctx, tree, note)
}

package writes

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/notch/notch/internal/disk"
	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/internal/limit"
	"github.com/notch/notch/ndjson"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/journal"
	"github.com/notch/notch/state/internal/repo"
)

// Write is one change to one path of home.
type Write interface {
	Target() string
	// Preview returns the target's content after the write, given that before it.
	Preview(before []byte) []byte
	Perform(*repo.Repo) (undo func() error, err error)
}

// Replacement gives a file new content. It refuses if the file no longer holds
// Old, so that an editor's save in between is not lost. A nil Old means no file.
type Replacement struct {
	Name      string
	Old, Data []byte
}

// Target implements Write.
func (w Replacement) Target() string { return w.Name }

// Preview implements Write.
func (w Replacement) Preview([]byte) []byte { return w.Data }

// Perform implements Write.
func (w Replacement) Perform(r *repo.Repo) (func() error, error) {
	found, err := r.Read(w.Name)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	if !bytes.Equal(found, w.Old) {
		return nil, fault.Busy(errcode.Moved, "%s was saved by another program while notch was deciding", w.Name).
			WithFix("run the same command again")
	}
	if err := RequireRoom(w.Name, len(w.Data), limit.Of(w.Name)); err != nil {
		return nil, err
	}
	undo := func() error {
		found, _ := r.Read(w.Name)
		if !bytes.Equal(found, w.Data) {
			return nil
		}
		return PutBack(r, w.Name, w.Old)
	}
	return undo, r.Replace(w.Name, w.Data)
}

// Addition appends records to a journal.
type Addition struct {
	Name    string
	Records [][]byte
}

// Target implements Write.
func (w Addition) Target() string { return w.Name }

// Preview implements Write.
func (w Addition) Preview(before []byte) []byte {
	return withLines(journal.WithoutTornTail(before), bytes.Join(w.Records, []byte("\n")))
}

// Perform implements Write.
func (w Addition) Perform(r *repo.Repo) (func() error, error) {
	old, err := r.Read(w.Name)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	if err := RequireRoom(w.Name, len(w.Preview(old)), limit.Records); err != nil {
		return nil, err
	}
	if err := os.MkdirAll(filepath.Dir(r.Path(w.Name)), 0o777); err != nil {
		return nil, err
	}
	undo := func() error {
		// Cutting the file needs no room on a disk that may be full.
		found, _ := r.Read(w.Name)
		if old != nil && bytes.HasPrefix(found, old) {
			return os.Truncate(r.Path(w.Name), int64(len(old)))
		}
		return PutBack(r, w.Name, old)
	}
	return undo, ndjson.Append(r.Path(w.Name), ndjson.DropTornTail, w.Records...)
}

// Move renames a file or a folder.
type Move struct{ From, To string }

// Target implements Write.
func (w Move) Target() string { return w.To }

// Preview implements Write.
func (w Move) Preview(before []byte) []byte { return before }

// Perform implements Write.
func (w Move) Perform(r *repo.Repo) (func() error, error) {
	return func() error { return os.Rename(r.Path(w.To), r.Path(w.From)) }, r.Move(w.From, w.To)
}

// PutBack restores a file, or removes it and its folder if that was new too.
func PutBack(r *repo.Repo, name string, old []byte) error {
	if old != nil {
		return r.Replace(name, old)
	}
	defer disk.RemoveEmpty(filepath.Dir(r.Path(name)))
	return os.Remove(r.Path(name))
}

// withLines returns a copy of a file's content with more lines at its end.
func withLines(content, lines []byte) []byte {
	newline := []byte("\n")
	if len(content) > 0 && !bytes.HasSuffix(content, newline) {
		return slices.Concat(content, newline, lines, newline)
	}
	return slices.Concat(content, lines, newline)
}

// RequireRoom keeps notch from writing a file that it would then refuse to read.
func RequireRoom(name string, size, most int) error {
	if size <= most {
		return nil
	}
	return fault.BadInput(errcode.TooLarge, "%s would grow past the limit of %d MiB, so nothing was changed",
		name, most>>20).WithFix("move the open tasks to a new plan: notch new NAME")
}

// Commit is a commit, as the last of a transaction's writes.
type Commit struct {
	Name string
	Run  func(home git.Checkout) error
}

// Target implements Write.
func (w Commit) Target() string { return w.Name }

// Preview implements Write.
func (w Commit) Preview(before []byte) []byte { return before }

// Perform implements Write.
func (w Commit) Perform(r *repo.Repo) (func() error, error) {
	return func() error { return nil }, w.Run(r.Home)
}

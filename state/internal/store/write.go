package store

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/notch/notch/internal/disk"
	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/limit"
	"github.com/notch/notch/ndjson"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/journal"
	"github.com/notch/notch/state/internal/repo"
)

// write is one change to one path of home.
type write interface {
	target() string
	// preview returns the target's content after the write, given that before it.
	preview(before []byte) []byte
	perform(*repo.Repo) (undo func() error, err error)
}

// replacement gives a file new content. It refuses if the file no longer holds
// old, so that an editor's save in between is not lost. A nil old means no file.
type replacement struct {
	name      string
	old, data []byte
}

func (w replacement) target() string { return w.name }

func (w replacement) preview([]byte) []byte { return w.data }

func (w replacement) perform(r *repo.Repo) (func() error, error) {
	found, err := r.Read(w.name)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	if !bytes.Equal(found, w.old) {
		return nil, fault.Busy(errcode.Moved, "%s was saved by another program while notch was deciding", w.name).
			WithFix("run the same command again")
	}
	if err := requireRoom(w.name, len(w.data), limit.Of(w.name)); err != nil {
		return nil, err
	}
	undo := func() error {
		found, _ := r.Read(w.name)
		if !bytes.Equal(found, w.data) {
			return nil
		}
		return putBack(r, w.name, w.old)
	}
	return undo, r.Replace(w.name, w.data)
}

// addition appends records to a journal.
type addition struct {
	name    string
	records [][]byte
}

func (w addition) target() string { return w.name }

func (w addition) preview(before []byte) []byte {
	return withLines(journal.WithoutTornTail(before), bytes.Join(w.records, []byte("\n")))
}

func (w addition) perform(r *repo.Repo) (func() error, error) {
	old, err := r.Read(w.name)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	if err := requireRoom(w.name, len(w.preview(old)), limit.Records); err != nil {
		return nil, err
	}
	if err := os.MkdirAll(filepath.Dir(r.Path(w.name)), 0o777); err != nil {
		return nil, err
	}
	undo := func() error {
		// Cutting the file needs no room on a disk that may be full.
		found, _ := r.Read(w.name)
		if old != nil && bytes.HasPrefix(found, old) {
			return os.Truncate(r.Path(w.name), int64(len(old)))
		}
		return putBack(r, w.name, old)
	}
	return undo, ndjson.Append(r.Path(w.name), ndjson.DropTornTail, w.records...)
}

// move renames a file or a folder.
type move struct{ from, to string }

func (w move) target() string { return w.to }

func (w move) preview(before []byte) []byte { return before }

func (w move) perform(r *repo.Repo) (func() error, error) {
	return func() error { return os.Rename(r.Path(w.to), r.Path(w.from)) }, r.Move(w.from, w.to)
}

// putBack restores a file, or removes it and its folder if that was new too.
func putBack(r *repo.Repo, name string, old []byte) error {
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

// requireRoom keeps notch from writing a file that it would then refuse to read.
func requireRoom(name string, size, most int) error {
	if size <= most {
		return nil
	}
	return fault.BadInput(errcode.TooLarge, "%s would grow past the limit of %d MiB, so nothing was changed",
		name, most>>20).WithFix("move the open tasks to a new plan: notch new NAME")
}

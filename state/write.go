package state

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/limit"
	"github.com/notch/notch/ndjson"
	"github.com/notch/notch/state/internal/journal"
)

// write is one change to one path of home.
type write interface {
	target() string
	// preview returns the target's content after the write, given that before it.
	preview(before []byte) []byte
	perform(*Repo) (undo func() error, err error)
}

// replacement gives a file new content. It refuses if the file no longer holds
// old, so that an editor's save in between is not lost. A nil old means no file.
type replacement struct {
	name      string
	old, data []byte
}

func (w replacement) target() string        { return w.name }
func (w replacement) preview([]byte) []byte { return w.data }

func (w replacement) perform(r *Repo) (func() error, error) {
	current, err := r.read(w.name)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	if !bytes.Equal(current, w.old) {
		return nil, fault.New(fault.Busy, "moved", "%s was saved by another program while notch was deciding", w.name).
			WithFix("run the same command again")
	}
	if err := requireRoom(w.name, len(w.data), limit.Of(w.name)); err != nil {
		return nil, err
	}
	undo := func() error {
		if current, _ := r.read(w.name); !bytes.Equal(current, w.data) {
			return nil
		}
		return r.putBack(w.name, w.old)
	}
	return undo, r.replace(w.name, w.data)
}

// addition appends records to a journal.
type addition struct {
	name    string
	records [][]byte
}

func (w addition) target() string { return w.name }

func (w addition) preview(before []byte) []byte {
	after := bytes.Clone(journal.WithoutTornTail(before))
	if len(after) > 0 && !bytes.HasSuffix(after, []byte("\n")) {
		after = append(after, '\n')
	}
	return append(append(after, bytes.Join(w.records, []byte("\n"))...), '\n')
}

func (w addition) perform(r *Repo) (func() error, error) {
	old, err := r.read(w.name)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	if err := requireRoom(w.name, len(w.preview(old)), limit.Records); err != nil {
		return nil, err
	}
	if err := os.MkdirAll(filepath.Dir(r.path(w.name)), 0o777); err != nil {
		return nil, err
	}
	undo := func() error {
		// Cutting the file needs no room on a disk that may be full.
		if current, _ := r.read(w.name); old != nil && bytes.HasPrefix(current, old) {
			return os.Truncate(r.path(w.name), int64(len(old)))
		}
		return r.putBack(w.name, old)
	}
	return undo, ndjson.Append(r.path(w.name), ndjson.DropTornTail, w.records...)
}

// requireRoom keeps notch from writing a file that it would then refuse to read.
func requireRoom(name string, size, most int) error {
	if size <= most {
		return nil
	}
	return fault.New(fault.BadInput, "too_large", "%s would grow past the limit of %d MiB, so nothing was changed", name, most>>20).
		WithFix("move the open tasks to a new plan: notch new NAME")
}

// move renames a file or a folder.
type move struct{ from, to string }

func (w move) target() string               { return w.to }
func (w move) preview(before []byte) []byte { return before }

func (w move) perform(r *Repo) (func() error, error) {
	if err := os.MkdirAll(filepath.Dir(r.path(w.to)), 0o777); err != nil {
		return nil, err
	}
	return func() error { return os.Rename(r.path(w.to), r.path(w.from)) }, os.Rename(r.path(w.from), r.path(w.to))
}

// putBack restores a file, or removes it and its folder if that was new too.
func (r *Repo) putBack(name string, old []byte) error {
	if old != nil {
		return r.replace(name, old)
	}
	defer removeEmpty(filepath.Dir(r.path(name)))
	return os.Remove(r.path(name))
}

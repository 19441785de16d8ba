package writes

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/notch/notch/internal/limit"
	"github.com/notch/notch/ndjson"
	"github.com/notch/notch/state/internal/board"
	"github.com/notch/notch/state/internal/repo"
)

// Posting appends a record to a board, which agents may be appending to without the lock.
type Posting struct {
	Name   string
	Record board.Record
}

// Target implements Write.
func (w Posting) Target() string { return w.Name }

// Preview implements Write.
func (w Posting) Preview(before []byte) []byte { return withLines(before, []byte(w.Record.JSON())) }

// Perform implements Write.
func (w Posting) Perform(r *repo.Repo) (func() error, error) {
	file := r.Path(w.Name)
	before, err := os.Stat(file)
	if errors.Is(err, fs.ErrNotExist) {
		err = os.MkdirAll(filepath.Dir(file), 0o777)
	} else if err == nil {
		err = w.requireRoomAfter(before.Size())
	}
	if err != nil {
		return nil, err
	}
	undo := func() error { return w.takeBack(r, before) }
	return undo, ndjson.Append(file, ndjson.KeepTail, []byte(w.Record.JSON()))
}

func (w Posting) requireRoomAfter(size int64) error {
	most := limit.Records
	if !w.Record.Vouched {
		most -= limit.Records / 8 // notes leave room for what a transition must post
	}
	return RequireRoom(w.Name, int(size)+len(w.Record.JSON())+len("\n\n"), most)
}

// takeBack removes this record alone, so that a line added since is kept. A nil before means that there was no file.
func (w Posting) takeBack(r *repo.Repo, before fs.FileInfo) error {
	content, _ := r.Read(w.Name)
	above, below, found := bytes.Cut(content, []byte(w.Record.JSON()+"\n"))
	switch {
	case !found:
		return nil
	case before == nil && len(above)+len(below) == 0:
		return PutBack(r, w.Name, nil)
	case before != nil && len(below) == 0 && int64(len(above)) <= before.Size()+1:
		return os.Truncate(r.Path(w.Name), before.Size())
	default:
		return PutBack(r, w.Name, append(above, below...))
	}
}

// Post appends a record to a board outside any transaction, and holds a copy until a commit has it.
// The caller holds the state lock.
func Post(r *repo.Repo, name string, record board.Record) error {
	if !haveSameEnd(r.Held(name), r.Path(name)) {
		if err := restoreBoard(r, name); err != nil {
			return err
		}
	}
	undo, err := Posting{name, record}.Perform(r)
	if err != nil {
		return err
	}
	if _, err := (Posting{r.Held(name), record}).Perform(r); err != nil {
		return errors.Join(err, undo())
	}
	return nil
}

func restoreBoard(r *repo.Repo, name string) error {
	lost, err := r.LostNotes(name)
	if len(lost) > 0 {
		_, err = Restoration{name, lost}.Perform(r)
	}
	return err
}

// haveSameEnd reports whether the board ends with the same bytes as its held notes. If so, no note is taken to be lost,
// and neither file needs to be read in full.
func haveSameEnd(held, board string) bool {
	const enough = 256
	notes := endOf(held, enough)
	return bytes.Equal(notes, endOf(board, int64(len(notes))))
}

// endOf returns the last bytes of a file, as far as it can be read.
func endOf(name string, most int64) []byte {
	info, err := os.Stat(name)
	if err != nil || !info.Mode().IsRegular() {
		return nil
	}
	file, err := os.Open(name)
	if err != nil {
		return nil
	}
	defer file.Close()
	end := make([]byte, min(most, info.Size()))
	n, _ := file.ReadAt(end, info.Size()-int64(len(end)))
	return end[:n]
}

// Restoration appends to a board the held notes that it has lost. It is never undone, since they belong there anyway.
type Restoration struct {
	Name string
	Lost [][]byte
}

// Target implements Write.
func (w Restoration) Target() string { return w.Name }

// Preview implements Write.
func (w Restoration) Preview(before []byte) []byte {
	return withLines(before, bytes.Join(w.Lost, []byte("\n")))
}

// Perform implements Write.
func (w Restoration) Perform(r *repo.Repo) (func() error, error) {
	if err := os.MkdirAll(filepath.Dir(r.Path(w.Name)), 0o777); err != nil {
		return nil, err
	}
	return func() error { return nil }, ndjson.Append(r.Path(w.Name), ndjson.KeepTail, w.Lost...)
}

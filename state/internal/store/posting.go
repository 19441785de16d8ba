package store

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/notch/notch/internal/limit"
	"github.com/notch/notch/ndjson"
	"github.com/notch/notch/state/internal/board"
	"github.com/notch/notch/state/internal/repo"
)

// posting appends a record to a board, which agents may be appending to without the lock.
type posting struct {
	name   string
	record board.Record
}

func (w posting) target() string { return w.name }

func (w posting) preview(before []byte) []byte { return withLines(before, []byte(w.record.JSON())) }

func (w posting) perform(r *repo.Repo) (func() error, error) {
	file := r.Path(w.name)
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
	return undo, ndjson.Append(file, ndjson.KeepTail, []byte(w.record.JSON()))
}

func (w posting) requireRoomAfter(size int64) error {
	most := limit.Records
	if !w.record.Vouched {
		most -= limit.Records / 8 // notes leave room for what a transition must post
	}
	return requireRoom(w.name, int(size)+len(w.record.JSON())+len("\n\n"), most)
}

// takeBack removes this record alone, so that a line added since is kept. A nil before means that there was no file.
func (w posting) takeBack(r *repo.Repo, before fs.FileInfo) error {
	content, _ := r.Read(w.name)
	above, below, found := bytes.Cut(content, []byte(w.record.JSON()+"\n"))
	switch {
	case !found:
		return nil
	case before == nil && len(above)+len(below) == 0:
		return putBack(r, w.name, nil)
	case before != nil && len(below) == 0 && int64(len(above)) <= before.Size()+1:
		return os.Truncate(r.Path(w.name), before.Size())
	default:
		return putBack(r, w.name, append(above, below...))
	}
}

// Post queues a record of what notch saw itself, about the events that have just been recorded. It is written before
// them: after a kill it is posted again, which the board takes for one record.
func (tx *Transaction) Post(worker string, fact board.Fact) error {
	data, err := json.Marshal(fact)
	if err != nil {
		return err
	}
	record, err := board.Entry{Worker: worker, Type: fact.Type(), Data: data, Vouched: true}.Record(tx.Now)
	if err != nil {
		return err
	}
	beforeEvents := max(len(tx.writes)-1, 0)
	name := tx.Snapshot.Discoveries()
	tx.writes = slices.Insert[[]write, write](tx.writes, beforeEvents,
		posting{tx.Snapshot.Repo.Held(name), record}, posting{name, record})
	return nil
}

// Post appends a record to a board outside any transaction, and holds a copy until a commit has it.
// The caller holds the state lock.
func Post(r *repo.Repo, name string, record board.Record) error {
	if !endAlike(r.Held(name), r.Path(name)) {
		if err := restoreBoard(r, name); err != nil {
			return err
		}
	}
	undo, err := posting{name, record}.perform(r)
	if err != nil {
		return err
	}
	if _, err := (posting{r.Held(name), record}).perform(r); err != nil {
		return errors.Join(err, undo())
	}
	return nil
}

func restoreBoard(r *repo.Repo, name string) error {
	lost, err := r.LostNotes(name)
	if len(lost) > 0 {
		_, err = restoration{name, lost}.perform(r)
	}
	return err
}

// endAlike reports whether a board ends as its held notes do, which spares a note the reading of either.
func endAlike(held, board string) bool {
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

// restoration appends to a board the held notes that it has lost. They belong there, so it is never undone.
type restoration struct {
	name string
	lost [][]byte
}

func (w restoration) target() string { return w.name }

func (w restoration) preview(before []byte) []byte {
	return withLines(before, bytes.Join(w.lost, []byte("\n")))
}

func (w restoration) perform(r *repo.Repo) (func() error, error) {
	if err := os.MkdirAll(filepath.Dir(r.Path(w.name)), 0o777); err != nil {
		return nil, err
	}
	return func() error { return nil }, ndjson.Append(r.Path(w.name), ndjson.KeepTail, w.lost...)
}

// restoreNotes readies the board for a commit, after which no note need be held.
func (tx *Transaction) restoreNotes() error {
	s := tx.Snapshot
	held := s.Repo.Held(s.Discoveries())
	if slices.Contains(tx.spent, held) {
		return nil
	}
	tx.spent = append(tx.spent, held)
	lost, err := s.Repo.LostNotes(s.Discoveries())
	if len(lost) > 0 {
		tx.writes = slices.Insert(tx.writes, 0, write(restoration{s.Discoveries(), lost}))
	}
	return err
}

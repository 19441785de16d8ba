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

// Post appends a record to a board outside any transaction. The caller holds the state lock.
func Post(r *repo.Repo, name string, record board.Record) error {
	_, err := posting{name, record}.perform(r)
	return err
}

func (w posting) target() string { return w.name }

func (w posting) preview(before []byte) []byte {
	after := bytes.Clone(before)
	if len(after) > 0 && !bytes.HasSuffix(after, []byte("\n")) {
		after = append(after, '\n')
	}
	return append(after, w.record.JSON()+"\n"...)
}

func (w posting) perform(r *repo.Repo) (func() error, error) {
	file := r.Path(w.name)
	before, err := os.Stat(file)
	if errors.Is(err, fs.ErrNotExist) {
		err = os.MkdirAll(filepath.Dir(file), 0o777)
	} else if err == nil {
		most := limit.Records
		if !w.record.Vouched {
			most -= limit.Records / 8 // notes leave room for what a transition must post
		}
		err = requireRoom(w.name, int(before.Size())+len(w.record.JSON())+len("\n\n"), most)
	}
	if err != nil {
		return nil, err
	}
	// The undo takes out this record alone, so that a line added since is kept.
	undo := func() error {
		current, _ := r.Read(w.name)
		switch above, below, found := bytes.Cut(current, []byte(w.record.JSON()+"\n")); {
		case !found:
			return nil
		case before == nil && len(above)+len(below) == 0:
			return putBack(r, w.name, nil)
		case before != nil && len(below) == 0 && int64(len(above)) <= before.Size()+1:
			return os.Truncate(file, before.Size())
		default:
			return putBack(r, w.name, append(above, below...))
		}
	}
	return undo, ndjson.Append(file, ndjson.KeepTail, []byte(w.record.JSON()))
}

// Post queues a record of what notch saw itself, about the events that have just been recorded. It is written before
// them: after a kill it is posted again, which the board takes for one record.
func (tx *Transaction) Post(worker string, fact board.Fact) error {
	data, err := json.Marshal(fact)
	if err != nil {
		return err
	}
	record, err := board.Entry{Worker: worker, Type: fact.Type(), Data: data, Vouched: true}.Record(tx.Now)
	if err == nil {
		tx.writes = slices.Insert(tx.writes, max(len(tx.writes)-1, 0), write(posting{tx.Snapshot.Discoveries(), record}))
	}
	return err
}

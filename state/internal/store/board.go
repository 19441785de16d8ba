package store

import (
	"encoding/json"
	"slices"

	"github.com/notch/notch/state/internal/board"
	"github.com/notch/notch/state/internal/store/writes"
)

// Post queues a board record about the events that have just been recorded. It is written before them, so a kill can
// only cause it to be posted twice, and the board drops the duplicate.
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
	tx.writes = slices.Insert[[]writes.Write, writes.Write](tx.writes, beforeEvents,
		writes.Posting{Name: tx.Snapshot.Repo.Held(name), Record: record}, writes.Posting{Name: name, Record: record})
	return nil
}

// restoreNotes queues the return of any held notes that the board has lost, so that the commit has them all. The held
// copy is then deleted.
func (tx *Transaction) restoreNotes() error {
	s := tx.Snapshot
	held := s.Repo.Held(s.Discoveries())
	if slices.Contains(tx.obsolete, held) {
		return nil
	}
	tx.obsolete = append(tx.obsolete, held)
	lost, err := s.Repo.LostNotes(s.Discoveries())
	if len(lost) > 0 {
		tx.writes = slices.Insert(tx.writes, 0, writes.Write(writes.Restoration{Name: s.Discoveries(), Lost: lost}))
	}
	return err
}

package store

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/notch/notch/internal/limit"
	"github.com/notch/notch/state/internal/journal"
	"github.com/notch/notch/state/internal/plan"
)

// JournalList is the plan's journals, for a caller that reads them all.
type JournalList struct {
	// IDs is sorted. It has those in the folder and those that are held, whether or not the plan has the task.
	IDs []plan.ID
	// Err says why the folder could not be listed.
	Err error

	snapshot *Snapshot
	// plain gives the path of each journal that is no link and is not held. Looking for those two cases file by
	// file would take longer than the reading.
	plain map[string]string
}

// ListJournals lists the journals as they are now.
func (s *Snapshot) ListJournals() *JournalList {
	list := &JournalList{snapshot: s, plain: map[string]string{}}
	held := s.heldJournals()
	ids := maps.Clone(held)
	name := s.JournalDir()
	folder := s.Repo.Path(name)
	confined := s.Repo.Confine(name) == nil
	entries, err := os.ReadDir(folder)
	if !errors.Is(err, fs.ErrNotExist) {
		list.Err = err
	}
	for _, entry := range entries {
		id, isJournal := journalID(entry)
		if !isJournal {
			continue
		}
		ids[id] = true
		if confined && entry.Type().IsRegular() && !held[id] {
			list.plain[name+"/"+entry.Name()] = folder + string(filepath.Separator) + entry.Name()
		}
	}
	list.IDs = slices.Sorted(maps.Keys(ids))
	return list
}

// NewReader returns a reader of the journals, for one goroutine.
func (l *JournalList) NewReader() *journal.Reader {
	return l.snapshot.readerOf(func(name string) ([]byte, error) {
		if path, isPlain := l.plain[name]; isPlain {
			return limit.ReadFile(path)
		}
		return l.snapshot.ReadJournal(name)
	})
}

func journalID(entry fs.DirEntry) (plan.ID, bool) {
	name, isJournal := strings.CutSuffix(entry.Name(), ".ndjson")
	return plan.ID(name), isJournal && !strings.HasPrefix(name, "_")
}

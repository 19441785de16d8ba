package history

import (
	"errors"
	"io/fs"
	"path"

	"github.com/notch/notch/internal/git/revisions"
	"github.com/notch/notch/internal/limit"
	"github.com/notch/notch/state/internal/attribution"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/journal"
	"github.com/notch/notch/state/internal/plan"
)

// Snapshot is one plan as a commit, or the working files, have it.
type Snapshot struct {
	plan.Location
	Read journal.ReadFile
	// Has reports whether the file exists. For a commit, it does not read the file's content.
	Has      func(name string) bool
	Journals *journal.Reader
	// Plan has no tasks when the file is absent, or when Unreadable says why it cannot be read.
	Plan       *plan.Plan
	Unreadable *plan.ReadError
	// PlanState is what the plan's own journal says, as far as that replays.
	PlanState flow.Plan

	folder   fs.FS // of the journals
	landings attribution.Index
}

// Load reads a plan from a commit. It fails only if reading fails; a plan that cannot be parsed sets Unreadable.
func Load(location plan.Location, files revisions.Tree) (*Snapshot, error) {
	journals, err := fs.Sub(files, location.JournalDir())
	if err != nil {
		return nil, err
	}
	s, err := LoadFrom(location, files.Read, journals)
	if err != nil {
		return nil, err
	}
	s.Has = func(name string) bool {
		version, _ := files.Version(name)
		return version != ""
	}
	return s, nil
}

// LoadFrom is Load for any files. It needs the plan's folder of journals in order to list them.
func LoadFrom(location plan.Location, read journal.ReadFile, journals fs.FS) (*Snapshot, error) {
	s := &Snapshot{Location: location, Read: read, Journals: journal.NewReader(location, read), folder: journals}
	s.Has = func(name string) bool {
		_, err := read(name)
		return err == nil
	}
	text, err := read(location.File)
	if limit.Exceeded(err) != nil {
		s.Unreadable = plan.TooLarge()
	} else if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	s.Plan, err = location.Dialect().Parse(text)
	if errors.As(err, &s.Unreadable) {
		s.Plan, err = plan.Parse(nil)
	}
	s.PlanState, _ = s.Journals.Plan()
	s.landings = attribution.Index{Plan: s.Plan, PlanState: s.PlanState, IDs: s.journalled, Journal: s.Journals.Task}
	return s, err
}

// State returns the state of one of the plan's tasks. It is Done only if that very task has landed, under whatever ID.
func (s *Snapshot) State(task *plan.Task) flow.Task {
	return s.landings.State(task, s.Journal(task.ID))
}

// Journal replays a journal. One that does not replay proves nothing, as if its task had never started.
func (s *Snapshot) Journal(id plan.ID) flow.Task {
	state, err := s.Journals.Task(id)
	if err != nil {
		return flow.New(string(id))
	}
	return state
}

// TicksWithFailures returns the ticks that may have a failure on record.
func (s *Snapshot) TicksWithFailures() []flow.Task {
	return journal.TicksAmong(s.Journals.WithFailures(s.journalled()), s.Plan, s.State)
}

// Ticks yields every task whose journal says that it has landed.
func (s *Snapshot) Ticks(yield func(flow.Task) bool) {
	for _, id := range s.journalled() {
		if state := s.Journal(id); state.Status == flow.Done && !yield(state) {
			return
		}
	}
}

// journalled returns the IDs that have a journal, whether or not the plan has them.
func (s *Snapshot) journalled() []plan.ID {
	var ids []plan.ID
	entries, _ := fs.ReadDir(s.folder, ".") // a folder that cannot be listed proves nothing
	for _, entry := range entries {
		if id, isJournal := s.TaskOfJournal(path.Join(s.JournalDir(), entry.Name())); isJournal {
			ids = append(ids, id)
		}
	}
	return ids
}

package store

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/google/uuid"

	"github.com/notch/notch/internal/disk"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/invariant"
	"github.com/notch/notch/state/internal/journal"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/repo"
	"github.com/notch/notch/state/internal/statemerge"
)

// A task's events are held under the git directory until a commit adds its journal to the plan's folder. The held
// journal is complete: it begins with the events that the folder had. It is used only while it extends the folder's
// journal, so one that another clone has committed takes precedence.

func (s *Snapshot) readerOf(read journal.ReadFile) *journal.Reader {
	reader := journal.NewReader(s.Location, read)
	reader.Parse = s.Repo.Memo.Workflow
	reader.Where = s.journalSource
	return reader
}

// ReadJournal reads a file of the plan's folder of journals, or what is held in its place.
func (s *Snapshot) ReadJournal(name string) ([]byte, error) {
	data, _, err := s.readJournal(name)
	return data, err
}

// journalSource returns the path from which ReadJournal reads the file: the held copy's, or name itself.
func (s *Snapshot) journalSource(name string) string {
	if _, isHeld, _ := s.readJournal(name); isHeld {
		return s.Repo.Held(name)
	}
	return name
}

// IsHeld reports whether the task has events that the plan's folder lacks.
func (s *Snapshot) IsHeld(id plan.ID) bool {
	_, isHeld, _ := s.readJournal(s.Journal(id))
	return isHeld
}

func (s *Snapshot) readJournal(name string) (data []byte, isHeld bool, err error) {
	// A commit writes the folder's file before it drops the held one, so in this order a reader misses neither.
	held, heldErr := s.Repo.ReadHeld(name)
	data, err = s.Repo.Read(name)
	switch {
	case errors.Is(heldErr, fs.ErrNotExist):
		return data, false, err
	case heldErr != nil, errors.Is(err, fs.ErrNotExist):
		return held, true, heldErr
	case err != nil:
		return nil, false, err
	}
	if lead, alike := statemerge.CompareJournals(held, data); alike && lead > 0 {
		return held, true, nil
	}
	return data, false, nil
}

// Journalled returns the tasks that have a journal, in the folder or held, whether or not the plan has them.
func (s *Snapshot) Journalled() map[plan.ID]bool {
	ids := s.heldJournals()
	maps.Copy(ids, journalsIn(s.Repo.Path(s.JournalDir())))
	return ids
}

func (s *Snapshot) heldJournals() map[plan.ID]bool {
	if !s.Repo.InGit || repo.OutsideHome(s.File) {
		return map[plan.ID]bool{}
	}
	return journalsIn(s.Repo.Held(s.JournalDir()))
}

func journalsIn(folder string) map[plan.ID]bool {
	ids := map[plan.ID]bool{}
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		if id, isJournal := journalID(entry); isJournal {
			ids[id] = true
		}
	}
	return ids
}

// InFlightOn returns a test of whether this machine has a task in flight with that branch for its home.
// It needs no reading of the plan, which may have lost the task.
func (s *Snapshot) InFlightOn(branch string) func(plan.ID) bool {
	held := sync.OnceValue(s.heldJournals)
	return func(id plan.ID) bool {
		if !held()[id] {
			return false
		}
		state, err := s.Journals.Task(id)
		return err == nil && state.InFlight() && state.Claim.Home == branch
	}
}

// IsFirstStart reports whether no task has been started under the plan's workflow, as far as this clone can tell.
func (s *Snapshot) IsFirstStart() bool {
	_, err := s.ReadJournal(journal.DefinitionPath(s.Location, s.Workflow.Digest))
	return err != nil && (s.Marks() || len(journalsIn(s.Repo.Path(s.JournalDir()))) == 0)
}

// keepDefinition stores the plan's workflow for an event whose claim names it. If `start` makes no commit, the event
// embeds the text. A file added by one task's commit would be deleted by a revert of it, while other journals still
// need it.
func (tx *Transaction) keepDefinition(e *flow.Event) {
	s := tx.Snapshot
	name := journal.DefinitionPath(s.Location, s.Workflow.Digest)
	s.Journals.Know(s.Workflow)
	tx.Create(s.Repo.Held(name), s.Workflow.Source)
	if s.Marks() {
		tx.Create(name, s.Workflow.Source)
	} else if !s.Repo.Exists(name) {
		e.Source = string(s.Workflow.Source)
	}
}

// previewJournal is ReadJournal as the writes would leave it.
func (tx *Transaction) previewJournal(name string) ([]byte, error) {
	held := tx.Snapshot.Repo.Held(name)
	for _, w := range slices.Backward(tx.writes) {
		if w.Target() == held || w.Target() == name {
			return tx.preview(w.Target())
		}
	}
	return tx.Snapshot.ReadJournal(name)
}

// hold brings the task's held journal up to date, so that events can be appended to it.
func (tx *Transaction) hold(id plan.ID) error {
	s := tx.Snapshot
	name := s.Journal(id)
	current, err := tx.previewJournal(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	held, _ := tx.preview(s.Repo.Held(name))
	if _, alike := statemerge.CompareJournals(held, current); !alike {
		if err := s.keepHeld(id); err != nil {
			return err
		}
	}
	return tx.Rewrite(s.Repo.Held(name), current)
}

// keepHeld saves a copy of a held journal that is about to be replaced, and notes where.
func (s *Snapshot) keepHeld(id plan.ID) error {
	kept, err := s.keepCopy("journal", s.Repo.Held(s.Journal(id)))
	if err != nil {
		return err
	}
	s.Note("This clone's own journal of task %s gives way, and is kept in %s.", id, kept)
	return nil
}

// keepCopy copies a file into a new folder among the kept files, named after kind, and returns the copy's path.
func (s *Snapshot) keepCopy(kind, file string) (string, error) {
	kept := s.Repo.Private("kept", s.Local.Key, kind+"-"+uuid.NewString()[:8], filepath.Base(file))
	return kept, disk.CopyFile(file, kept)
}

// GiveWay discards a task's uncommitted events and the pages derived from them, after saving copies.
func (tx *Transaction) GiveWay(ctx context.Context, id plan.ID) error {
	s := tx.Snapshot
	if !s.heldJournals()[id] {
		return nil
	}
	files, err := tx.ListUncommitted(ctx)
	if err != nil {
		return err
	}
	if err := s.keepHeld(id); err != nil {
		return err
	}
	for _, file := range files {
		if file.Untracked && s.isPageOf(id, file.Path) {
			if _, err := s.keepCopy("pages", s.Repo.Path(file.Path)); err != nil {
				return err
			}
			tx.obsolete = append(tx.obsolete, s.Repo.Path(file.Path))
		}
	}
	tx.obsolete = append(tx.obsolete, s.Repo.Held(s.Journal(id)))
	return nil
}

// isPageOf reports whether the file is a log of the task, or a page of its reviews.
func (s *Snapshot) isPageOf(id plan.ID, name string) bool {
	own := "task-" + strings.ReplaceAll(string(id), ".", "-")
	switch path.Dir(name) {
	case s.LogDir():
		return strings.HasPrefix(path.Base(name), own+"_")
	case s.ReviewDir():
		isRound := strings.HasPrefix(path.Base(name), own+"-review-")
		isSummary := invariant.IsSummary(s.Location, name) && s.Plan.Task(id) != nil
		return isRound || isSummary && s.ReviewPages(id)[name] != nil
	}
	return false
}

// publish adds the task's journal, and the pages derived from it, to the transaction's commit.
func (tx *Transaction) publish(ctx context.Context, id plan.ID) error {
	s := tx.Snapshot
	if _, err := s.TaskState(id); err != nil {
		return err
	}
	text, err := tx.previewJournal(s.Journal(id))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	if err := tx.publishDefinitions(id); err != nil {
		return err
	}
	if err := tx.WriteRounds(id); err != nil {
		return err
	}
	if err := tx.writeLog(ctx, id); err != nil {
		return err
	}
	held, _ := tx.preview(s.Repo.Held(s.Journal(id)))
	if _, alike := statemerge.CompareJournals(held, text); alike {
		tx.obsolete = append(tx.obsolete, s.Repo.Held(s.Journal(id)))
	}
	tx.published = append(tx.published, id)
	return tx.Rewrite(s.Journal(id), text)
}

// publishDefinitions restores the workflow files that the task's journal needs, in case the commit that added them was
// dropped.
func (tx *Transaction) publishDefinitions(id plan.ID) error {
	names, err := tx.definitionFiles(id)
	if err != nil {
		return err
	}
	for _, name := range names {
		source, err := tx.previewJournal(name)
		if err != nil {
			return err
		}
		tx.Create(name, source)
	}
	return nil
}

func (tx *Transaction) definitionFiles(id plan.ID) ([]string, error) {
	reader := journal.NewReader(tx.Snapshot.Location, tx.previewJournal)
	reader.Parse = tx.Snapshot.Repo.Memo.Workflow
	return reader.DefinitionFiles(id)
}

// isLeftOutOfCommit reports whether the file belongs to a task in flight whose state this commit is not about.
func (tx *Transaction) isLeftOutOfCommit(name string) bool {
	s := tx.Snapshot
	return slices.ContainsFunc(slices.Concat(s.InProgress, s.ClaimedElsewhere), func(id plan.ID) bool {
		return (name == s.Journal(id) || s.isPageOf(id, name)) && !slices.Contains(tx.published, id)
	})
}

// removeObsolete deletes held files whose content has been committed. Errors are ignored, since a leftover file does no
// harm.
func removeObsolete(files []string) {
	for _, file := range files {
		_ = os.Remove(file)
	}
}

package store

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"slices"

	"github.com/google/uuid"

	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/state/internal/artifact"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/message"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/record"
	"github.com/notch/notch/state/internal/reply"
	"github.com/notch/notch/state/internal/repo"
)

// NewLog gives a task's log an ID and a file name.
func (tx *Transaction) NewLog(id plan.ID) flow.Log {
	logID := uuid.NewString()
	return flow.Log{ID: logID, Name: record.LogName(string(id), tx.Now, logID)}
}

// LogPath returns the log of a task that has one.
func LogPath(l plan.Location, state flow.Task) string {
	return path.Join(l.LogDir(), path.Base(state.Log().Name))
}

// SummaryOf returns the task's summary, including what was added after it landed, which only its log has.
func (s *Snapshot) SummaryOf(state flow.Task) string {
	if state.Status != flow.Done || state.Landed == nil || state.SignedOff() {
		return state.Summary
	}
	log, _ := s.Repo.Read(LogPath(s.Location, state)) // a lost log adds nothing
	return record.WithAdded(state.Summary, log)
}

// writeLog writes a task's log, unless it is there.
func (tx *Transaction) writeLog(ctx context.Context, id plan.ID) error {
	s := tx.Snapshot
	state := s.Replayed[id]
	if state.Logged == nil && state.Landed == nil {
		return nil
	}
	if _, err := tx.preview(LogPath(s.Location, state)); !errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	page, err := tx.logPage(ctx, id)
	if err != nil {
		return err
	}
	tx.Create(LogPath(s.Location, state), page)
	return nil
}

// AddToLog commits the parts of the addition that a landed task's log lacks, and reports whether there were any. It
// also commits an addition that a killed command had written.
func (tx *Transaction) AddToLog(ctx context.Context, id plan.ID, addition record.Addition) (bool, error) {
	s := tx.Snapshot
	name := LogPath(s.Location, s.Replayed[id])
	if err := tx.writeLog(ctx, id); err != nil {
		return false, err
	}
	log, err := tx.preview(name)
	if err != nil {
		return false, err
	}
	if err := tx.Rewrite(name, addition.To(log, tx.Actor, tx.Now)); err != nil {
		return false, err
	}
	changed, err := tx.ChangedState(ctx)
	if err != nil || !slices.Contains(changed, name) {
		return false, err
	}
	if err := tx.CommitAs(ctx, "log %s %s", s.Name, id); err != nil {
		return false, err
	}
	tx.message = message.AddedToLog(s.Name, id, addition.Message)
	return true, nil
}

// logPage derives a task's log from its journal and from git.
func (tx *Transaction) logPage(ctx context.Context, id plan.ID) ([]byte, error) {
	s := tx.Snapshot
	task := s.Plan.Task(id)
	state := s.Replayed[id]
	log := record.Log{Task: state, Title: task.Title}
	var work []git.Change
	var err error
	if state.Logged != nil {
		log.Task = *state.AsLogged
		work, err = s.WorkBetween(ctx, state.Logged.Code.Base, state.Logged.Code.Snapshot)
	} else {
		work, err = s.LandedWork(ctx, state)
	}
	if err != nil {
		return nil, err
	}
	log.Artifacts, err = artifact.Parse(log.Task.Artifacts)
	if err != nil {
		return nil, err
	}
	changes := reply.DiffOf(task, work)
	log.Undeclared = changes.Undeclared
	log.Untouched = changes.Untouched
	for _, change := range work {
		log.Files = append(log.Files, record.File{
			Path: change.Path, Created: change.Created, Deleted: change.Deleted,
			Added: change.Added, Removed: change.Removed,
		})
	}
	return log.Markdown(), nil
}

// WorkBetween returns the difference between two commits or trees, less the state files.
func (s *Snapshot) WorkBetween(ctx context.Context, from, to flow.Hash) ([]git.Change, error) {
	work, err := s.Repo.Home.Trees().DiffStat(ctx, git.OID(from), git.OID(to))
	isState := repo.StateOf(s.AllPlans())
	return git.WithoutState(work, isState), err
}

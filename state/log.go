package state

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"strings"

	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/state/internal/artifact"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/handin"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/record"
)

// LogRequest writes a task's implementation log.
type LogRequest struct {
	Task  TaskID
	Stage Stage
	// Summary takes the place of the input's.
	Summary string
	Input   Input
}

// Log writes the implementation log. The agent gives a summary and artifacts;
// files and line counts come from git, and the reviews from the journal.
func (r *Repo) Log(ctx context.Context, request LogRequest) (*Transition, error) {
	return r.inWorkspace(ctx, request.Task, request.Input, func(w *workspace) (*Transition, error) {
		if err := w.requireStage(request.Stage, flow.WriteLog); err != nil {
			return nil, err
		}
		entry, err := w.readEntry(request)
		if err != nil {
			return nil, w.misshapen(err, request.Input, handin.LogShape, w.progress.Command(""))
		}
		if err := w.requireUnchanged(ctx, request.Stage, flow.WriteLog); err != nil {
			return nil, err
		}
		w.pin()
		err = w.transactAt(ctx, false, func(tx *transaction) (err error) {
			log := tx.newLog(w.task.ID)
			if log.Artifacts, err = json.Marshal(entry.Artifacts); err != nil {
				return err
			}
			return w.recordIn(tx, flow.Event{Kind: flow.Logged, Code: w.code(), Log: &log, Summary: entry.Summary})
		})
		if err != nil {
			return nil, err
		}
		result := w.transition(w.task.ID)
		result.Changes, result.Record = diffOf(w.task, w.work), w.logPath(w.progress)
		return result, nil
	})
}

func (w *workspace) readEntry(request LogRequest) (handin.Entry, error) {
	entry, err := handin.Log(request.Input.JSON)
	entry.Summary = cmp.Or(strings.TrimSpace(request.Summary), entry.Summary)
	switch {
	case err != nil:
	case entry.Task != "" && w.plan.Find(entry.Task) != w.task:
		err = fmt.Errorf("taskId is %q, and this is task %s", entry.Task, w.task.ID)
	case entry.Summary == "" && request.Input.JSON != nil:
		err = errors.New("summary is missing or empty")
	}
	return entry, err
}

func (tx *transaction) newLog(id plan.ID) flow.Log {
	logID := newUUID()
	return flow.Log{ID: logID, Name: record.LogName(string(id), tx.now, logID)}
}

// logPath returns the log of a task that has one.
func (l *ledger) logPath(state flow.Task) string {
	return path.Join(l.LogDir(), path.Base(state.Log().Name))
}

// writePages writes the reviews and the log that follow from a task's journal.
func (tx *transaction) writePages(id plan.ID) error {
	if err := tx.writeRounds(id); err != nil {
		return err
	}
	return tx.writeLog(id)
}

// writeLog writes a task's log, unless it is there.
func (tx *transaction) writeLog(id plan.ID) error {
	state := tx.replayed[id]
	if state.Logged == nil && state.Landed == nil || tx.repo.exists(tx.logPath(state)) {
		return nil
	}
	page, err := tx.logPage(id)
	if err == nil {
		tx.create(tx.logPath(state), page)
	}
	return err
}

// logPage derives a task's log from its journal and from git.
func (tx *transaction) logPage(id plan.ID) ([]byte, error) {
	task, state := tx.plan.Task(id), tx.replayed[id]
	log := record.Log{Task: state, Title: task.Title}
	var work []git.Change
	var err error
	if state.Logged != nil {
		log.Task = *state.AsLogged
		if log.Artifacts, err = artifact.Parse(state.Logged.Log.Artifacts); err != nil {
			return nil, err
		}
		work, err = tx.workBetween(state.Logged.Code.Base, state.Logged.Code.Snapshot)
	} else {
		work, err = tx.workBetween(state.Landed.Landing.Onto, state.Landed.Landing.Commit)
	}
	if err != nil {
		return nil, err
	}
	changes := diffOf(task, work)
	log.Undeclared, log.Untouched = changes.Undeclared, changes.Untouched
	for _, change := range work {
		log.Files = append(log.Files, record.File{Path: change.Path, Created: change.Created, Deleted: change.Deleted, Added: change.Added, Removed: change.Removed})
	}
	return log.Markdown(), nil
}

package work

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/notch/notch/state/internal/describe"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/reply"
	"github.com/notch/notch/state/internal/store"
	"github.com/notch/notch/state/internal/submission"
	"github.com/notch/notch/state/internal/workspace"
)

// LogRequest writes a task's implementation log.
type LogRequest struct {
	Task  reply.TaskID
	Stage reply.Stage
	// Summary takes the place of the input's.
	Summary string
	Input   submission.Input
}

// Log writes the implementation log. The agent gives a summary and artifacts;
// files and line counts come from git, and the reviews from the journal.
func Log(ctx context.Context, w *workspace.Workspace, request LogRequest) (*reply.Transition, error) {
	if err := w.RequireStage(request.Stage, flow.WriteLog); err != nil {
		return nil, err
	}
	entry, err := readEntry(w, request)
	if err != nil {
		return nil, w.RefuseInput(err, request.Input, submission.LogShape, w.State.Command(""))
	}
	if err := w.RequireUnchanged(ctx, request.Stage, flow.WriteLog); err != nil {
		return nil, err
	}
	w.Pin(ctx)
	err = w.Transact(ctx, func(tx *store.Transaction) (err error) {
		log := tx.NewLog(w.Task.ID)
		log.Artifacts, err = json.Marshal(entry.Artifacts)
		if err != nil {
			return err
		}
		event := flow.Event{Kind: flow.Logged, Code: w.CodeIdentity(), Log: &log, Summary: entry.Summary}
		return w.RecordIn(ctx, tx, event)
	})
	if err != nil {
		return nil, err
	}
	result := describe.Transition(w.Snapshot, w.Task.ID)
	result.Changes = reply.DiffOf(w.Task, w.Files.Changes)
	result.Record = store.LogPath(w.Snapshot.Location, w.State)
	return result, nil
}

func readEntry(w *workspace.Workspace, request LogRequest) (submission.Entry, error) {
	entry, err := submission.Log(request.Input.JSON)
	entry.Summary = cmp.Or(strings.TrimSpace(request.Summary), entry.Summary)
	switch {
	case err != nil:
	case entry.Task != "" && w.Snapshot.Plan.Find(entry.Task) != w.Task:
		err = fmt.Errorf("taskId is %q, and this is task %s", entry.Task, w.Task.ID)
	case entry.Summary == "" && request.Input.JSON != nil:
		err = errors.New("summary is missing or empty")
	}
	return entry, err
}

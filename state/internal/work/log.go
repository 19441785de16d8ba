package work

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state/internal/artifact"
	"github.com/notch/notch/state/internal/describe"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/flow/workflow"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/record"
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

// Log writes the implementation log, or adds to that of a task which waits to land. The agent gives a summary and
// artifacts; files and line counts come from git, and the reviews from the journal.
func Log(ctx context.Context, w *workspace.Workspace, request LogRequest) (*reply.Transition, error) {
	stage, command := request.Stage, workflow.WriteLog
	if w.State.HasPassed(workflow.WriteLog) {
		stage, command = "", w.State.At().Command
	}
	if err := w.RequireStage(stage, command); err != nil {
		return nil, err
	}
	entry, err := ReadEntry(w.Snapshot, w.Task, request.Summary, request.Input)
	if err == nil && command == workflow.WriteLog && request.Input.JSON != nil && entry.Summary+w.State.Summary == "" {
		err = errNoSummary
	}
	if err != nil {
		again := shell.Join("notch", "log", string(w.Task.ID), "--from", "-")
		return nil, w.RefuseInput(err, request.Input, submission.LogShape, again)
	}
	if err := w.RequireUnchanged(ctx, stage, command); err != nil {
		return nil, err
	}
	if err := recordLog(ctx, w, entry); err != nil {
		return nil, err
	}
	result := describe.Transition(w.Snapshot, w.Task.ID)
	result.Changes = reply.DiffOf(w.Task, w.Files.Changes)
	if w.State.Logged != nil {
		result.Record = store.LogPath(w.Snapshot.Location, w.State)
	}
	return result, nil
}

// AddSummary adds to the log that a task has written, and has not landed yet.
func AddSummary(ctx context.Context, w *workspace.Workspace, summary string) error {
	return recordLog(ctx, w, submission.Entry{Summary: strings.TrimSpace(summary), Artifacts: &artifact.Set{}})
}

// recordLog records the entry, merged with the artifacts given earlier. Past the log's stage it merges the summaries
// too, and records nothing unless the entry adds something.
func recordLog(ctx context.Context, w *workspace.Workspace, entry submission.Entry) error {
	artifacts, err := artifact.Parse(w.State.Artifacts)
	if err != nil {
		return err
	}
	grew := artifacts.Add(entry.Artifacts)
	summary := entry.Summary
	if w.State.HasPassed(workflow.WriteLog) {
		summary = record.Joined(w.State.Summary, summary)
		if !grew && summary == w.State.Summary {
			return nil
		}
	}
	w.Pin(ctx)
	return w.Transact(ctx, func(tx *store.Transaction) (err error) {
		log := tx.NewLog(w.Task.ID)
		log.Artifacts, err = json.Marshal(artifacts)
		if err != nil {
			return err
		}
		return w.RecordIn(ctx, tx, flow.Event{Kind: flow.Logged, Code: w.CodeIdentity(), Log: &log, Summary: summary})
	})
}

var errNoSummary = errors.New("summary is missing or empty")

// ReadEntry reads what is handed in for the task's log. A summary from a flag takes the place of the input's.
func ReadEntry(s *store.Snapshot, task *plan.Task, summary string, input submission.Input) (submission.Entry, error) {
	entry, err := submission.Log(input.JSON)
	entry.Summary = cmp.Or(strings.TrimSpace(summary), entry.Summary)
	switch {
	case err != nil:
	case entry.Task != "" && s.Plan.Find(entry.Task) != task:
		err = fmt.Errorf("taskId is %q, and this is task %s", entry.Task, task.ID)
	case entry.Summary == "" && entry.Artifacts.Empty() && input.JSON != nil:
		err = errNoSummary
	}
	return entry, err
}

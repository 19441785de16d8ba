package work

import (
	"context"

	"github.com/notch/notch/state/internal/describe"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/flow/workflow"
	"github.com/notch/notch/state/internal/reply"
	"github.com/notch/notch/state/internal/workspace"
)

// CommitRequest commits a task's reviewed code.
type CommitRequest struct {
	Task  reply.TaskID
	Stage reply.Stage
	// Message takes the place of notch.toml's template.
	Message string
}

// Commit makes the task's branch one commit that holds exactly the reviewed
// tree. The user's hooks and signing apply.
func Commit(ctx context.Context, w *workspace.Workspace, request CommitRequest) (*reply.Transition, error) {
	if err := w.RequireUnchanged(ctx, request.Stage, workflow.Commit); err != nil {
		return nil, err
	}
	if err := requireIndependent(ctx, w, w.State); err != nil {
		return nil, err
	}
	if err := w.KeepUnreviewedOut(ctx); err != nil {
		return nil, err
	}
	if err := w.CommitWork(ctx, request.Message); err != nil {
		return nil, err
	}
	if err := w.Record(ctx, flow.Event{Kind: flow.Committed, Code: w.CodeIdentity()}); err != nil {
		return nil, err
	}
	result := describe.Transition(w.Snapshot, w.Task.ID)
	result.Changes = reply.DiffOf(w.Task, w.Files.Changes)
	result.Commit = string(w.Head.Commit)
	return result, nil
}

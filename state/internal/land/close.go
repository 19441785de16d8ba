package land

import (
	"context"

	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/reply"
	"github.com/notch/notch/state/internal/store"
	"github.com/notch/notch/state/internal/verdict"
	"github.com/notch/notch/state/internal/workspace"
)

// landed records that the workspace's code is in home. The event names the log,
// and comes first, so that a second run after a kill writes the same file.
func landed(ctx context.Context, tx *store.Transaction, w *workspace.Workspace, merged git.Merge, summary string) error {
	log := tx.NewLog(w.Task.ID)
	if w.State.Logged != nil {
		if log = w.State.Log(); summary != "" {
			tx.Snapshot.Note("The log was written already, so --summary is not recorded.")
		}
	}
	landing := &flow.Landing{Commit: flow.Hash(merged.Commit), Onto: flow.Hash(merged.Onto), LogID: log.ID, Log: log.Name, Title: w.Task.Title}
	if err := tx.Record(w.Task.ID, flow.Event{Kind: flow.Landed, Code: w.CodeIdentity(), Landing: landing, Summary: summary}); err != nil {
		return err
	}
	return close(ctx, tx, w.Task.ID)
}

// close writes the log of a task that has landed, and turns its box. It does only what is not done yet.
func close(ctx context.Context, tx *store.Transaction, id plan.ID) error {
	s := tx.Snapshot
	task, state, err := s.Find(reply.TaskID(id))
	if err != nil {
		return err
	}
	if !store.Proves(s.Plan, state, task) {
		return errHomeMoved
	}
	if err := tx.WritePages(ctx, id); err != nil {
		return err
	}
	if err := verdict.OutdateVerdicts(ctx, tx, task, state); err != nil {
		return err
	}
	if err := tx.Edit(s.Plan.SetMark(id, plan.Done)); err != nil {
		return err
	}
	return tx.CommitEvents(ctx, "done", task)
}

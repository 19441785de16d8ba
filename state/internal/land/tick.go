package land

import (
	"context"

	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/state/internal/describe"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/followup"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/policy"
	"github.com/notch/notch/state/internal/reply"
	"github.com/notch/notch/state/internal/store"
	"github.com/notch/notch/state/internal/transition"
	"github.com/notch/notch/state/internal/verdict"
	"github.com/notch/notch/state/internal/workspace"
)

// recordLanding records that the workspace's code is in home. The event names the log,
// and comes first, so that a second run after a kill writes the same file.
func recordLanding(
	ctx context.Context, tx *store.Transaction, w *workspace.Workspace, merge git.Merge, summary string,
) error {
	log := tx.NewLog(w.Task.ID)
	if w.State.Logged != nil {
		log = w.State.Log()
		if summary != "" {
			tx.Snapshot.Note("The log was written already, so --summary is not recorded.")
		}
	}
	landing := &flow.Landing{
		Commit: flow.Hash(merge.Commit), Onto: flow.Hash(merge.Onto), LogID: log.ID, Log: log.Name, Title: w.Task.Title,
	}
	event := flow.Event{Kind: flow.Landed, Code: w.CodeIdentity(), Landing: landing, Summary: summary}
	if err := tx.Record(w.Task.ID, event); err != nil {
		return err
	}
	return tick(ctx, tx, w.Task.ID)
}

// tick writes the log of a task that has landed, and turns its box. It does only what is not done yet.
func tick(ctx context.Context, tx *store.Transaction, id plan.ID) error {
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
	if _, err := verdict.Follow(ctx, tx, followup.Cause{Change: flow.AnyLanding, Task: id}); err != nil {
		return err
	}
	if err := tx.Edit(s.Plan.SetMark(id, plan.Done)); err != nil {
		return err
	}
	return tx.CommitEvents(ctx, "done", task)
}

func tickParent(ctx context.Context, s *store.Snapshot, id plan.ID) (*reply.Transition, error) {
	s, err := transition.Run(ctx, s, func(tx *store.Transaction) error {
		task, err := tx.Snapshot.Named(reply.TaskID(id))
		if err != nil {
			return err
		}
		if !task.ChildrenDone() {
			return policy.RefuseParent(tx.Snapshot, task)
		}
		if err := tx.Edit(tx.Snapshot.Plan.SetMark(id, plan.Done)); err != nil {
			return err
		}
		return tx.CommitAs(ctx, "done %s %s", tx.Snapshot.Name, id)
	})
	if err != nil {
		return nil, err
	}
	return describe.Onwards(s, id), nil
}

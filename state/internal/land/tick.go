package land

import (
	"context"

	"github.com/notch/notch/state/internal/describe"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/flow/workflow"
	"github.com/notch/notch/state/internal/followup"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/policy"
	"github.com/notch/notch/state/internal/reply"
	"github.com/notch/notch/state/internal/store"
	"github.com/notch/notch/state/internal/transition"
	"github.com/notch/notch/state/internal/verdict"
)

// record queues the event that says that the workspace's code is in home.
func (l *landing) record(tx *store.Transaction) error {
	w := l.w
	code := w.CodeIdentity()
	onto := code.Base
	if code.Files == 0 && l.verified.Files > 0 {
		// Home has the work already, as after a merge by hand.
		onto = l.verified.Base
	}
	tx.Now = l.time
	landing := &flow.Landing{Onto: onto, LogID: l.log.ID, Log: l.log.Name, Title: w.Task.Title}
	return tx.Record(w.Task.ID, flow.Event{Kind: flow.Landed, Code: code, Landing: landing, Summary: l.request.Summary})
}

// tick turns the box of a task that has landed, after what follows for other tasks. It does only what is not done yet.
func tick(ctx context.Context, tx *store.Transaction, id plan.ID) error {
	s := tx.Snapshot
	state, err := s.TaskState(id)
	if err != nil {
		return err
	}
	if state.Status != flow.Done {
		return errHomeMoved
	}
	if task := s.Plan.Task(id); task.IsParent() && task.Mark != plan.Done && !task.ChildrenDone() {
		return policy.RefuseParent(s, task)
	}
	if _, err := verdict.Follow(ctx, tx, followup.Cause{Change: workflow.AnyLanding, Task: id}); err != nil {
		return err
	}
	return tx.Edit(s.Plan.SetMark(id, plan.Done))
}

// tickAgain puts back the box or the log of a task that landed earlier, if either has been lost.
func tickAgain(ctx context.Context, s *store.Snapshot, task *plan.Task) (*store.Snapshot, error) {
	return transition.Run(ctx, s, func(tx *store.Transaction) error {
		if err := tick(ctx, tx, task.ID); err != nil {
			return err
		}
		return tx.CommitEvents(ctx, "done", task)
	})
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

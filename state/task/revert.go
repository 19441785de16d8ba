package task

import (
	"context"
	"errors"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/internal/prose"
	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/describe"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/flow/workflow"
	"github.com/notch/notch/state/internal/followup"
	"github.com/notch/notch/state/internal/message"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/policy"
	"github.com/notch/notch/state/internal/reply"
	"github.com/notch/notch/state/internal/store"
	"github.com/notch/notch/state/internal/transition"
	"github.com/notch/notch/state/internal/verdict"
	"github.com/notch/notch/state/internal/worktree"
)

// reversal is one `reopen --revert`. It makes one commit, which takes out the task's code and opens its box.
type reversal struct {
	request ReopenRequest
	id      plan.ID
	// stuckReview is a review that needs a person before the task may be reopened; restarted, those that start over.
	stuckReview plan.ID
	restarted   []plan.ID

	from, commit git.OID
}

func revert(ctx context.Context, s *store.Snapshot, request ReopenRequest) (*reply.Transition, error) {
	r := &reversal{request: request}
	after, err := transition.Run(ctx, s, func(tx *store.Transaction) error { return r.decide(ctx, tx) })
	if obstacle, blocked := errors.AsType[*git.InTheWayError](err); blocked {
		return nil, fault.Refused(errcode.HomeDirty,
			"undoing task %s would overwrite uncommitted or ignored files in %s: %s. Nothing has changed. "+
				"Commit them, or put just these aside: %s",
			r.id, s.Repo.Home.Root, prose.SomeOf(obstacle.Paths), s.Repo.StashCommand(obstacle.Paths)).
			WithFix("%s", r.command("--revert"))
	}
	if err != nil {
		return nil, err
	}
	if r.stuckReview != "" {
		return nil, refuseForStuckReview(after, r.id, r.stuckReview)
	}
	if r.commit != "" {
		worktree.MoveSubmodules(ctx, after, r.from, r.commit, git.Checkout{})
	}
	if err := afterReopen(ctx, after, r.restarted, ""); err != nil {
		return nil, err
	}
	result := describe.Onwards(after, r.id)
	result.Commit = string(r.commit)
	return result, nil
}

// command returns the reopening as it was asked for, with these flags.
func (r *reversal) command(flags ...string) string {
	return shell.Join(append([]string{"notch", "reopen", string(r.id), "--reason", r.request.Reason}, flags...)...)
}

func (r *reversal) decide(ctx context.Context, tx *store.Transaction) error {
	s := tx.Snapshot
	task, state, err := tx.Task(ctx, r.request.Task, r.request.Stage)
	if err != nil {
		return err
	}
	r.id, r.from = task.ID, tx.Head.Commit
	if state.Last.Kind == flow.Reverted && task.Mark != plan.Done {
		s.Note("Task %s had already been reverted.", task.ID)
		return nil
	}
	if err := r.requireLanded(s, task, state); err != nil {
		return err
	}
	code, err := r.undoneCode(ctx, s, state)
	if err != nil {
		return err
	}
	if len(code) > 0 && len(s.InHome()) > 0 {
		return policy.RefuseHomeOccupied(s)
	}
	cause := followup.Cause{Change: workflow.Reopening, Task: task.ID, Reason: r.request.Reason}
	steps, err := verdict.Follow(ctx, tx, cause)
	if err != nil {
		return err
	}
	if escalated := steps.Tasks(followup.Escalate); len(escalated) > 0 {
		r.stuckReview = escalated[0]
		return nil
	}
	r.restarted = steps.Tasks(followup.Restart)
	return r.land(ctx, tx, code)
}

func (r *reversal) requireLanded(s *store.Snapshot, task *plan.Task, state flow.Task) error {
	switch {
	case task.IsParent():
		return policy.RefuseParent(s, task)
	case state.Status == flow.Done:
		return nil
	case task.Mark == plan.Done:
		return fault.Refused(errcode.NotDone, "notch did not land task %s, "+
			"so it cannot tell which code is the task's. Reopen it, and take the code out as its work", task.ID).
			WithFix("%s", r.command())
	}
	refusal := fault.Refused(errcode.NotDone, "task %s is not done, so there is nothing to revert", task.ID)
	if s.AwaitsApproval(task) {
		return refusal.WithFix("notch show %s", task.ID)
	}
	return refusal.WithFix("%s", policy.NextCommand(s, task))
}

func (r *reversal) land(ctx context.Context, tx *store.Transaction, code []git.Change) error {
	s := tx.Snapshot
	if s.PlanState.Gated != nil {
		if err := tx.RecordPlan(flow.Event{Kind: flow.Voided, Task: string(r.id)}); err != nil {
			return err
		}
	}
	if err := tx.Record(r.id, flow.Event{Kind: flow.Reverted, Reason: r.request.Reason}); err != nil {
		return err
	}
	if err := tx.ClearBox(s.Plan.Task(r.id)); err != nil {
		return err
	}
	files, err := tx.LandingFiles(ctx)
	if err != nil {
		return err
	}
	r.commit, err = tx.Land(ctx, store.Landing{
		Code: code, Message: message.Revert(s.Name, r.id, r.request.Reason), Again: r.command("--revert"),
	}, files)
	if err == nil && len(code) > 0 {
		s.Note("Undone: %s. No check has run on the result.", prose.SomeOf(git.Paths(code)))
	}
	return err
}

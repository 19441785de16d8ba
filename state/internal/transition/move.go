package transition

import (
	"context"
	"strings"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/describe"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/reply"
	"github.com/notch/notch/state/internal/repo"
	"github.com/notch/notch/state/internal/store"
	"github.com/notch/notch/state/internal/store/lookup"
	"github.com/notch/notch/state/internal/worktree"
)

// ReasonRequest moves a task aside or back, for a reason that goes on record.
type ReasonRequest struct {
	Task   reply.TaskID
	Stage  reply.Stage
	Reason string
}

// Decision says what a command does to one task.
type Decision func(*store.Transaction, *plan.Task, flow.Task) error

// RequireReason refuses a command that was given no reason.
func RequireReason(command string, id reply.TaskID, reason string) error {
	if strings.TrimSpace(reason) != "" {
		return nil
	}
	if id == "" {
		id = "TASK"
	}
	return fault.BadInput(errcode.Usage, "%s needs a reason, which goes on record", command).
		WithFix("notch %s %s --reason REASON", command, shell.Quote(string(id)))
}

// MoveOne chooses the plan, calls Move, and builds the reply.
func MoveOne(
	ctx context.Context, r *repo.Repo, verb string, request ReasonRequest, decide Decision,
) (*reply.Transition, error) {
	return lookup.OnPlan(r, func(s *store.Snapshot) (*reply.Transition, error) {
		s, id, err := Move(ctx, s, verb, request, decide)
		if err != nil {
			return nil, err
		}
		result := describe.AfterVerdict(s, id)
		describe.BriefFirst(s, result)
		return result, nil
	})
}

// StepAsideOne chooses the plan and calls StepAside.
func StepAsideOne(
	ctx context.Context, r *repo.Repo, verb string, request ReasonRequest, decide Decision,
) (*reply.Transition, error) {
	return lookup.OnPlan(r, func(s *store.Snapshot) (*reply.Transition, error) {
		return StepAside(ctx, s, verb, request, decide)
	})
}

// StepAside runs a decision that takes a task out of flight, and commits it. It then removes the task's worktree and
// branch, unless they hold work.
func StepAside(
	ctx context.Context, s *store.Snapshot, verb string, request ReasonRequest, decide Decision,
) (*reply.Transition, error) {
	s, id, err := Move(ctx, s, verb, request, decide)
	if err != nil {
		return nil, err
	}
	if state := s.Replayed[id]; state.Workflow != nil {
		if err := worktree.Remove(ctx, s, state); err != nil {
			return nil, err
		}
	}
	return describe.Onwards(s, id), nil
}

// Move runs a decision about one task and commits it.
func Move(
	ctx context.Context, s *store.Snapshot, verb string, request ReasonRequest, decide Decision,
) (*store.Snapshot, plan.ID, error) {
	if err := RequireReason(verb, request.Task, request.Reason); err != nil {
		return nil, "", err
	}
	var id plan.ID
	s, err := Run(ctx, s, func(tx *store.Transaction) error {
		task, state, err := tx.Task(ctx, request.Task, request.Stage)
		if err != nil {
			return err
		}
		id = task.ID
		if err := worktree.TakeBackLoan(ctx, tx.Snapshot, id); err != nil {
			return err
		}
		if err := decide(tx, task, state); err != nil {
			return err
		}
		return tx.CommitEvents(ctx, verb, task)
	})
	return s, id, err
}

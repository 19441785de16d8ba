package decision

import (
	"context"
	"maps"
	"path"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/invariant"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/policy"
	"github.com/notch/notch/state/internal/reply"
	"github.com/notch/notch/state/internal/repo"
	"github.com/notch/notch/state/internal/store"
	"github.com/notch/notch/state/internal/transition"
	"github.com/notch/notch/state/internal/verdict"
)

// Action is a person's answer to a task that needs one.
type Action string

// The answers that Resolve takes.
const (
	ActionResume Action = "resume" // grant one more attempt
	ActionRevise Action = "revise" // send the task to rework, with the answer in its prompt's Restrictions
	ActionSkip   Action = "skip"   // block the task
	ActionAbort  Action = "abort"  // block the task and, until it is unblocked, the whole plan
)

// ResolveRequest answers a task that needs a person.
type ResolveRequest struct {
	Task   reply.TaskID
	Stage  reply.Stage
	Action Action
	Reason string
}

// Resolve records a person's answer to a task that a limit or a review has stopped.
func Resolve(ctx context.Context, r *repo.Repo, request ResolveRequest) (*reply.Transition, error) {
	reasoned := transition.ReasonRequest{Task: request.Task, Stage: request.Stage, Reason: request.Reason}
	switch request.Action {
	case ActionResume, ActionRevise:
		carryOn := func(tx *store.Transaction, task *plan.Task, state flow.Task) error {
			return request.resume(ctx, tx, task, state)
		}
		return transition.MoveOne(ctx, r, "resolve", reasoned, carryOn)
	case ActionSkip, ActionAbort:
		stop := func(tx *store.Transaction, task *plan.Task, state flow.Task) error {
			return request.stop(ctx, tx, task, state)
		}
		return transition.StepAsideOne(ctx, r, "resolve", reasoned, stop)
	}
	return nil, reply.Explain(fault.BadInput(errcode.Usage, "the action is %q; it must be resume, revise, skip "+
		"or abort. To go back to the design, use `notch reset`", request.Action).
		WithFix("notch resolve TASK --action resume --reason REASON"))
}

func (request ResolveRequest) resume(
	ctx context.Context, tx *store.Transaction, task *plan.Task, state flow.Task,
) error {
	e := flow.Event{Kind: flow.Resolved, Reason: request.Reason, Revise: request.Action == ActionRevise}
	if e.Revise && !state.Track.ChangesNoCode() && !state.RewordedInFlight(task.Digest()) {
		// The answer goes into the task's text. That edit is notch's own, and voids no gate.
		s := tx.Snapshot
		answered, err := s.Dialect().Parse(s.Plan.AddAnswer(task.ID, request.Reason))
		if err != nil {
			return err
		}
		e.Text = &flow.Wording{Digest: answered.Task(task.ID).Digest()}
	}
	// If the answer is already recorded, this is a retry of a command that was killed or repeated.
	if state.Last.Kind != e.Kind || state.Last.Reason != e.Reason || state.Last.Revise != e.Revise {
		if err := tx.Record(task.ID, e); err != nil {
			return err
		}
	}
	if verdict.Facts(tx.Snapshot).Owes(task.ID) {
		return verdict.Finish(ctx, tx, task.ID)
	}
	if !e.Revise || state.Track.ChangesNoCode() {
		return nil
	}
	return addAnswerToPrompt(tx, task, request.Reason)
}

// addAnswerToPrompt writes a person's answer into the task's prompt. It renews the plan's approval to cover that edit,
// and refuses if the plan has other unapproved changes.
func addAnswerToPrompt(tx *store.Transaction, task *plan.Task, answer string) error {
	s := tx.Snapshot
	approval := s.PlanState.Approval
	before := invariant.PlanFingerprint(s.Plan, approval)
	name := path.Base(s.File)
	restricted, err := s.Dialect().Parse(s.Plan.AddAnswer(task.ID, answer))
	if err != nil {
		return err
	}
	switch after := invariant.PlanFingerprint(restricted, approval); {
	case approval == nil || approval.Documents[name] == after:
	case approval.Documents[name] != before:
		return policy.ChangedSinceApproval(s, []string{name})
	default:
		renewed := new(*approval)
		renewed.Documents = maps.Clone(approval.Documents)
		renewed.Documents[name] = after
		approved := flow.Event{Kind: flow.Approved, Approval: renewed, Task: string(task.ID), Reason: answer}
		if err := tx.RecordPlan(approved); err != nil {
			return err
		}
	}
	return tx.Edit(s.Plan.AddAnswer(task.ID, answer))
}

func (request ResolveRequest) stop(ctx context.Context, tx *store.Transaction, task *plan.Task, state flow.Task) error {
	s := tx.Snapshot
	if state.Status != flow.IsBlocked || state.Reason != request.Reason {
		if err := tx.Record(task.ID, flow.Event{Kind: flow.Resolved, Reason: request.Reason, Stop: true}); err != nil {
			return err
		}
	}
	if request.Action == ActionAbort && s.PlanState.Aborted == nil {
		aborted := flow.Event{Kind: flow.Aborted, Task: string(task.ID), Reason: request.Reason}
		if err := tx.RecordPlan(aborted); err != nil {
			return err
		}
		s.Note("The plan is stopped until task %s is unblocked.", task.ID)
	}
	return verdict.Block(ctx, tx, task, s.Replayed[task.ID], request.Reason)
}

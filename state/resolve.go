package state

import (
	"context"
	"maps"
	"path"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/invariant"
	"github.com/notch/notch/state/internal/plan"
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
	Task   TaskID
	Stage  Stage
	Action Action
	Reason string
}

// Resolve records a person's answer to a task that a limit or a review has stopped.
func (r *Repo) Resolve(ctx context.Context, request ResolveRequest) (*Transition, error) {
	reasoned := ReasonRequest{Task: request.Task, Stage: request.Stage, Reason: request.Reason}
	switch request.Action {
	case ActionResume, ActionRevise:
		return r.moveOne(ctx, "resolve", reasoned, request.carryOn)
	case ActionSkip, ActionAbort:
		return r.stepAside(ctx, "resolve", reasoned, request.stop)
	}
	return nil, explain(fault.New(fault.BadInput, "usage", "the action is %q; it must be resume, revise, skip or abort. To go back to the design, use `notch reset`", request.Action).
		WithFix("notch resolve TASK --action resume --reason REASON"))
}

func (request ResolveRequest) carryOn(tx *transaction, task *plan.Task, state flow.Task) error {
	e := flow.Event{Kind: flow.Resolved, Reason: request.Reason, Revise: request.Action == ActionRevise}
	// An answer that is on record already is that of a command that was killed, or retried.
	if state.Last.Kind != e.Kind || state.Last.Reason != e.Reason || state.Last.Revise != e.Revise {
		if err := tx.record(task.ID, e); err != nil {
			return err
		}
	}
	if tx.owesHandBack(task.ID) {
		return tx.handBack(task.ID)
	}
	if !e.Revise || state.Track.Judges {
		return nil
	}
	return tx.restrict(task, request.Reason)
}

// restrict writes a person's answer into the task's prompt. The edit is
// notch's own, so the approval follows it, and it alone.
func (tx *transaction) restrict(task *plan.Task, answer string) error {
	before, name := invariant.PlanFingerprint(tx.plan), path.Base(tx.File)
	restricted, err := plan.Parse(tx.plan.Restrict(task.ID, answer))
	if err != nil {
		return err
	}
	approval := tx.course.Approval
	switch after := invariant.PlanFingerprint(restricted); {
	case approval == nil || approval.Documents[name] == after:
	case approval.Documents[name] != before:
		return tx.changedSinceApproval([]string{name})
	default:
		renewed := &flow.Approval{Workflow: approval.Workflow, Documents: maps.Clone(approval.Documents)}
		renewed.Documents[name] = after
		if err := tx.recordPlan(flow.Event{Kind: flow.Approved, Approval: renewed, Task: string(task.ID), Reason: answer}); err != nil {
			return err
		}
	}
	return tx.edit(tx.plan.Restrict(task.ID, answer))
}

func (request ResolveRequest) stop(tx *transaction, task *plan.Task, state flow.Task) error {
	if state.Status != flow.IsBlocked || state.Reason != request.Reason {
		if err := tx.record(task.ID, flow.Event{Kind: flow.Resolved, Reason: request.Reason, Stop: true}); err != nil {
			return err
		}
	}
	if request.Action == ActionAbort && tx.course.Aborted == nil {
		if err := tx.recordPlan(flow.Event{Kind: flow.Aborted, Task: string(task.ID), Reason: request.Reason}); err != nil {
			return err
		}
		tx.note("The plan is stopped until task %s is unblocked.", task.ID)
	}
	return tx.block(task, tx.replayed[task.ID], request.Reason)
}

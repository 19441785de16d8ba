package decision

import (
	"context"
	"strings"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/describe"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/flow/workflow"
	"github.com/notch/notch/state/internal/followup"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/reply"
	"github.com/notch/notch/state/internal/repo"
	"github.com/notch/notch/state/internal/store"
	"github.com/notch/notch/state/internal/store/lookup"
	"github.com/notch/notch/state/internal/transition"
	"github.com/notch/notch/state/internal/verdict"
)

// WaiveRequest excuses one gate of one task.
type WaiveRequest struct {
	Task   reply.TaskID
	Stage  reply.Stage
	Gate   reply.Gate
	Reason string
}

// Waive records that a person excuses a stage, a check or "config". The waiver applies until the task lands, and is
// always shown with the tick.
func Waive(ctx context.Context, r *repo.Repo, request WaiveRequest) (*reply.Transition, error) {
	return lookup.OnPlan(r, func(s *store.Snapshot) (*reply.Transition, error) {
		if request.Gate == "" || strings.TrimSpace(request.Reason) == "" {
			return nil, fault.BadInput(errcode.Usage, "waive needs the gate that a refusal named, and a reason, "+
				"which goes on record").
				WithFix("notch waive TASK --gate GATE --reason REASON")
		}
		var id plan.ID
		s, err := transition.Run(ctx, s, func(tx *store.Transaction) error {
			task, state, err := tx.Task(ctx, request.Task, request.Stage)
			if err != nil {
				return err
			}
			id = task.ID
			return recordWaiver(ctx, tx, task, state, request)
		})
		if err != nil {
			return nil, err
		}
		result := describe.Transition(s, id)
		describe.BriefFirst(s, result)
		return result, nil
	})
}

// recordWaiver records the waiver, and commits it if it changes the task's status.
func recordWaiver(
	ctx context.Context, tx *store.Transaction, task *plan.Task, state flow.Task, request WaiveRequest,
) error {
	gate := workflow.Gate(request.Gate)
	if state.InFlight() && state.Waived(gate) {
		tx.Snapshot.Note("Gate %s was already waived.", gate)
		// A waiver that cancels a verdict is committed at once, but the command may have been killed before that.
		if state.Track.ChangesNoCode() {
			return tx.CommitEvents(ctx, "waive", task)
		}
		return nil
	}
	if state.InFlight() || state.Waivable(gate) {
		if err := state.RequireGate(gate, tx.Snapshot.Settings.Checks.OwnNames()); err != nil {
			return err
		}
	}
	if state.Waivable(gate) {
		cause := followup.Cause{Change: workflow.WaivedVerdict, Task: task.ID}
		if _, err := verdict.Follow(ctx, tx, cause); err != nil {
			return err
		}
	} else if state.AwaitsRework() && !state.InFlight() {
		return fault.Refused(errcode.NotWaivable, "task %s's verdict reopened the tasks that it reviews, "+
			"and gate %s cannot undo that: the findings must be dealt with", task.ID, gate).
			WithFix("notch next")
	}
	if err := tx.Record(task.ID, flow.Event{Kind: flow.Waived, Gate: gate, Reason: request.Reason}); err != nil {
		return err
	}
	if tx.Snapshot.Replayed[task.ID].Status == state.Status {
		return nil
	}
	return tx.CommitEvents(ctx, "waive", task)
}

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

// Waive records a person's excuse of a stage, a check or "config". It holds
// until the task lands, and is shown with the tick for good.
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
			if state.InFlight() && state.Waived(workflow.Gate(request.Gate)) {
				tx.Snapshot.Note("Gate %s was already waived.", request.Gate)
				// A waiver that took a verdict back is committed at once, which a kill may have prevented.
				if state.Track.ChangesNoCode() {
					return tx.CommitEvents(ctx, "waive", task)
				}
				return nil
			}
			if state.InFlight() || state.Waivable(workflow.Gate(request.Gate)) {
				if err := state.RequireGate(workflow.Gate(request.Gate), s.Settings.Checks.OwnNames()); err != nil {
					return err
				}
			}
			if state.Waivable(workflow.Gate(request.Gate)) {
				_, err = verdict.Follow(ctx, tx, followup.Cause{Change: workflow.WaivedVerdict, Task: id})
			} else if state.AwaitsRework() && !state.InFlight() {
				err = fault.Refused(errcode.NotWaivable, "task %s's verdict reopened the tasks that it reviews, "+
					"and gate %s cannot undo that: the findings must be dealt with", id, request.Gate).
					WithFix("notch next")
			}
			if err != nil {
				return err
			}
			waived := flow.Event{Kind: flow.Waived, Gate: workflow.Gate(request.Gate), Reason: request.Reason}
			if err := tx.Record(id, waived); err != nil {
				return err
			}
			if tx.Snapshot.Replayed[id].Status == state.Status {
				return nil
			}
			return tx.CommitEvents(ctx, "waive", task)
		})
		if err != nil {
			return nil, err
		}
		result := describe.Transition(s, id)
		describe.BriefFirst(s, result)
		return result, nil
	})
}

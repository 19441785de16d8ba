package state

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/plan"
)

// ResetRequest sends a plan back to design.
type ResetRequest struct{ Reason string }

// ResetResult lists the tasks that a reset released.
type ResetResult struct {
	Reply
	Released []TaskID `json:"released"`
}

// Reset releases every task in flight and withdraws the approval, so that the
// documents can change. Branches, worktrees and counters stay; verdicts on the old design do not.
func (r *Repo) Reset(ctx context.Context, request ResetRequest) (*ResetResult, error) {
	return onPlan(r, func(l *ledger) (*ResetResult, error) {
		if strings.TrimSpace(request.Reason) == "" {
			return nil, fault.New(fault.BadInput, "usage", "reset needs a reason, which goes on record").WithFix("notch reset --reason REASON")
		}
		l, err := l.withFreshClaims(ctx)
		if err != nil {
			return nil, err
		}
		result := &ResetResult{Released: []TaskID{}}
		l, err = l.transact(ctx, func(tx *transaction) error {
			for _, id := range append(tx.halfReset(), tx.flying...) {
				if err := tx.resetTask(id, request.Reason); err != nil {
					return err
				}
				result.Released = append(result.Released, TaskID(id))
			}
			if tx.course.Approval != nil || tx.course.Aborted != nil {
				if err := tx.recordPlan(flow.Event{Kind: flow.Withdrawn, Reason: request.Reason}); err != nil {
					return err
				}
			}
			return tx.commitAs("reset %s", tx.Name)
		})
		if err != nil {
			return nil, err
		}
		for _, id := range result.Released {
			if branch := l.replayed[plan.ID(id)].Claim.Branch; branch != "" {
				l.note("The work on %s is kept in %s, on branch %s.", id, l.worktreePath(plan.ID(id)), branch)
			}
			if err := l.leaveSite(plan.ID(id)); err != nil {
				return nil, err
			}
		}
		if held := l.heldAbroad(); len(held) > 0 {
			l.note("Still in flight, and to be released there or taken over: %s. "+
				"Other clones learn of the reset through `notch sync`.", strings.Join(held, ", "))
		}
		result.Next = []string{"notch next"}
		if l.workflow.Approval {
			l.note("Change the documents, then approve them again.")
			result.Next = []string{"notch approve"}
		}
		return result, nil
	})
}

func (tx *transaction) resetTask(id plan.ID, reason string) error {
	task, state, err := tx.task(TaskID(id), "")
	if err == nil && state.InFlight() {
		err = tx.leave(state, flow.Reset, reason)
	}
	if err != nil {
		return err
	}
	return tx.open(task)
}

// halfReset returns the tasks whose boxes a killed reset has left to clear.
func (l *ledger) halfReset() []plan.ID {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(l.replayed)), func(id plan.ID) bool {
		task := l.plan.Task(id)
		return task == nil || task.Mark != plan.InProgress || l.replayed[id].Last.Kind != flow.Reset
	})
}

package decision

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/remote"
	"github.com/notch/notch/state/internal/reply"
	"github.com/notch/notch/state/internal/repo"
	"github.com/notch/notch/state/internal/store"
	"github.com/notch/notch/state/internal/store/lookup"
	"github.com/notch/notch/state/internal/transition"
	"github.com/notch/notch/state/internal/verdict"
	"github.com/notch/notch/state/internal/worktree"
)

// ResetRequest sends a plan back to design.
type ResetRequest struct{ Reason string }

// ResetResult lists the tasks that a reset released.
type ResetResult struct {
	reply.Reply
	Released []reply.TaskID `json:"released"`
}

// Reset releases every task in flight and withdraws the approval, so that the
// documents can change. Branches, worktrees and counters stay; verdicts on the old design do not.
func Reset(ctx context.Context, r *repo.Repo, request ResetRequest) (*ResetResult, error) {
	return lookup.OnPlan(r, func(s *store.Snapshot) (*ResetResult, error) {
		if strings.TrimSpace(request.Reason) == "" {
			return nil, fault.BadInput(errcode.Usage, "reset needs a reason, which goes on record").
				WithFix("notch reset --reason REASON")
		}
		s, err := remote.WithFreshClaims(ctx, s)
		if err != nil {
			return nil, err
		}
		result := &ResetResult{Released: []reply.TaskID{}}
		s, err = transition.Run(ctx, s, func(tx *store.Transaction) error {
			for _, id := range append(leftByKilledReset(tx.Snapshot), tx.Snapshot.InProgress...) {
				if err := resetTask(ctx, tx, id, request.Reason); err != nil {
					return err
				}
				result.Released = append(result.Released, reply.TaskID(id))
			}
			if tx.Snapshot.PlanState.Approval != nil || tx.Snapshot.PlanState.Aborted != nil {
				if err := tx.RecordPlan(flow.Event{Kind: flow.Withdrawn, Reason: request.Reason}); err != nil {
					return err
				}
			}
			return tx.CommitAs(ctx, "reset %s", tx.Snapshot.Name)
		})
		if err != nil {
			return nil, err
		}
		for _, id := range result.Released {
			if branch := s.Replayed[plan.ID(id)].Claim.Branch; branch != "" {
				s.Note("The work on %s is kept in %s, on branch %s.", id, worktree.PathOf(s, plan.ID(id)), branch)
			}
			if err := s.Local.Leave(plan.ID(id)); err != nil {
				return nil, err
			}
		}
		if held := remote.HeldElsewhere(s); len(held) > 0 {
			s.Note("Still in flight, and to be released there or taken over: %s. "+
				"Other clones learn of the reset through `notch sync`.", strings.Join(held, ", "))
		}
		result.Next = []string{"notch next"}
		if s.Workflow.Approval {
			s.Note("Change the documents, then approve them again.")
			result.Next = []string{"notch approve"}
		}
		return result, nil
	})
}

func resetTask(ctx context.Context, tx *store.Transaction, id plan.ID, reason string) error {
	task, state, err := tx.Task(ctx, reply.TaskID(id), "")
	if err == nil && state.InFlight() {
		err = verdict.Leave(ctx, tx, state, flow.Reset, reason)
	}
	if err != nil {
		return err
	}
	return tx.ClearBox(task)
}

// leftByKilledReset returns the tasks that a killed reset released without clearing their boxes.
func leftByKilledReset(s *store.Snapshot) []plan.ID {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(s.Replayed)), func(id plan.ID) bool {
		task := s.Plan.Task(id)
		return task == nil || task.Mark != plan.InProgress || s.Replayed[id].Last.Kind != flow.Reset
	})
}

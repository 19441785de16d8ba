package decision

import (
	"context"
	"slices"

	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/reply"
	"github.com/notch/notch/state/internal/repo"
	"github.com/notch/notch/state/internal/store"
	"github.com/notch/notch/state/internal/store/lookup"
	"github.com/notch/notch/state/internal/transition"
)

// AdoptRequest accepts the ticks that notch did not make.
type AdoptRequest struct {
	Reason string // optional
}

// AdoptResult lists the ticks that were accepted.
type AdoptResult struct {
	reply.Reply
	Adopted []reply.TaskID `json:"adopted"`
}

// Adopt puts on record, as unproven, every tick that has no proof, and commits
// the plan. A task in flight is never adopted: its box goes back to [-].
func Adopt(ctx context.Context, r *repo.Repo, request AdoptRequest) (*AdoptResult, error) {
	return lookup.OnPlan(r, func(s *store.Snapshot) (*AdoptResult, error) {
		result := &AdoptResult{Reply: reply.Reply{Next: []string{"notch next"}}, Adopted: []reply.TaskID{}}
		_, err := transition.Run(ctx, s, func(tx *store.Transaction) error {
			ticks, err := unprovenTicks(ctx, tx)
			if err != nil {
				return err
			}
			for _, tick := range ticks {
				result.Adopted = append(result.Adopted, reply.TaskID(tick.Task))
			}
			if err := adopt(tx, ticks, request.Reason); err != nil {
				return err
			}
			tx.TakeWholePlan()
			return tx.CommitAs(ctx, "adopt %s", tx.Snapshot.Name)
		})
		return result, err
	})
}

func unprovenTicks(ctx context.Context, tx *store.Transaction) ([]flow.Adoption, error) {
	s := tx.Snapshot
	var ticks []flow.Adoption
	for _, task := range s.Plan.Tasks {
		if task.Mark != plan.Done || task.IsParent() && task.ChildrenDone() {
			continue
		}
		state, err := s.Peek(task.ID)
		if err != nil {
			return nil, err
		}
		earned := state.Status == flow.Done
		if state.Reworded {
			// It may be another task in the place of one that landed.
			earned, err = tx.Ticked(ctx, task)
			if err != nil {
				return nil, err
			}
		}
		if state.Own != nil {
			state = *state.Own
		}
		if !earned && !state.InFlight() && !s.PlanState.Adopted(state, task.Digest()) {
			ticks = append(ticks, flow.Adoption{Task: state.ID, Seq: state.Last.Seq, Digest: task.Digest()})
		}
	}
	return ticks, nil
}

// adopt records the ticks in batches, so that a large plan does not exceed the size limit of one record.
func adopt(tx *store.Transaction, ticks []flow.Adoption, reason string) error {
	const ticksPerEvent = 5000
	for batch := range slices.Chunk(ticks, ticksPerEvent) {
		if err := tx.RecordPlan(flow.Event{Kind: flow.Adopted, Ticks: batch, Reason: reason}); err != nil {
			return err
		}
	}
	return nil
}

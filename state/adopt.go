package state

import (
	"context"
	"slices"

	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/plan"
)

// AdoptRequest accepts the ticks that notch did not make.
type AdoptRequest struct {
	Reason string // optional
}

// AdoptResult lists the ticks that were accepted.
type AdoptResult struct {
	Reply
	Adopted []TaskID `json:"adopted"`
}

// Adopt puts on record, as unproven, every tick that has no proof, and commits
// the plan. A task in flight is never adopted: its box goes back to [-].
func (r *Repo) Adopt(ctx context.Context, request AdoptRequest) (*AdoptResult, error) {
	return onPlan(r, func(l *ledger) (*AdoptResult, error) {
		result := &AdoptResult{Reply: Reply{Next: []string{"notch next"}}, Adopted: []TaskID{}}
		_, err := l.transact(ctx, func(tx *transaction) error {
			ticks, err := tx.unprovenTicks()
			if err != nil {
				return err
			}
			for _, tick := range ticks {
				result.Adopted = append(result.Adopted, TaskID(tick.Task))
			}
			if err := tx.adopt(ticks, request.Reason); err != nil {
				return err
			}
			return tx.commitAs("adopt %s", tx.Name)
		})
		return result, err
	})
}

func (tx *transaction) unprovenTicks() ([]flow.Adoption, error) {
	var ticks []flow.Adoption
	for _, task := range tx.plan.Tasks {
		if task.Mark != plan.Done || task.IsParent() && task.ChildrenDone() {
			continue
		}
		state, err := tx.state(task.ID)
		if err != nil {
			return nil, err
		}
		if !tx.proves(state, task) && !state.InFlight() && !tx.course.Adopted(state) {
			ticks = append(ticks, flow.Adoption{Task: state.ID, Seq: state.Last.Seq})
		}
	}
	return ticks, nil
}

// adopt spreads the ticks over events, so that no plan is too large for a record.
func (tx *transaction) adopt(ticks []flow.Adoption, reason string) error {
	const ticksPerEvent = 5000
	for batch := range slices.Chunk(ticks, ticksPerEvent) {
		if err := tx.recordPlan(flow.Event{Kind: flow.Adopted, Ticks: batch, Reason: reason}); err != nil {
			return err
		}
	}
	return nil
}

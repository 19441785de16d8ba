package drive

import (
	"context"
	"slices"

	"github.com/notch/notch/internal/usage"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/flow/workflow"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/reply"
	"github.com/notch/notch/state/internal/store"
)

// Spending is what one call of an agent used at one stage.
type Spending = flow.Spending

// PlanningStage is the stage at which a planner works.
const PlanningStage = "plan"

// RecordSpending puts calls on record: in the journal of a task in flight, and otherwise in the plan's own.
// The task is "" for work on the whole plan.
func (s *Session) RecordSpending(ctx context.Context, id reply.TaskID, calls []Spending) error {
	_, err := onSession(s, func(snapshot *store.Snapshot) (*reply.Reply, error) {
		_, err := snapshot.Transact(ctx, func(tx *store.Transaction) error {
			return recordSpending(ctx, tx, plan.ID(id), calls)
		})
		return &reply.Reply{}, err
	})
	return err
}

func recordSpending(ctx context.Context, tx *store.Transaction, id plan.ID, calls []Spending) error {
	events := make([]flow.Event, len(calls))
	for i := range calls {
		events[i] = flow.Event{Kind: flow.Spent, Task: string(id), Usage: &calls[i]}
	}
	if id != "" {
		state, err := tx.Snapshot.TaskState(id)
		if err != nil {
			return err
		}
		if state.InFlight() {
			return tx.Record(id, events...)
		}
	}
	for _, event := range events {
		if err := tx.RecordPlan(event); err != nil {
			return err
		}
	}
	if slices.ContainsFunc(calls, func(call Spending) bool { return call.Stage == PlanningStage }) {
		// A plan that is being written may have errors. The first start commits it, and this with it.
		return nil
	}
	return tx.CommitAs(ctx, "record usage of %s", tx.Snapshot.Name)
}

// SpendingAt returns the record of one call.
func SpendingAt(stage reply.Stage, role string, used usage.Usage) Spending {
	return Spending{Stage: workflow.StageName(stage), Role: role, Usage: used}
}

package query

import (
	"errors"
	"slices"

	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/describe"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/reply"
	"github.com/notch/notch/state/internal/repo"
	"github.com/notch/notch/state/internal/store"
	"github.com/notch/notch/state/internal/store/lookup"
)

// PrimeResult is where things stand, for an agent that knows nothing yet.
// Its NextResult is that of the most urgent plan.
type PrimeResult struct {
	describe.NextResult
	Workflow string `json:"workflow,omitempty"`
	// Done and Total count the boxes of the required tasks, parents aside.
	Done  int `json:"done"`
	Total int `json:"total"`
	// Others names the other open plans.
	Others []string `json:"other_plans,omitempty"`
}

// Prime is Next for a fresh start: having several open plans, or none, is no error.
func Prime(r *repo.Repo) (*PrimeResult, error) {
	plans, err := plansByUrgency(r)
	if refusal, ok := errors.AsType[*reply.Error](err); ok && refusal.Code == errcode.NoPlan {
		return primeWithoutPlan(refusal), nil
	}
	if err != nil {
		return nil, reply.Explain(err)
	}
	s := plans[0]
	result := &PrimeResult{NextResult: *describe.Next(s), Workflow: s.Workflow.Name}
	result.Plan, result.Notes = s.Name, s.Notes.List
	for i, next := range result.Next {
		result.Next[i] = s.Runnable(next)
	}
	for _, task := range s.Plan.Tasks {
		if task.IsParent() || task.Optional && task.Mark == plan.Pending {
			continue
		}
		result.Total++
		if task.Mark == plan.Done {
			result.Done++
		}
	}
	for _, other := range plans[1:] {
		if other.IsOpen() && !other.PredatesNotch() {
			result.Others = append(result.Others, other.PlanFlag)
		}
	}
	return result, nil
}

func primeWithoutPlan(refusal *reply.Error) *PrimeResult {
	none := reply.Reply{Next: []string{refusal.Fix}, Notes: []string{"There is no plan yet."}}
	if refusal.Fix != lookup.NewPlanCommand {
		none.Notes = []string{refusal.Message + "."}
	}
	return &PrimeResult{NextResult: describe.NextResult{Reply: none, Active: []reply.Task{}, Ready: []reply.Task{}}}
}

// plansByUrgency returns the plan that a command would choose or, where it would ask which,
// every plan that can be read, the most urgent first.
func plansByUrgency(r *repo.Repo) ([]*store.Snapshot, error) {
	chosen, err := lookup.Choose(r)
	if err == nil {
		return []*store.Snapshot{chosen}, nil
	}
	if reply.Explain(err).Code != errcode.AmbiguousPlan {
		return nil, err
	}
	choices, _ := lookup.Choices(r) // what fails here has failed in Choose
	var plans []*store.Snapshot
	for _, c := range choices {
		if s, err := store.Load(r, c); err == nil {
			plans = append(plans, s)
		}
	}
	if len(plans) == 0 {
		return nil, err
	}
	slices.SortStableFunc(plans, func(a, b *store.Snapshot) int { return describe.Urgency(b) - describe.Urgency(a) })
	return plans, nil
}

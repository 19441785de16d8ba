package query

import (
	"cmp"
	"errors"
	"slices"

	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/describe"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/reply"
	"github.com/notch/notch/state/internal/repo"
	"github.com/notch/notch/state/internal/store"
)

// PrimeResult is where things stand, for an agent that knows nothing yet. Its NextResult is that of the most pressing plan.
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
	ledgers, err := pressing(r)
	if refusal, ok := errors.AsType[*reply.Error](err); ok && refusal.Code == errcode.NoPlan {
		none := reply.Reply{Next: []string{refusal.Fix}, Notes: []string{"There is no plan yet."}}
		if refusal.Fix != store.NewPlanCommand {
			none.Notes = []string{refusal.Message + "."}
		}
		return &PrimeResult{NextResult: describe.NextResult{Reply: none, Active: []reply.Task{}, Ready: []reply.Task{}}}, nil
	} else if err != nil {
		return nil, reply.Explain(err)
	}
	s := ledgers[0]
	result := &PrimeResult{NextResult: *describe.Next(s), Workflow: s.Workflow.Name}
	result.Plan, result.Notes = s.Name, s.Notes.List
	for i, next := range result.Next {
		result.Next[i] = s.Runnable(next)
	}
	for _, task := range s.Plan.Tasks {
		if done := task.Mark == plan.Done; !task.IsParent() && (!task.Optional || task.Mark != plan.Pending) {
			if result.Total++; done {
				result.Done++
			}
		}
	}
	for _, other := range ledgers[1:] {
		if other.IsOpen() && !other.PredatesNotch() {
			result.Others = append(result.Others, other.PlanFlag)
		}
	}
	return result, nil
}

// pressing returns the plan that a command would choose or, where it would ask which,
// every plan that can be read, the most pressing first.
func pressing(r *repo.Repo) ([]*store.Snapshot, error) {
	chosen, err := store.Choose(r)
	if err == nil {
		return []*store.Snapshot{chosen}, nil
	} else if reply.Explain(err).Code != errcode.AmbiguousPlan {
		return nil, err
	}
	choices, _ := store.Choices(r) // what fails here has failed in choose
	var ledgers []*store.Snapshot
	for _, c := range choices {
		if s, err := store.Load(r, c); err == nil {
			ledgers = append(ledgers, s)
		}
	}
	if len(ledgers) == 0 {
		return nil, err
	}
	slices.SortStableFunc(ledgers, func(a, b *store.Snapshot) int { return cmp.Compare(describe.Urgency(b), describe.Urgency(a)) })
	return ledgers, nil
}

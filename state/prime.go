package state

import (
	"cmp"
	"errors"
	"slices"

	"github.com/notch/notch/state/internal/plan"
)

// PrimeResult is where things stand, for an agent that knows nothing yet. Its NextResult is that of the most pressing plan.
type PrimeResult struct {
	NextResult
	Workflow string `json:"workflow,omitempty"`
	// Done and Total count the boxes of the required tasks, parents aside.
	Done  int `json:"done"`
	Total int `json:"total"`
	// Others names the other open plans.
	Others []string `json:"other_plans,omitempty"`
}

// Prime is Next for a fresh start: having several open plans, or none, is no error.
func (r *Repo) Prime() (*PrimeResult, error) {
	ledgers, err := r.pressing()
	if refusal, ok := errors.AsType[*Error](err); ok && refusal.Code == "no_plan" {
		reply := Reply{Next: []string{refusal.Fix}, Notes: []string{"There is no plan yet."}}
		if refusal.Fix != newPlanCommand {
			reply.Notes = []string{refusal.Message + "."}
		}
		return &PrimeResult{NextResult: NextResult{Reply: reply, Active: []Task{}, Ready: []Task{}}}, nil
	} else if err != nil {
		return nil, explain(err)
	}
	l := ledgers[0]
	result := &PrimeResult{NextResult: *l.next(), Workflow: l.workflow.Name}
	result.Plan, result.Notes = l.Name, l.said.notes
	for i, next := range result.Next {
		result.Next[i] = l.address(next)
	}
	for _, task := range l.plan.Tasks {
		if done := task.Mark == plan.Done; !task.IsParent() && (!task.Optional || task.Mark != plan.Pending) {
			if result.Total++; done {
				result.Done++
			}
		}
	}
	for _, other := range ledgers[1:] {
		if other.open() && !other.dormant() {
			result.Others = append(result.Others, other.flag)
		}
	}
	return result, nil
}

// pressing returns the plan that a command would choose or, where it would ask which,
// every plan that can be read, the most pressing first.
func (r *Repo) pressing() ([]*ledger, error) {
	chosen, err := r.choose()
	if err == nil {
		return []*ledger{chosen}, nil
	} else if explain(err).Code != "ambiguous_plan" {
		return nil, err
	}
	choices, _ := r.choices() // what fails here has failed in choose
	var ledgers []*ledger
	for _, c := range choices {
		if l, err := r.load(c); err == nil {
			ledgers = append(ledgers, l)
		}
	}
	if len(ledgers) == 0 {
		return nil, err
	}
	slices.SortStableFunc(ledgers, func(a, b *ledger) int { return cmp.Compare(b.urgency(), a.urgency()) })
	return ledgers, nil
}

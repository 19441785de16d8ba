package query

import (
	"cmp"

	"github.com/notch/notch/state/internal/describe"
	"github.com/notch/notch/state/internal/flow/workflow"
	"github.com/notch/notch/state/internal/reply"
	"github.com/notch/notch/state/internal/repo"
	"github.com/notch/notch/state/internal/store/lookup"
)

// Vocabulary is the names that a command line can use in a repository.
type Vocabulary struct {
	// Plans holds what --plan takes for each governed plan, and Workflows the built-in ones.
	Plans, Workflows []string
	// The other fields describe the chosen plan, and are empty if none can be chosen. Tasks are read without replaying
	// finished journals, so their Proof is not reliable.
	Tasks  []reply.Task
	Stages []reply.Stage
	Gates  []reply.Gate
}

// Names returns the names for shell completion. What cannot be read is left out.
func Names(r *repo.Repo) Vocabulary {
	v := Vocabulary{Workflows: workflow.Builtins()}
	all := *r // with no plan chosen
	all.Options.Plan, all.Bound = "", nil
	choices, _ := lookup.Choices(&all)
	for _, c := range choices {
		v.Plans = append(v.Plans, cmp.Or(c.PlanFlag, c.Name))
	}
	s, err := lookup.Choose(r)
	if err != nil {
		return v
	}
	v.Tasks = describe.Tasks(s, s.Plan.Tasks)
	for _, stage := range s.Workflow.Stages {
		v.Stages = append(v.Stages, reply.Stage(stage.Name))
	}
	for _, gate := range s.Workflow.GatesWith(s.Settings.Checks.OwnNames()) {
		v.Gates = append(v.Gates, reply.Gate(gate))
	}
	return v
}

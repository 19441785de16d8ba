package state

import (
	"cmp"

	"github.com/notch/notch/state/internal/flow"
)

// Vocabulary is the names that a command line can use in a repository.
type Vocabulary struct {
	// Plans holds what --plan takes for each governed plan, and Workflows the built-in ones.
	Plans, Workflows []string
	// The rest is of the chosen plan, and empty when none can be chosen. Tasks are read as `next` reads them, so no Proof holds.
	Tasks  []Task
	Stages []Stage
	Gates  []Gate
}

// Vocabulary returns the names for shell completion. What cannot be read is left out.
func (r *Repo) Vocabulary() Vocabulary {
	v, all := Vocabulary{Workflows: flow.Builtins()}, *r
	all.options.Plan, all.bound = "", nil
	choices, _ := all.choices()
	for _, c := range choices {
		v.Plans = append(v.Plans, cmp.Or(c.flag, c.Name))
	}
	l, err := r.choose()
	if err != nil {
		return v
	}
	v.Tasks = l.describeAll(l.plan.Tasks)
	for _, stage := range l.workflow.Stages {
		v.Stages = append(v.Stages, Stage(stage.Name))
	}
	for _, gate := range l.workflow.Gates() {
		v.Gates = append(v.Gates, Gate(gate))
	}
	return v
}

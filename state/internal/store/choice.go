package store

import (
	"slices"

	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/repo"
)

// Choice is a plan, and how a suggested command must name it.
type Choice struct {
	plan.Location
	PlanFlag string // empty for the only plan there is
	Governed []plan.Location
}

// AllPlans returns the governed plans and the chosen one, which need not be among them.
func (c Choice) AllPlans() []plan.Location { return append(slices.Clone(c.Governed), c.Location) }

// LoadGoverned reads one of the governed plans, for a command that covers them all.
func LoadGoverned(r *repo.Repo, location plan.Location) (*Snapshot, error) {
	governed, err := r.GovernedPlans()
	if err != nil {
		return nil, err
	}
	c := Choice{Location: location, Governed: governed, PlanFlag: location.File}
	if len(governed) == 1 {
		c.PlanFlag = ""
	}
	return Load(r, c)
}

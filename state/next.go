package state

import (
	"context"
	"slices"

	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/describe"
	"github.com/notch/notch/state/internal/reply"
	"github.com/notch/notch/state/internal/store"
	"github.com/notch/notch/state/internal/store/lookup"
	"github.com/notch/notch/state/query"
)

// Next says what to do now: work in flight first, then what is ready. It reads the plan and the journals in flight,
// and no finished task's.
func (r *Repo) Next() (*NextResult, error) {
	result, err := lookup.OnPlan(r.Core, func(s *store.Snapshot) (*NextResult, error) { return describe.Next(s), nil })
	if err == nil || r.Core.Options.Plan != "" || reply.Explain(err).Code != errcode.AmbiguousPlan {
		return result, err
	}
	// Several plans are no ambiguity when none of them is open.
	status, statusErr := query.Status(context.Background(), r.Core)
	isOpen := func(p query.PlanProgress) bool { return p.Open && !p.PredatesNotch }
	if statusErr != nil || slices.ContainsFunc(status.Plans, isOpen) {
		return nil, err
	}
	nothing := Reply{Next: status.Next, Notes: []string{"No plan is open."}}
	return &NextResult{Reply: nothing, Active: []Task{}, Ready: []Task{}, Complete: true}, nil
}

package lookup

import (
	"github.com/notch/notch/state/internal/reply"
	"github.com/notch/notch/state/internal/repo"
	"github.com/notch/notch/state/internal/store"
)

// OnPlan runs a command on the chosen plan. It makes every command that the
// result or the error suggests one that works when pasted.
func OnPlan[R reply.Result](r *repo.Repo, command func(*store.Snapshot) (R, error)) (R, error) {
	return OnChosen(func() (*store.Snapshot, error) { return Choose(r) }, command)
}

// OnChosen is OnPlan with another way of choosing the plan.
func OnChosen[R reply.Result](
	choose func() (*store.Snapshot, error), command func(*store.Snapshot) (R, error),
) (R, error) {
	var none R
	s, err := choose()
	if err != nil {
		return none, reply.Explain(err)
	}
	result, err := command(s)
	if err != nil {
		e := reply.Explain(err)
		e.Fix = s.Runnable(e.Fix)
		e.Details.Notes = s.Notes.List
		return none, e
	}
	common := result.Common()
	common.Plan = s.Name
	common.Notes = s.Notes.List
	for i, next := range common.Next {
		common.Next[i] = s.Runnable(next)
	}
	return result, nil
}

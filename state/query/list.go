package query

import (
	"slices"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/prose"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/describe"
	"github.com/notch/notch/state/internal/policy"
	"github.com/notch/notch/state/internal/reply"
	"github.com/notch/notch/state/internal/repo"
	"github.com/notch/notch/state/internal/store"
)

// ListRequest chooses tasks.
type ListRequest struct {
	// Statuses keeps only the tasks that have one of them. Empty keeps all.
	Statuses []reply.Status
}

// ListResult is every task of a plan, parents too, in document order.
type ListResult struct {
	reply.Reply
	Tasks       []reply.Task       `json:"tasks"`
	Diagnostics []reply.Diagnostic `json:"diagnostics"`
}

// List returns the plan's tasks.
func List(r *repo.Repo, request ListRequest) (*ListResult, error) {
	statuses := request.Statuses
	return store.OnPlan(r, func(current *store.Snapshot) (*ListResult, error) {
		known := []reply.Status{reply.StatusPending, reply.StatusInProgress, reply.StatusBlocked, reply.StatusNeedsHuman, reply.StatusDone}
		if i := slices.IndexFunc(statuses, func(s reply.Status) bool { return !slices.Contains(known, s) }); i >= 0 {
			return nil, fault.BadInput(errcode.Usage, "%q is not a status; these are: %s", statuses[i], prose.SomeOf(known)).WithFix("notch list --status pending")
		}
		if err := describe.ReplayAll(current); err != nil {
			return nil, err
		}
		tasks := slices.DeleteFunc(describe.Tasks(current, current.Plan.Tasks), func(t reply.Task) bool {
			return len(statuses) > 0 && !slices.Contains(statuses, t.Status)
		})
		return &ListResult{Reply: reply.Reply{Next: []string{"notch next"}}, Tasks: tasks, Diagnostics: current.Diagnostics(policy.Diagnostics(current))}, nil
	})
}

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
	"github.com/notch/notch/state/internal/store/lookup"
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

var statuses = []reply.Status{
	reply.StatusPending, reply.StatusInProgress, reply.StatusBlocked, reply.StatusNeedsHuman, reply.StatusDone,
}

// List returns the plan's tasks.
func List(r *repo.Repo, request ListRequest) (*ListResult, error) {
	return lookup.OnPlan(r, func(s *store.Snapshot) (*ListResult, error) {
		for _, status := range request.Statuses {
			if !slices.Contains(statuses, status) {
				return nil, fault.BadInput(errcode.Usage, "%q is not a status; these are: %s",
					status, prose.SomeOf(statuses)).WithFix("notch list --status pending")
			}
		}
		tasks, err := describe.AllTasks(s)
		if err != nil {
			return nil, err
		}
		tasks = slices.DeleteFunc(tasks, func(t reply.Task) bool {
			return len(request.Statuses) > 0 && !slices.Contains(request.Statuses, t.Status)
		})
		result := &ListResult{Tasks: tasks, Diagnostics: s.Diagnostics(policy.Diagnostics(s))}
		result.Next = []string{"notch next"}
		return result, nil
	})
}

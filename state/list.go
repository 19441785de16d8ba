package state

import (
	"slices"

	"github.com/notch/notch/internal/fault"
)

// ListRequest chooses tasks.
type ListRequest struct {
	// Statuses keeps only the tasks that have one of them. Empty keeps all.
	Statuses []Status
}

// ListResult is every task of a plan, parents too, in document order.
type ListResult struct {
	Reply
	Tasks       []Task       `json:"tasks"`
	Diagnostics []Diagnostic `json:"diagnostics"`
}

// List returns the plan's tasks.
func (r *Repo) List(request ListRequest) (*ListResult, error) {
	statuses := request.Statuses
	return onPlan(r, func(l *ledger) (*ListResult, error) {
		known := []Status{StatusPending, StatusInProgress, StatusBlocked, StatusNeedsHuman, StatusDone}
		if i := slices.IndexFunc(statuses, func(s Status) bool { return !slices.Contains(known, s) }); i >= 0 {
			return nil, fault.New(fault.BadInput, "usage", "%q is not a status; these are: %s", statuses[i], someOf(known)).WithFix("notch list --status pending")
		}
		if err := l.replayAll(); err != nil {
			return nil, err
		}
		tasks := slices.DeleteFunc(l.describeAll(l.plan.Tasks), func(t Task) bool {
			return len(statuses) > 0 && !slices.Contains(statuses, t.Status)
		})
		return &ListResult{Reply: Reply{Next: []string{"notch next"}}, Tasks: tasks, Diagnostics: l.diagnostics(l.findings())}, nil
	})
}

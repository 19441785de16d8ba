package store

import (
	"cmp"
	"slices"

	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/repo"
)

// chooseWorkflow takes notch.toml's word, then the plan's own, or else goes by its layout. A plan
// keeps the workflow that it was approved under, so no edit of its files lightens it.
func (s *Snapshot) chooseWorkflow() (*flow.Workflow, error) {
	if name := s.Settings.Workflow; name != "" {
		return s.Repo.Workflow(name)
	}
	if _, builtin := flow.Builtin(s.PlanState.Workflow); builtin {
		return s.Repo.Workflow(s.PlanState.Workflow)
	}
	if name := s.declaredWorkflow(); name != "" {
		return s.Repo.Workflow(name)
	}
	return s.Repo.Workflow(flow.Default(func(w *flow.Workflow) bool {
		return repo.MatchesAny(w.DefaultFor, s.File) && !slices.ContainsFunc(w.Documents, s.Lacks) || s.castAs(w.DefaultRoles)
	}))
}

// castAs reports whether every task has one of the roles.
func (s *Snapshot) castAs(roles []string) bool {
	return len(roles) > 0 && len(s.Plan.Tasks) > 0 &&
		!slices.ContainsFunc(s.Plan.Tasks, func(t *plan.Task) bool { return !t.IsParent() && !flow.Among(roles, t.Role()) })
}

// Track returns the way through the workflow that the task would take if it started now.
func (s *Snapshot) Track(task *plan.Task) flow.Track {
	candidate := flow.Candidate{ID: string(task.ID), Role: task.Role()}
	if task.PhaseReview() {
		candidate.Traits = append(candidate.Traits, flow.PhaseReview)
	}
	if task.TDDSkip() {
		candidate.Traits = append(candidate.Traits, flow.TDDSkip)
	}
	return s.Workflow.TrackFor(candidate)
}

// PhaseName returns the task's phase as a part of a file's or a branch's name.
func PhaseName(task *plan.Task) string { return git.RefName(cmp.Or(task.Phase, "1")) }

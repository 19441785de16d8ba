package store

import (
	"cmp"
	"slices"
	"strings"

	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/internal/prose"
	"github.com/notch/notch/internal/sets"
	"github.com/notch/notch/state/internal/flow/workflow"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/repo"
	"github.com/notch/notch/state/internal/scaffold"
)

// chooseWorkflow picks, in this order: notch.toml's workflow, the one that the plan was approved under, the one in its
// front matter, or the default for its layout. So editing an approved plan cannot switch it to a lighter workflow.
func (s *Snapshot) chooseWorkflow() (*workflow.Workflow, error) {
	if name := s.Settings.Workflow; name != "" {
		return s.Repo.Workflow(name)
	}
	if _, builtin := workflow.Builtin(s.PlanState.Workflow); builtin {
		return s.Repo.Workflow(s.PlanState.Workflow)
	}
	if name := s.declaredWorkflow(); name != "" {
		return s.Repo.Workflow(name)
	}
	return s.Repo.Workflow(workflow.Default(func(w *workflow.Workflow) bool {
		fitsLayout := repo.MatchesAny(w.DefaultFor, s.File) && !slices.ContainsFunc(w.Documents, s.Lacks)
		return fitsLayout || s.hasOnlyRoles(w.DefaultRoles)
	}))
}

// hasOnlyRoles reports whether every task has one of the roles.
func (s *Snapshot) hasOnlyRoles(roles []string) bool {
	hasAnother := func(t *plan.Task) bool { return !t.IsParent() && !sets.ContainsFold(roles, t.Role()) }
	return len(roles) > 0 && len(s.Plan.Tasks) > 0 && !slices.ContainsFunc(s.Plan.Tasks, hasAnother)
}

// declaredWorkflow returns the workflow that the plan's front matter names, or "".
// Other tools use that key too, so a name that notch lacks gets a note and is no error.
func (s *Snapshot) declaredWorkflow() string {
	name := scaffold.Value(s.Plan.FrontMatter, scaffold.WorkflowKey)
	if _, builtin := workflow.Builtin(strings.ToLower(name)); builtin {
		return strings.ToLower(name)
	}
	if name == "" || repo.IsWorkflowFile(name) {
		return name
	}
	s.Note("%s names the workflow %.40q, which is ignored: notch has %s.",
		s.File, name, prose.SomeOf(workflow.Builtins()))
	return ""
}

// UsesWorktrees reports whether a task started now would get a worktree.
func (s *Snapshot) UsesWorktrees() bool {
	if s.Settings.Worktrees != nil {
		return *s.Settings.Worktrees
	}
	return s.Workflow.Worktrees
}

// Marks reports whether home's plan shows [-] for a task in flight.
func (s *Snapshot) Marks() bool {
	if s.Settings.Marks != nil {
		return *s.Settings.Marks
	}
	return s.Workflow.Marks
}

// markInFlight returns the mark that home's plan has for a task in flight.
func (s *Snapshot) markInFlight() plan.Mark {
	if s.Marks() {
		return plan.InProgress
	}
	return plan.Pending
}

// LandsByMerge reports whether a task's commit comes under a merge.
func (s *Snapshot) LandsByMerge() bool {
	return cmp.Or(s.Settings.Land, s.Workflow.Land) == workflow.Merge
}

// Track returns the way through the workflow that the task would take if it started now.
func (s *Snapshot) Track(task *plan.Task) workflow.Track {
	candidate := workflow.Candidate{ID: string(task.ID), Role: task.Role()}
	if task.PhaseReview() {
		candidate.Traits = append(candidate.Traits, workflow.PhaseReview)
	}
	if task.TDDSkip() {
		candidate.Traits = append(candidate.Traits, workflow.TDDSkip)
	}
	return s.Workflow.TrackFor(candidate)
}

// PhaseName returns the task's phase as a part of a file's or a branch's name.
func PhaseName(task *plan.Task) string { return git.RefName(cmp.Or(task.Phase, "1")) }

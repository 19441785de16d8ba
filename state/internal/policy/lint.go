package policy

import (
	"slices"

	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/reply"
	"github.com/notch/notch/state/internal/repo"
	"github.com/notch/notch/state/internal/rubric"
	"github.com/notch/notch/state/internal/store"
)

// PlanErrors returns the faults that stop `start`; findings, the warnings too.
func PlanErrors(s *store.Snapshot) []plan.Diagnostic {
	if s.Unplanned() {
		return conflicts(s)
	}
	return append(s.Plan.Errors(), s.Plan.Lint(append(repo.Codes(s.Workflow.Refuse), s.Plan.ErrorCodes(repo.Codes(s.Workflow.Lint))...))...)
}

func Diagnostics(s *store.Snapshot) []plan.Diagnostic {
	all := conflicts(s)
	if !s.Unplanned() {
		all = slices.Concat(s.Plan.Diagnostics, s.Plan.Lint(repo.Codes(slices.Concat(s.Workflow.Refuse, s.Workflow.Lint))))
	}
	if _, _, err := rubric.FromFrontMatter(s.Plan.FrontMatter); err != nil {
		e := reply.Explain(err)
		all = append(all, plan.Diagnostic{Line: 1, Severity: plan.SeverityWarning, Code: plan.Code(e.Code), Message: e.Message + ": " + e.Fix})
	}
	slices.SortStableFunc(all, func(a, b plan.Diagnostic) int { return a.Line - b.Line })
	return all
}

// conflicts returns the only errors that a plan without tasks can have.
func conflicts(s *store.Snapshot) []plan.Diagnostic {
	return slices.DeleteFunc(s.Plan.Errors(), func(d plan.Diagnostic) bool { return d.Code != plan.CodeConflictMarkers })
}

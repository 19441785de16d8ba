package policy

import (
	"slices"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/flow/workflow"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/plan/lint"
	"github.com/notch/notch/state/internal/reply"
	"github.com/notch/notch/state/internal/repo"
	"github.com/notch/notch/state/internal/rubric"
	"github.com/notch/notch/state/internal/store"
)

// PlanErrors returns the faults that stop `start`.
func PlanErrors(s *store.Snapshot) []plan.Diagnostic {
	if s.Unplanned() {
		return conflicts(s)
	}
	return ErrorsOf(s.Workflow, s.Plan)
}

// ErrorsOf returns what the workflow takes for errors in a plan that has its tasks.
func ErrorsOf(w *workflow.Workflow, p *plan.Plan) []plan.Diagnostic {
	refused := append(repo.Codes(w.Refuse), lint.ErrorCodes(p, repo.Codes(w.Lint))...)
	return append(p.Errors(), lint.Check(p, refused)...)
}

// Diagnostics returns the plan's errors and warnings, in the order of their lines.
func Diagnostics(s *store.Snapshot) []plan.Diagnostic {
	all := conflicts(s)
	if !s.Unplanned() {
		rules := repo.Codes(slices.Concat(s.Workflow.Refuse, s.Workflow.Lint))
		all = slices.Concat(s.Plan.Diagnostics, lint.Check(s.Plan, rules))
	}
	if _, _, err := rubric.FromFrontMatter(s.Plan.FrontMatter); err != nil {
		e := reply.Explain(err)
		all = append(all, plan.Diagnostic{
			Line: 1, Severity: plan.SeverityWarning, Code: plan.Code(e.Code), Message: e.Message + ": " + e.Fix,
		})
	}
	slices.SortStableFunc(all, func(a, b plan.Diagnostic) int { return a.Line - b.Line })
	return all
}

// conflicts returns the only errors that a plan without tasks can have.
func conflicts(s *store.Snapshot) []plan.Diagnostic {
	other := func(d plan.Diagnostic) bool { return d.Code != plan.CodeConflictMarkers }
	return slices.DeleteFunc(s.Plan.Errors(), other)
}

// RequireSound refuses a plan whose order cannot be trusted.
func RequireSound(s *store.Snapshot) error {
	errs := PlanErrors(s)
	if len(errs) == 0 {
		return nil
	}
	refusal := fault.Refused(errcode.PlanError,
		"no task starts while the plan has an error, as it has at %s:%d", s.File, errs[0].Line).WithFix("notch lint")
	return reply.Detailed(refusal, reply.ErrorDetails{Diagnostics: s.Diagnostics(errs)})
}

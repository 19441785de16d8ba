package prompt

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/brief"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/policy"
	"github.com/notch/notch/state/internal/runner"
	"github.com/notch/notch/state/internal/store"
	"github.com/notch/notch/state/internal/tier"
)

// plannerBrief asks for the plan's tasks to be written, or for a first attempt at them to be fixed.
func plannerBrief(s *store.Snapshot, request BriefRequest) (*BriefResult, error) {
	begun := slices.ContainsFunc(s.Plan.Tasks, func(t *plan.Task) bool { return t.Mark != plan.Pending })
	switch {
	case !s.Workflow.Planner:
		return nil, fault.Refused(errcode.NoPlanner, "workflow %s has no planner's brief", s.Workflow.Name).
			WithFix("notch next")
	case begun && !s.Unplanned():
		return nil, fault.Refused(errcode.Planned, "%s has its tasks, and work on them has begun", s.File).
			WithFix("notch next")
	}
	b := newBrief(s, request)
	b.Role = "planner"
	b.Text, b.Overview = s.Plan.Body(), nil
	if len(b.Text) > mostQuoted {
		b.Text, b.Lines = "", lineRange(1, len(s.Plan.Document().Lines))
	}
	b.Command = s.Runnable("notch lint")
	for _, d := range policy.PlanErrors(s) {
		b.Problems = append(b.Problems, fmt.Sprintf("line %d: %s", d.Line, d.Message))
	}
	return renderPlanBrief(s, b, "plan-tasks")
}

// gateBrief asks for the final review of all that the plan has changed.
func gateBrief(ctx context.Context, s *store.Snapshot, request BriefRequest) (*BriefResult, error) {
	if err := requireFinalReviewDue(s); err != nil {
		return nil, err
	}
	review := s.Workflow.GateReview
	b := newBrief(s, request)
	b.Role = cmp.Or(review.Role, "reviewer")
	b.Rubric, b.Shape = review.Rubric, review.Rubric.Shape()
	tasks := slices.DeleteFunc(slices.Clone(s.Plan.Tasks), (*plan.Task).IsParent)
	authors, err := policy.Authors(s, tasks)
	if err != nil {
		return nil, err
	}
	b.Command = s.Runnable(policy.FinalReviewCommand(authors))
	base, changed, err := policy.PlanChange(ctx, s)
	if err != nil {
		return nil, err
	}
	b.Changed = changed
	if base != "" {
		b.Diff = diffCommand(base, s.PlanState.Gated.Code.Head) + withoutState(s, changed)
	}
	b.Earlier, err = accounts(s, tasks)
	if err != nil {
		return nil, err
	}
	quoted := 0
	for i, task := range tasks {
		b.Earlier[i].Spec = s.Plan.Text(task)
		quoted += len(b.Earlier[i].Spec)
		if quoted > mostQuoted {
			b.Earlier[i].Spec, b.Earlier[i].Lines = "", citeTask(s, task)
		}
	}
	for _, result := range s.PlanState.Gated.Checks {
		b.Outputs = append(b.Outputs, outputOf(s, runner.GateID, result))
	}
	if len(s.PlanState.Reviews) > 0 {
		b.Findings = policy.LastFinalRound(s).Open()
		b.Answered = true
	}
	return renderPlanBrief(s, b, "final-review")
}

func requireFinalReviewDue(s *store.Snapshot) error {
	if s.Workflow.GateReview == nil {
		return fault.Refused(errcode.NoGate, "workflow %s has no final review", s.Workflow.Name).WithFix("notch next")
	}
	if err := policy.RequireAllTicked(s); err != nil {
		return err
	}
	if s.PlanState.Stuck() {
		return policy.FinalReviewStuck(s)
	}
	if !s.PlanState.Checked() {
		return fault.Refused(errcode.GateOwed,
			"the final review comes after the gate's checks, and they have not passed").WithFix("notch gate")
	}
	return nil
}

// renderPlanBrief renders a brief for planning or the final review. Both use the top model tier.
func renderPlanBrief(s *store.Snapshot, b brief.Brief, job string) (*BriefResult, error) {
	b.Shelves = shelve(b.Documents, nil)
	result, err := render(s, b, brief.PlanFrame, job)
	if err == nil && s.Workflow.Tiers {
		result.Model = s.Settings.Models.Name(tier.Top)
	}
	return result, err
}

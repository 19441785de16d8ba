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
	"github.com/notch/notch/state/internal/store"
	"github.com/notch/notch/state/internal/tier"
	"github.com/notch/notch/state/internal/worktree"
)

func planBrief(s *store.Snapshot, request BriefRequest, role string) brief.Brief {
	return brief.Brief{
		Plan: s.Name, PlanFile: s.Repo.Path(s.File), Request: s.Request(), Documents: readingList(s),
		Role: role, Dir: s.Repo.Home.Root, ResultFile: request.ResultFile, Setback: request.LastRefusal,
	}
}

// renderPlanBrief gives planning and the final review the top tier.
func renderPlanBrief(s *store.Snapshot, b brief.Brief, job string) (*BriefResult, error) {
	result, err := render(s, b, brief.PlanFrame, job)
	if err == nil && s.Workflow.Tiers {
		result.Model = s.Settings.Models.Name(tier.Top)
	}
	return result, err
}

// plannerBrief asks for the plan's tasks to be written, or for a first attempt at them to be mended.
func plannerBrief(s *store.Snapshot, request BriefRequest) (*BriefResult, error) {
	begun := slices.ContainsFunc(s.Plan.Tasks, func(t *plan.Task) bool { return t.Mark != plan.Pending })
	switch {
	case !s.Workflow.Planner:
		return nil, fault.Refused(errcode.NoPlanner, "workflow %s has no planner's brief", s.Workflow.Name).WithFix("notch next")
	case begun && !s.Unplanned():
		return nil, fault.Refused(errcode.Planned, "%s has its tasks, and work on them has begun", s.File).WithFix("notch next")
	}
	b := planBrief(s, request, "planner")
	b.Text, b.Command = s.Plan.Body(), s.Runnable("notch lint")
	for _, d := range policy.PlanErrors(s) {
		b.Problems = append(b.Problems, fmt.Sprintf("line %d: %s", d.Line, d.Message))
	}
	return renderPlanBrief(s, b, "plan-tasks")
}

func gateBrief(ctx context.Context, s *store.Snapshot, request BriefRequest) (*BriefResult, error) {
	review := s.Workflow.GateReview
	if review == nil {
		return nil, fault.Refused(errcode.NoGate, "workflow %s has no final review", s.Workflow.Name).WithFix("notch next")
	}
	switch err := policy.RequireAllTicked(s); {
	case err != nil:
		return nil, err
	case s.PlanState.Stuck():
		return nil, policy.FinalReviewStuck(s)
	case !s.PlanState.Checked():
		return nil, fault.Refused(errcode.GateOwed, "the final review comes after the gate's checks, and they have not passed").WithFix("notch gate")
	}
	b := planBrief(s, request, cmp.Or(review.Role, "reviewer"))
	tasks := slices.DeleteFunc(slices.Clone(s.Plan.Tasks), (*plan.Task).IsParent)
	authors, err := policy.Authors(s, tasks)
	if err != nil {
		return nil, err
	}
	base, changed, err := policy.PlanChange(ctx, s)
	if err != nil {
		return nil, err
	}
	earlier, err := accounts(s, tasks)
	if err != nil {
		return nil, err
	}
	for i, task := range tasks {
		earlier[i].Spec = s.Plan.Text(task)
	}
	b.Earlier, b.Changed, b.Rubric, b.Shape, b.Command = earlier, changed, review.Rubric, review.Rubric.Shape(), s.Runnable(policy.FinalReviewCommand(authors))
	if base != "" {
		b.Diff = diffCommand(s, b.Dir, base, s.PlanState.Gated.Code.Head, true)
	}
	for _, result := range s.PlanState.Gated.Checks {
		b.Outputs = append(b.Outputs, briefOutput(s, worktree.GateID, result))
	}
	if len(s.PlanState.Reviews) > 0 {
		b.Findings = policy.LastFinalRound(s).Open()
	}
	return renderPlanBrief(s, b, "final-review")
}

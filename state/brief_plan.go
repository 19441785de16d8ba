package state

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/state/internal/brief"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/tier"
)

func (l *ledger) planBrief(request BriefRequest, role string) brief.Brief {
	return brief.Brief{
		Plan: l.Name, PlanFile: l.repo.path(l.File), Request: l.request(), Documents: l.readingList(),
		Role: role, Dir: l.repo.home.Root, ResultFile: request.ResultFile, Setback: request.Setback,
	}
}

// renderPlanBrief gives planning and the final review the top tier.
func (l *ledger) renderPlanBrief(b brief.Brief, job string) (*BriefResult, error) {
	result, err := l.render(b, brief.PlanFrame, job)
	if err == nil && l.workflow.Tiers {
		result.Model = l.settings.Models.Name(tier.Top)
	}
	return result, err
}

// plannerBrief asks for the plan's tasks to be written, or for a first attempt at them to be mended.
func (l *ledger) plannerBrief(request BriefRequest) (*BriefResult, error) {
	begun := slices.ContainsFunc(l.plan.Tasks, func(t *plan.Task) bool { return t.Mark != plan.Pending })
	switch {
	case !l.workflow.Planner:
		return nil, fault.New(fault.Refused, "no_planner", "workflow %s has no planner's brief", l.workflow.Name).WithFix("notch next")
	case begun && !l.unplanned():
		return nil, fault.New(fault.Refused, "planned", "%s has its tasks, and work on them has begun", l.File).WithFix("notch next")
	}
	b := l.planBrief(request, "planner")
	b.Text, b.Command = l.plan.Body(), l.address("notch lint")
	for _, d := range l.planErrors() {
		b.Problems = append(b.Problems, fmt.Sprintf("line %d: %s", d.Line, d.Message))
	}
	return l.renderPlanBrief(b, "plan-tasks")
}

func (l *ledger) gateBrief(request BriefRequest) (*BriefResult, error) {
	review := l.workflow.GateReview
	if review == nil {
		return nil, fault.New(fault.Refused, "no_gate", "workflow %s has no final review", l.workflow.Name).WithFix("notch next")
	}
	switch err := l.requireAllTicked(); {
	case err != nil:
		return nil, err
	case l.course.Stuck():
		return nil, l.stuck()
	case !l.course.Checked():
		return nil, fault.New(fault.Refused, "gate_owed", "the final review comes after the gate's checks, and they have not passed").WithFix("notch gate")
	}
	b := l.planBrief(request, cmp.Or(review.Role, "reviewer"))
	tasks := slices.DeleteFunc(slices.Clone(l.plan.Tasks), (*plan.Task).IsParent)
	authors, err := l.authors(tasks)
	if err != nil {
		return nil, err
	}
	base, changed, err := l.planChange()
	if err != nil {
		return nil, err
	}
	earlier, err := l.accounts(tasks)
	if err != nil {
		return nil, err
	}
	for i, task := range tasks {
		earlier[i].Spec = l.plan.Text(task)
	}
	b.Earlier, b.Changed, b.Rubric, b.Shape, b.Command = earlier, changed, review.Rubric, review.Rubric.Shape(), l.address(finalReviewCommand(authors))
	if base != "" {
		b.Diff = l.diffCommand(b.Dir, base, l.course.Gated.Code.Head, true)
	}
	for _, result := range l.course.Gated.Checks {
		b.Outputs = append(b.Outputs, l.briefOutput(gateID, result))
	}
	if len(l.course.Reviews) > 0 {
		b.Findings = l.lastFinalRound().Open()
	}
	return l.renderPlanBrief(b, "final-review")
}

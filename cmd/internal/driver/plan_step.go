package driver

import (
	"context"
	"fmt"
	"slices"

	"github.com/notch/notch/state"
	"github.com/notch/notch/state/drive"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/gate"
	"github.com/notch/notch/state/prompt"
	"github.com/notch/notch/state/setup"
	"github.com/notch/notch/state/share"
)

// doPlanStep does the planning, final gate or final review if one is due, and reports whether the plan has moved on.
func (d *driver) doPlanStep(ctx context.Context) bool {
	d.planStepElsewhere = false
	next, err := d.repo.Next()
	if err != nil {
		if ctx.Err() == nil {
			d.halt(err)
		}
		return false
	}
	if !slices.Contains([]state.PlanStep{state.StepPlanning, state.StepGate, state.StepFinalReview}, next.Owed) {
		return false
	}
	defer d.syncIfShared(ctx, share.SyncRequest{})
	if !d.claimPlanStep(ctx, next.Owed) {
		return !d.planStepElsewhere
	}
	switch next.Owed {
	case state.StepPlanning:
		err = d.plan(ctx)
	case state.StepGate:
		d.emit(Event{Kind: Started, Stage: "gate", Text: "the final gate"})
		err = d.recordGate(gate.Run(ctx, d.repo.Core, gate.GateRequest{}))
	default:
		err = d.reviewFinally(ctx)
	}
	if hasCode(err, errcode.AgentFailed) {
		err = needsPerson(fmt.Sprintf("the agent failed %d times", maxAgentFailures), err)
	}
	if err != nil && ctx.Err() == nil {
		d.halt(err)
	}
	return err == nil
}

// plan has the planner write the tasks, and mend them while lint finds an error.
func (d *driver) plan(ctx context.Context) error {
	job := job{
		stage: drive.PlanningStage, role: "planner", actor: "planner", dir: d.session.Options.Dir, edits: true,
		brief: prompt.BriefRequest{Planner: true}, conversation: &conversation{}, effort: &effort{},
	}
	defer job.conversation.end()
	var err error
	for range maxTries {
		err = d.callAndRetry(ctx, job, refusalOf(err), func(_ state.Input, crash error) error {
			if crash != nil {
				return crash
			}
			if _, err := setup.Lint(ctx, d.repo.Core, setup.LintRequest{}); err != nil {
				return err
			}
			next, err := d.repo.Next()
			if err == nil && next.Owed == state.StepPlanning {
				err = &state.Error{
					Exit: state.ExitRefused, Code: errcode.Unplanned,
					Message: "the plan still has no tasks", Fix: next.Next[0],
				}
			}
			return err
		})
		if !hasCode(err, errcode.PlanError, errcode.Unplanned) {
			return err
		}
	}
	return needsPerson(fmt.Sprintf("the planner was tried %d times", maxTries), err)
}

func (d *driver) reviewFinally(ctx context.Context) error {
	request := prompt.BriefRequest{Gate: true}
	brief, err := prompt.Brief(ctx, d.repo.Core, request)
	if err != nil {
		return err
	}
	repo, err := d.as(brief.Role)
	if err != nil {
		return err
	}
	job := job{
		stage: "gate", role: brief.Role, actor: brief.Role, dir: d.session.Options.Dir, brief: request,
		shape: brief.Shape, effort: &effort{},
	}
	err = d.callAndRetry(ctx, job, nil, func(result state.Input, crash error) error {
		switch next, err := d.repo.Next(); {
		case err != nil || next.Owed != state.StepFinalReview:
			return err
		case crash != nil:
			return crash
		case result.JSON == nil:
			return errNoResult()
		}
		return d.recordGate(gate.Run(ctx, repo.Core, gate.GateRequest{Review: result}))
	})
	if hasCode(err, errcode.DirtyTree) {
		return needsPerson("the "+brief.Role+" changed files that it may not, so its verdict is not recorded", err)
	}
	return err
}

func (d *driver) recordGate(result *gate.GateResult, err error) error {
	if err == nil {
		d.outcome.Gate, d.outcome.Summary = result.Verdict, result.Summary
		d.emit(Event{Kind: Judged, Stage: "gate", Text: string(result.Verdict)})
	}
	return err
}

func needsPerson(why string, last error) error {
	refusal := *refusalOf(last)
	refusal.Exit, refusal.Code = state.ExitNeedsHuman, errcode.NeedsHuman
	refusal.Message = why + ": " + refusal.Message
	return &refusal
}

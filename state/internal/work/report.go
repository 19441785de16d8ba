package work

import (
	"cmp"
	"context"

	"github.com/notch/notch/internal/prose"
	"github.com/notch/notch/state/internal/describe"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/reply"
	"github.com/notch/notch/state/internal/store"
	"github.com/notch/notch/state/internal/submission"
	"github.com/notch/notch/state/internal/transition"
	"github.com/notch/notch/state/internal/verdict"
	"github.com/notch/notch/state/internal/workspace"
)

// ReportRequest hands in the report of a task's stage.
type ReportRequest struct {
	Task  reply.TaskID
	Stage reply.Stage
	// Step names the step inside the task that the report is about. Empty means the current one.
	Step  string
	Input submission.Input
	// Set holds fields as NAME=VALUE.
	Set []string
}

// Report records a stage's report and runs its checks. Where they fail, the workflow sends the task back or
// undoes the stage's edits, and the report succeeds; or the task stays, and the report is refused.
// A result that says "failed" blocks the task.
func Report(ctx context.Context, w *workspace.Workspace, request ReportRequest) (*reply.Transition, error) {
	if result, failed := submission.FailedResult(w.State.ID, request.Input.JSON, request.Set); failed && w.State.Workflow.TakesResults() {
		reason := "failed" + prose.Because(cmp.Or(result.Error, result.Findings))
		return transition.StepAside(ctx, w.Snapshot, "fail", transition.ReasonRequest{Task: reply.TaskID(w.Task.ID), Stage: request.Stage, Reason: reason},
			func(tx *store.Transaction, task *plan.Task, state flow.Task) error {
				return verdict.Block(ctx, tx, task, state, reason)
			})
	}
	if request.Stage == "" && w.State.PartDone(request.Step) {
		w.Snapshot.Note("Step %s is done already.", request.Step)
		return describe.Transition(w.Snapshot, w.Task.ID), nil
	}
	return report(ctx, w, request, submission.ReviewFlags{Set: request.Set})
}

func report(ctx context.Context, w *workspace.Workspace, request ReportRequest, flags submission.ReviewFlags) (*reply.Transition, error) {
	state, events, err := reportingState(ctx, w, request)
	if err != nil {
		return nil, err
	}
	stage := state.At()
	e, err := submission.Report(state, request.Input.JSON, flags)
	if err == nil {
		err = state.ValidReport(e)
	}
	if err == nil && e.Review != nil {
		e.Review.Summary = cmp.Or(e.Review.Summary, e.Summary)
		err = state.Rubric().Valid(*e.Review)
	}
	if err != nil {
		return nil, w.RefuseInput(err, request.Input, state.Shape(), state.Command(""))
	}
	var g checkResults
	if !stage.Sealed() {
		if err := w.RequireNoStrays(ctx); err != nil {
			return nil, err
		}
		if g, err = runScreenedChecks(ctx, w, state, stage); err != nil {
			return nil, err
		}
	}
	if e, err = gateEvent(ctx, w, state, e, g); err != nil {
		return nil, err
	}
	if e.Review != nil && !reply.AnyFailed(g.checks) {
		return recordReview(ctx, w, append(events, e), nil, false)
	}
	if e.Kind, e.Review = flow.Reported, nil; state.Reverts(e) {
		err = revert(ctx, w, whyNot(g))
	}
	if err == nil {
		err = w.Record(ctx, append(events, e)...)
	}
	if err != nil {
		return nil, err
	}
	return reported(w, stage, g)
}

// reportingState returns the task as its working files make it, and the events that say so, if it then waits for this report.
func reportingState(ctx context.Context, w *workspace.Workspace, request ReportRequest) (flow.Task, []flow.Event, error) {
	if err := w.RequireNoRisk(ctx); err != nil {
		return flow.Task{}, nil, err
	}
	state, events, err := w.CatchUp(ctx)
	if err != nil {
		return state, nil, err
	}
	return state, events, requireReportable(ctx, w, state, request)
}

func requireReportable(ctx context.Context, w *workspace.Workspace, state flow.Task, request ReportRequest) error {
	if stage := flow.StageName(request.Stage); stage != state.Stage {
		if err := w.State.RequireStage(stage); err != nil {
			return err
		}
	}
	if state.Stage != w.State.Stage && state.At().Command != flow.HandInReport {
		if err := w.State.Require(flow.HandInReport); err != nil {
			return err
		}
		return w.Stale(ctx)
	}
	if err := state.Require(flow.HandInReport); err != nil {
		return err
	}
	if err := state.RequirePart(request.Step); err != nil || state.At().Rubric == nil {
		return err
	}
	actor, _ := w.Snapshot.Repo.Actor(ctx)
	return state.Seat("", actor)
}

// reported says what followed from a report that was recorded at the stage.
func reported(w *workspace.Workspace, stage *flow.Stage, g checkResults) (*reply.Transition, error) {
	switch stays := stage.Fail.To == "" && stage.Fail.Revert == nil; {
	case reply.AnyFailed(g.checks) && stays:
		return nil, describe.CheckFailed(w.Snapshot, w.State, g.checks, w.Tree)
	case len(w.State.Unconverged) > 0:
		w.Snapshot.Note("Not met yet: %s. If you change the code, verify before you report again.", prose.SomeOf(w.State.Unconverged))
	case w.State.Stage == stage.Fail.To:
		w.Snapshot.Note("%s, so the task is back at stage %s.", whyNot(g), w.State.Stage)
	}
	result := describe.Transition(w.Snapshot, w.Task.ID)
	if result.Checks = g.checks; len(stage.Fields) > 0 && len(w.State.Reports) > 0 {
		result.Report = w.State.Reports[len(w.State.Reports)-1].Answers.Texts()
	}
	return result, w.RequireNoPerson(reply.ErrorDetails{Checks: g.checks})
}

func whyNot(g checkResults) string {
	if reply.AnyFailed(g.checks) {
		return "A check failed"
	}
	return "No change of the task's was left"
}

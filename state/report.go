package state

import (
	"cmp"
	"context"

	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/handin"
	"github.com/notch/notch/state/internal/plan"
)

// ReportRequest hands in the report of a task's stage.
type ReportRequest struct {
	Task  TaskID
	Stage Stage
	// Step names the step inside the task that the report is about. Empty means the current one.
	Step  string
	Input Input
	// Set holds fields as NAME=VALUE.
	Set []string
}

// Report records a stage's report and runs its checks. Where they fail, the workflow sends the task back or
// undoes the stage's edits, and the report succeeds; or the task stays, and the report is refused.
// A result that says "failed" blocks the task.
func (r *Repo) Report(ctx context.Context, request ReportRequest) (*Transition, error) {
	return r.inWorkspace(ctx, request.Task, request.Input, func(w *workspace) (*Transition, error) {
		if result, failed := handin.Failure(w.progress.ID, request.Input.JSON, request.Set); failed && w.progress.Workflow.TakesResults() {
			reason := "failed" + because(cmp.Or(result.Error, result.Findings))
			return w.stepAside(ctx, "fail", ReasonRequest{Task: TaskID(w.task.ID), Stage: request.Stage, Reason: reason},
				func(tx *transaction, task *plan.Task, state flow.Task) error { return tx.block(task, state, reason) })
		}
		if request.Stage == "" && w.progress.PartDone(request.Step) {
			w.note("Step %s is done already.", request.Step)
			return w.transition(w.task.ID), nil
		}
		return w.report(ctx, request, handin.ReviewFlags{Set: request.Set})
	})
}

func (w *workspace) report(ctx context.Context, request ReportRequest, flags handin.ReviewFlags) (*Transition, error) {
	state, events, err := w.reportingState(request)
	if err != nil {
		return nil, err
	}
	stage := state.At()
	e, err := handin.Report(state, request.Input.JSON, flags)
	if err == nil {
		err = state.ValidReport(e)
	}
	if err == nil && e.Review != nil {
		e.Review.Summary = cmp.Or(e.Review.Summary, e.Summary)
		err = state.Rubric().Valid(*e.Review)
	}
	if err != nil {
		return nil, w.misshapen(err, request.Input, state.Shape(), state.Command(""))
	}
	var g gateRun
	if !stage.Sealed() {
		if err := w.requireNoLitter(); err != nil {
			return nil, err
		}
		if g, err = w.runScreenedGate(ctx, state, stage); err != nil {
			return nil, err
		}
	}
	if e, err = w.gateEvent(state, e, g); err != nil {
		return nil, err
	}
	if e.Review != nil && !failed(g.checks) {
		return w.recordReview(ctx, append(events, e), nil, false)
	}
	if e.Kind, e.Review = flow.Reported, nil; state.Reverts(e) {
		err = w.revert(whyNot(g))
	}
	if err == nil {
		err = w.record(ctx, append(events, e)...)
	}
	if err != nil {
		return nil, err
	}
	return w.reported(stage, g)
}

// reportingState returns the task as its working files make it, and the events that say so, if it then waits for this report.
func (w *workspace) reportingState(request ReportRequest) (flow.Task, []flow.Event, error) {
	if err := w.requireNoRisk(); err != nil {
		return flow.Task{}, nil, err
	}
	state, events, err := w.catchUp()
	if err != nil {
		return state, nil, err
	}
	return state, events, w.requireReportable(state, request)
}

func (w *workspace) requireReportable(state flow.Task, request ReportRequest) error {
	if stage := flow.StageName(request.Stage); stage != state.Stage {
		if err := w.progress.RequireStage(stage); err != nil {
			return err
		}
	}
	if state.Stage != w.progress.Stage && state.At().Command != flow.HandInReport {
		if err := w.progress.Require(flow.HandInReport); err != nil {
			return err
		}
		return w.stale()
	}
	if err := state.Require(flow.HandInReport); err != nil {
		return err
	}
	if err := state.RequirePart(request.Step); err != nil || state.At().Rubric == nil {
		return err
	}
	actor, _ := w.repo.actor()
	return state.Seat("", actor)
}

// reported says what followed from a report that was recorded at the stage.
func (w *workspace) reported(stage *flow.Stage, g gateRun) (*Transition, error) {
	switch stays := stage.Fail.To == "" && stage.Fail.Revert == nil; {
	case failed(g.checks) && stays:
		return nil, w.checkFailed(w.progress, g.checks, w.tree)
	case len(w.progress.Unconverged) > 0:
		w.note("Not met yet: %s. If you change the code, verify before you report again.", someOf(w.progress.Unconverged))
	case w.progress.Stage == stage.Fail.To:
		w.note("%s, so the task is back at stage %s.", whyNot(g), w.progress.Stage)
	}
	result := w.transition(w.task.ID)
	if result.Checks = g.checks; len(stage.Fields) > 0 && len(w.progress.Reports) > 0 {
		result.Report = w.progress.Reports[len(w.progress.Reports)-1].Answers.Texts()
	}
	return result, w.requireNoPerson(ErrorDetails{Checks: g.checks})
}

func whyNot(g gateRun) string {
	if failed(g.checks) {
		return "A check failed"
	}
	return "No change of the task's was left"
}

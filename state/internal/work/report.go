package work

import (
	"cmp"
	"context"
	"fmt"

	"github.com/notch/notch/internal/prose"
	"github.com/notch/notch/state/internal/describe"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/flow/workflow"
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
	// Message is that of the task's commit, where the report ends the task.
	Message string
}

// Digest identifies what the request hands in.
func (r ReportRequest) Digest() string { return r.Input.Digest(r.Set) }

// Report records a stage's report and runs its checks. Where they fail, the workflow sends the task back or
// undoes the stage's edits, and the report succeeds; or the task stays, and the report is refused.
// A result that says "failed" blocks the task.
func Report(ctx context.Context, w *workspace.Workspace, request ReportRequest) (*reply.Transition, error) {
	result, failed := submission.FailedResult(w.State.ID, request.Input.JSON, request.Set)
	if failed && w.State.Workflow.TakesResults() {
		return blockFailed(ctx, w, request.Stage, "failed"+prose.Because(cmp.Or(result.Error, result.Findings)))
	}
	if request.Stage == "" && w.State.PartDone(request.Step) {
		w.Snapshot.Note("Step %s is done already.", request.Step)
		return describe.Transition(w.Snapshot, w.Task.ID), nil
	}
	return report(ctx, w, request, submission.ReviewFlags{Set: request.Set}, request.Digest())
}

func blockFailed(ctx context.Context, w *workspace.Workspace, at reply.Stage, why string) (*reply.Transition, error) {
	request := transition.ReasonRequest{Task: reply.TaskID(w.Task.ID), Stage: at, Reason: why}
	block := func(tx *store.Transaction, task *plan.Task, state flow.Task) error {
		return verdict.Block(ctx, tx, task, state, why)
	}
	return transition.StepAside(ctx, w.Snapshot, "fail", request, block)
}

func report(
	ctx context.Context, w *workspace.Workspace, request ReportRequest, flags submission.ReviewFlags, digest string,
) (*reply.Transition, error) {
	if err := w.RequireNoRisk(ctx); err != nil {
		return nil, err
	}
	state, events, err := w.CatchUp(ctx)
	if err != nil {
		return nil, err
	}
	if err := requireReportable(ctx, w, state, request); err != nil {
		return nil, err
	}
	e, err := readReport(state, request.Input, flags)
	if err == nil {
		err = requireWrittenTests(ctx, w, state, e.Report)
	}
	if err != nil {
		return nil, w.RefuseInput(err, request.Input, state.Shape(), state.Command(""))
	}
	ran, err := checkReported(ctx, w, state)
	if err != nil {
		return nil, err
	}
	e.Input = digest
	addEvidence(ctx, w, state, &e, ran)
	events = append(events, ran.waivers...)
	if e.Review != nil && !ran.failed() {
		return recordReview(ctx, w, append(events, e), nil, false)
	}
	e.Kind = flow.Reported
	e.Review = nil
	if ran.refusal(w, state) == nil {
		e.OutOfRole = editsOutOfRole(ctx, w, state)
	}
	reverts := state.Reverts(e)
	if reverts {
		if err := revert(ctx, w, whyNot(state.At(), e, ran)); err != nil {
			return nil, err
		}
	}
	if err := w.Record(ctx, append(events, e)...); err != nil {
		return nil, err
	}
	staysShort := !reverts && !ran.failed() && w.State.Stage == state.Stage
	if refusal := ran.refusal(w, state); refusal != nil && staysShort {
		return nil, refusal
	}
	return reported(w, state, e, ran)
}

func readReport(state flow.Task, input submission.Input, flags submission.ReviewFlags) (flow.Event, error) {
	e, err := submission.Report(state, input.JSON, flags)
	if err != nil {
		return e, err
	}
	if err := state.ValidReport(e); err != nil || e.Review == nil {
		return e, err
	}
	e.Review.Summary = cmp.Or(e.Review.Summary, e.Summary)
	return e, state.Rubric().Valid(*e.Review)
}

// checkReported runs the checks of a stage at which the code may have been edited.
func checkReported(ctx context.Context, w *workspace.Workspace, state flow.Task) (checkResults, error) {
	if state.At().Sealed() {
		return checkResults{}, nil
	}
	if err := w.RequireNoStrays(ctx); err != nil {
		return checkResults{}, err
	}
	return runScreenedChecks(ctx, w, state)
}

// requireReportable refuses unless the task waits for this report, once any edit since its gate is taken into account.
func requireReportable(ctx context.Context, w *workspace.Workspace, state flow.Task, request ReportRequest) error {
	if err := requireNamedStage(w, state, request.Stage); err != nil {
		return err
	}
	if state.Stage != w.State.Stage && state.At().Command != workflow.HandInReport {
		if err := w.State.Require(workflow.HandInReport); err != nil {
			return err
		}
		return w.Stale(ctx)
	}
	if err := state.Require(workflow.HandInReport); err != nil {
		return err
	}
	if err := state.RequirePart(request.Step); err != nil {
		return err
	}
	if state.At().Rubric == nil {
		return requireIndependent(ctx, w, state)
	}
	actor, _ := w.Snapshot.Repo.Actor(ctx)
	return state.Seat("", actor)
}

// reported builds the reply, or the refusal, for a report that has just been recorded.
func reported(w *workspace.Workspace, before flow.Task, e flow.Event, ran checkResults) (*reply.Transition, error) {
	stage := before.At()
	stays := stage.Fail.To == "" && stage.Fail.Revert == nil
	switch {
	case ran.failed() && stays:
		return nil, ran.refusal(w, before)
	case len(w.State.Unconverged) > 0:
		w.Snapshot.Note("Not met yet: %s. If you change the code, verify before you report again. %s",
			prose.SomeOf(w.State.Unconverged), w.State.AttemptsLeft())
	case w.State.Stage == stage.Fail.To:
		w.Snapshot.Note("%s, so the task is back at stage %s.", whyNot(stage, e, ran), w.State.Stage)
	}
	result := describe.Transition(w.Snapshot, w.Task.ID)
	result.Checks = ran.checks
	if len(stage.Fields) > 0 && len(w.State.Reports) > 0 {
		result.Report = w.State.Reports[len(w.State.Reports)-1].Answers.Texts()
	}
	return result, w.RequireNoPerson(reply.ErrorDetails{Checks: ran.checks})
}

func whyNot(stage *workflow.Stage, e flow.Event, ran checkResults) string {
	if len(e.OutOfRole) > 0 {
		return fmt.Sprintf("Stage %s may edit only the %s, and has edited %s",
			stage.Name, stage.Edits, prose.SomeOf(e.OutOfRole))
	}
	if ran.failed() {
		return "A check failed"
	}
	if ran.comparison != nil && !ran.comparison.Lost.IsZero() {
		return "Old tests were lost"
	}
	if ran.comparison != nil && ran.comparison.Source {
		return "The task was left with no witness"
	}
	return "No change of the task's was left"
}

package work

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state/internal/describe"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/flow/evidence"
	"github.com/notch/notch/state/internal/flow/workflow"
	"github.com/notch/notch/state/internal/reply"
	"github.com/notch/notch/state/internal/submission"
	"github.com/notch/notch/state/internal/workspace"
)

// VerifyRequest runs the checks of a task's stage.
type VerifyRequest struct {
	Task  reply.TaskID
	Stage reply.Stage
	// Step names the step inside the task. For a numbered step of the task's text, only its commands run,
	// and nothing is recorded.
	Step string
	// NoChange is the reason why an empty diff is the right outcome.
	NoChange string
	// Summary and Input are kept for the implementation log, as a LogRequest's are.
	Summary string
	Input   submission.Input
	// Include names risky-looking files and folders of the task's tree that are to be committed anyway. They are
	// recorded, and stay allowed until the task lands.
	Include []string
	// Override is the reason why the task may lose the old tests that its last refusal named.
	Override string
	// ExpectFail is the reason why a task that changes only tests lands them failing. They are then owed.
	ExpectFail string
}

// Verify runs the stage's checks in the task's tree, and a pass moves the task
// one stage on. A task that was edited after its gate goes through it again.
func Verify(ctx context.Context, w *workspace.Workspace, request VerifyRequest) (*reply.Transition, error) {
	entry, err := ReadEntry(w.Snapshot, w.Task, request.Summary, request.Input)
	if err != nil {
		again := shell.Join("notch", "verify", string(w.Task.ID), "--from", "-")
		return nil, w.RefuseInput(err, request.Input, submission.LogShape, again)
	}
	if err := include(ctx, w, request.Include); err != nil {
		return nil, err
	}
	if request.Step != "" && w.State.Track.StepsFrom == "" {
		return tryStep(ctx, w, request)
	}
	request.Override, request.ExpectFail = strings.TrimSpace(request.Override), strings.TrimSpace(request.ExpectFail)
	shown, err := verify(ctx, w, request, entry)
	if err == nil {
		err = requireLandable(w, shown)
	}
	noteLeftOut(w)
	describe.NoteUnrun(w.Snapshot, w.Task)
	if err != nil {
		return nil, err
	}
	result := describe.Transition(w.Snapshot, w.Task.ID)
	result.Checks = shown.checks
	result.Steps = shown.steps
	result.Changes = reply.DiffOf(w.Task, w.Files.Changes)
	return result, nil
}

// requireLandable refuses now what `done` would refuse later. The checks come first and stay on record,
// so that a person who is asked for a waiver knows how they ended.
func requireLandable(w *workspace.Workspace, shown verified) error {
	if err := w.RequireNoStateEdits(); err != nil {
		return err
	}
	return RequireSameRules(w, reply.ErrorDetails{Checks: shown.checks})
}

// verified holds the results that the reply to verify shows.
type verified struct {
	checks []reply.Check
	steps  []reply.GateStep
}

func verify(
	ctx context.Context, w *workspace.Workspace, request VerifyRequest, entry submission.Entry,
) (verified, error) {
	if err := w.RequireNoRisk(ctx); err != nil {
		return verified{}, err
	}
	overrode, err := overrideNamed(ctx, w, request.Override)
	if err != nil {
		return verified{}, err
	}
	if overrode {
		request.Override = ""
	}
	state, events, err := w.CatchUp(ctx)
	if err != nil {
		return verified{}, err
	}
	if err := requireNamedStage(w, state, request.Stage); err != nil {
		return verified{}, err
	}
	stage := state.At()
	if stage.EachStep || !state.PartDone(request.Step) {
		if err := state.RequirePart(request.Step); err != nil {
			return verified{}, err
		}
	}
	if stage.Command == workflow.Verify {
		return verifyStage(ctx, w, state, events, request, entry)
	}
	if !strings.Contains(state.Summary, entry.Summary) || !entry.Artifacts.Empty() {
		w.Snapshot.Note("The task is past its checks, so this adds nothing to its log. " +
			"`notch log` does, once it has landed.")
	}
	if len(events) > 0 {
		if err := w.Record(ctx, events...); err != nil {
			return verified{}, err
		}
	}
	switch {
	case stage.Command == workflow.Land, stage.Command == workflow.HandInReport && stage.Sealed():
		checks, err := Recheck(ctx, w)
		if err == nil {
			noteProof(w)
		}
		return verified{checks: checks}, err
	case len(events) > 0, len(request.Include) > 0, overrode:
		return verified{}, nil
	}
	return verified{}, state.Require(workflow.Verify)
}

// requireNamedStage accepts the stage that the journal has, and the one to which an edit has sent the task back.
func requireNamedStage(w *workspace.Workspace, caughtUp flow.Task, named reply.Stage) error {
	if workflow.StageName(named) == caughtUp.Stage {
		return nil
	}
	return w.State.RequireStage(workflow.StageName(named))
}

// verifyStage runs the gate of a stage that waits for `verify`, and records it after the events that led there.
func verifyStage(
	ctx context.Context, w *workspace.Workspace, state flow.Task, events []flow.Event, request VerifyRequest,
	entry submission.Entry,
) (verified, error) {
	reason, err := requireWork(ctx, w, state, strings.TrimSpace(request.NoChange))
	if err != nil {
		return verified{}, err
	}
	if err := detectSetup(ctx, w); err != nil {
		return verified{}, err
	}
	state.ExpectFail = cmp.Or(request.ExpectFail, state.ExpectFail)
	ran, err := runScreenedChecks(ctx, w, state)
	if err != nil {
		return verified{}, err
	}
	e := flow.Event{Kind: flow.Checked, Reason: reason, Summary: entry.Summary}
	if !entry.Artifacts.Empty() {
		e.Artifacts, _ = json.Marshal(entry.Artifacts) // it holds only text and flags
	}
	addEvidence(ctx, w, state, &e, ran)
	if evidence.OwesTests(e.Checks) {
		e.ExpectFail = request.ExpectFail
	} else if request.ExpectFail != "" && !ran.failed() {
		w.Snapshot.Note("No test of the task's fails, so --expect-fail is not recorded.")
	}
	events = slices.Concat(events, ran.waivers, overrideFound(w, state, e.Comparison, request.Override))
	if err := w.Record(ctx, append(events, e)...); err != nil {
		return verified{}, err
	}
	shown := verified{checks: ran.checks}
	if state.At().Steps {
		shown.steps = reply.GateStepsOf(w.State.Steps)
	}
	if refusal := gateRefusal(w, state, e, ran); refusal != nil {
		refusal.Details.Steps = shown.steps
		return verified{}, refusal
	}
	if state.At().Expect != workflow.ExpectFailure {
		noteProof(w)
	}
	return shown, w.RequireNoPerson(reply.ErrorDetails{Checks: ran.checks})
}

// requireWork refuses working files that are not worth checking. It returns the reason for an empty diff to record.
func requireWork(ctx context.Context, w *workspace.Workspace, state flow.Task, noChange string) (string, error) {
	if err := w.RequireResolved(ctx); err != nil {
		return "", err
	}
	if err := w.RequireNoStrays(ctx); err != nil {
		return "", err
	}
	if len(w.Files.Changes) == 0 && state.Evidence != nil {
		noChange = cmp.Or(noChange, state.Evidence.NoChange)
	}
	if err := state.RequireWork(*w.CodeIdentity(), noChange); err != nil {
		return "", withStrayEdits(ctx, w, err)
	}
	if len(w.Files.Changes) > 0 && noChange != "" {
		w.Snapshot.Note("The task has changed files, so --no-change is not recorded.")
		return "", nil
	}
	return noChange, nil
}

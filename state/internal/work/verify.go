package work

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/internal/prose"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/describe"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/local"
	"github.com/notch/notch/state/internal/reply"
	"github.com/notch/notch/state/internal/workspace"
)

// VerifyRequest runs the checks of a task's stage.
type VerifyRequest struct {
	Task  reply.TaskID
	Stage reply.Stage
	// Step names the step inside the task. For a numbered step of the task's text, only its commands run, and nothing is recorded.
	Step string
	// NoChange is the reason why an empty diff is the right outcome.
	NoChange string
	// Summary is kept for the implementation log.
	Summary string
	// Include names files and folders of the task's tree that are to be committed although they look risky.
	// They go on record, and hold until the task lands.
	Include []string
}

// Verify runs the stage's checks in the task's tree, and a pass moves the task
// one stage on. A task that was edited after its gate goes through it again.
func Verify(ctx context.Context, w *workspace.Workspace, request VerifyRequest) (*reply.Transition, error) {
	if err := include(ctx, w, request.Include); err != nil {
		return nil, err
	}
	if request.Step != "" && w.State.Track.StepsFrom == "" {
		return tryStep(ctx, w, request)
	}
	checks, steps, err := verify(ctx, w, request)
	noteObstacles(w)
	describe.NoteUnrun(w.Snapshot, w.Task)
	if err != nil {
		return nil, err
	}
	result := describe.Transition(w.Snapshot, w.Task.ID)
	result.Checks, result.Steps, result.Changes = checks, steps, reply.DiffOf(w.Task, w.Changes)
	return result, nil
}

func verify(ctx context.Context, w *workspace.Workspace, request VerifyRequest) ([]reply.Check, []reply.GateStep, error) {
	if err := w.RequireNoRisk(ctx); err != nil {
		return nil, nil, err
	}
	state, events, err := w.CatchUp(ctx)
	if stage := flow.StageName(request.Stage); err == nil && stage != state.Stage {
		err = w.State.RequireStage(stage)
	}
	if err == nil && (state.At().EachStep || !state.PartDone(request.Step)) {
		err = state.RequirePart(request.Step)
	}
	if err == nil && state.At().Command != flow.Verify && len(events) > 0 {
		err = w.Record(ctx, events...)
	}
	switch {
	case err != nil:
		return nil, nil, err
	case state.At().Command == flow.Land, state.At().Command == flow.HandInReport && state.At().Sealed():
		checks, err := Recheck(ctx, w)
		return checks, nil, err
	case state.At().Command == flow.Verify:
		return verifyStage(ctx, w, state, events, request)
	case len(events) > 0, len(request.Include) > 0:
		return nil, nil, nil
	}
	return nil, nil, state.Require(flow.Verify)
}

// verifyStage runs the gate of a stage that waits for `verify`, and records it after the events that led there.
func verifyStage(ctx context.Context, w *workspace.Workspace, state flow.Task, events []flow.Event, request VerifyRequest) ([]reply.Check, []reply.GateStep, error) {
	stage, reason := state.At(), strings.TrimSpace(request.NoChange)
	if err := w.RequireResolved(ctx); err != nil {
		return nil, nil, err
	}
	if err := w.RequireNoStrays(ctx); err != nil {
		return nil, nil, err
	}
	if len(w.Changes) == 0 && state.Evidence != nil {
		reason = cmp.Or(reason, state.Evidence.NoChange)
	}
	if err := state.RequireWork(*w.CodeIdentity(), reason); err != nil {
		return nil, nil, withStrayEdits(ctx, w, err)
	}
	if len(w.Changes) > 0 && reason != "" {
		w.Snapshot.Note("The task has changed files, so --no-change is not recorded.")
		reason = ""
	}
	g, err := runScreenedChecks(ctx, w, state, stage)
	if err != nil {
		return nil, nil, err
	}
	e, err := gateEvent(ctx, w, state, flow.Event{Kind: flow.Checked, Reason: reason, Summary: request.Summary}, g)
	if err == nil {
		err = w.Record(ctx, append(events, e)...)
	}
	if err != nil {
		return nil, nil, err
	}
	var steps []reply.GateStep
	if stage.Steps {
		steps = reply.GateStepsOf(w.State.Steps)
	}
	if refusal := gateRefusal(w, stage, e, g.checks); refusal != nil {
		refusal.Details.Steps = steps
		return nil, nil, refusal
	}
	return g.checks, steps, nil
}

// withStrayEdits adds to a refusal of an empty diff its usual cause: the work was done in the wrong checkout.
func withStrayEdits(ctx context.Context, w *workspace.Workspace, refusal error) error {
	if !w.InWorktree() {
		return refusal
	}
	files, err := w.Snapshot.Repo.Home.Status(ctx)
	var stray []string
	for _, file := range files {
		if !w.IsState(file.Path) {
			stray = append(stray, file.Path)
		}
	}
	w.Snapshot.Note("The task's files are those in %s.", w.Tree.Root)
	if len(stray) > 0 {
		w.Snapshot.Note("These are changed in %s, and are not the task's: %s.", w.Snapshot.Repo.Home.Root, prose.SomeOf(stray))
	}
	return errors.Join(refusal, err)
}

// noteObstacles tells early what will stop the landing, or be left out of it.
func noteObstacles(w *workspace.Workspace) {
	if changed := ChangedRules(w); len(changed) > 0 {
		w.Snapshot.Note("The task changes %s. That change did not choose these checks, and the task cannot land without a waiver.", prose.SomeOf(changed))
	}
	if w.InWorktree() && len(w.StateEdits) > 0 {
		w.Snapshot.Note("The task cannot land while its worktree changes state files: %s.", prose.SomeOf(git.Paths(w.StateEdits)))
	}
	place := w.Snapshot.Local.Tasks[w.Task.ID]
	if edited := local.WrittenSince(w.Tree.Root, place.Kept); len(edited) > 0 {
		w.Snapshot.Note("These were kept out of the task at its start, and have changed since; they will not be committed: %s.", prose.SomeOf(edited))
	}
	if edited := local.WrittenSince(w.Tree.Root, place.Copied()); len(edited) > 0 {
		w.Snapshot.Note("These were copied in, and have changed since; they will not be committed: %s.", prose.SomeOf(edited))
	}
}

// gateRefusal returns the refusal of a gate that was recorded as failed, or nil.
func gateRefusal(w *workspace.Workspace, stage *flow.Stage, e flow.Event, checks []reply.Check) *reply.Error {
	if stage.Expect != flow.ExpectFailure {
		if !reply.AnyFailed(checks) {
			return nil
		}
		refusal := describe.CheckFailed(w.Snapshot, w.State, checks, w.Tree)
		if w.State.Track.ReviewsPhase() && stage.Name == w.State.Track.First && refusal.Code == errcode.CheckFailed && !checks[len(checks)-1].Missing {
			refusal.Message += " If the cause lies in a task, reopen it; this review then starts over. If not, remove the cause and verify again."
			refusal.Fix = "notch reopen TASK --reason REASON"
		}
		return refusal
	}
	if red := w.State.Red; red != nil && red.Seq == w.State.Last.Seq {
		for i := range checks {
			checks[i].Expected = checks[i].Outcome != reply.OutcomePassed
		}
		return nil
	}
	refusal := fault.Refused(errcode.NotRed, "stage %s needs a changed test file and tests that fail, and %s. Only a person may excuse it: %s.",
		stage.Name, flow.NotRed(e.TestFiles, e.Checks), w.Snapshot.Runnable(w.State.WaiveCommand(flow.Gate(stage.Name))))
	if len(e.TestFiles) == 0 && len(w.Changes) > 0 {
		w.Snapshot.Note("None of these is a test file, by test_files in notch.toml: %s.", prose.SomeOf(git.Paths(w.Changes)))
	}
	return describe.AttemptFailed(w.Snapshot, w.State, refusal, checks)
}

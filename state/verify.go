package state

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/notch/notch/state/internal/flow"
)

// VerifyRequest runs the checks of a task's stage.
type VerifyRequest struct {
	Task  TaskID
	Stage Stage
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
func (r *Repo) Verify(ctx context.Context, request VerifyRequest) (*Transition, error) {
	return r.inWorkspace(ctx, request.Task, Input{}, func(w *workspace) (*Transition, error) {
		if err := w.include(ctx, request.Include); err != nil {
			return nil, err
		}
		if request.Step != "" && w.progress.Track.StepsFrom == "" {
			return w.tryStep(ctx, request)
		}
		checks, steps, err := w.verify(ctx, request)
		w.noteObstacles()
		w.noteUnrun(w.task)
		if err != nil {
			return nil, err
		}
		result := w.transition(w.task.ID)
		result.Checks, result.Steps, result.Changes = checks, steps, diffOf(w.task, w.work)
		return result, nil
	})
}

func (w *workspace) verify(ctx context.Context, request VerifyRequest) ([]Check, []GateStep, error) {
	if err := w.requireNoRisk(); err != nil {
		return nil, nil, err
	}
	state, events, err := w.catchUp()
	if stage := flow.StageName(request.Stage); err == nil && stage != state.Stage {
		err = w.progress.RequireStage(stage)
	}
	if err == nil && (state.At().EachStep || !state.PartDone(request.Step)) {
		err = state.RequirePart(request.Step)
	}
	if err == nil && state.At().Command != flow.Verify && len(events) > 0 {
		err = w.record(ctx, events...)
	}
	switch {
	case err != nil:
		return nil, nil, err
	case state.At().Command == flow.Land, state.At().Command == flow.HandInReport && state.At().Sealed():
		checks, err := w.recheck(ctx)
		return checks, nil, err
	case state.At().Command == flow.Verify:
		return w.verifyStage(ctx, state, events, request)
	case len(events) > 0, len(request.Include) > 0:
		return nil, nil, nil
	}
	return nil, nil, state.Require(flow.Verify)
}

// verifyStage runs the gate of a stage that waits for `verify`, and records it after the events that led there.
func (w *workspace) verifyStage(ctx context.Context, state flow.Task, events []flow.Event, request VerifyRequest) ([]Check, []GateStep, error) {
	stage, reason := state.At(), strings.TrimSpace(request.NoChange)
	if err := w.requireResolved(); err != nil {
		return nil, nil, err
	}
	if err := w.requireNoLitter(); err != nil {
		return nil, nil, err
	}
	if len(w.work) == 0 && state.Evidence != nil {
		reason = cmp.Or(reason, state.Evidence.NoChange)
	}
	if err := state.RequireWork(*w.code(), reason); err != nil {
		return nil, nil, w.withStrayEdits(err)
	}
	if len(w.work) > 0 && reason != "" {
		w.note("The task has changed files, so --no-change is not recorded.")
		reason = ""
	}
	g, err := w.runScreenedGate(ctx, state, stage)
	if err != nil {
		return nil, nil, err
	}
	e, err := w.gateEvent(state, flow.Event{Kind: flow.Checked, Reason: reason, Summary: request.Summary}, g)
	if err == nil {
		err = w.record(ctx, append(events, e)...)
	}
	if err != nil {
		return nil, nil, err
	}
	var steps []GateStep
	if stage.Steps {
		steps = gateStepsOf(w.progress.Steps)
	}
	if refusal := w.gateRefusal(stage, e, g.checks); refusal != nil {
		refusal.Details.Steps = steps
		return nil, nil, refusal
	}
	return g.checks, steps, nil
}

// withStrayEdits adds to a refusal of an empty diff its usual cause: the work was done in the wrong checkout.
func (w *workspace) withStrayEdits(refusal error) error {
	if !w.inWorktree() {
		return refusal
	}
	files, err := w.repo.home.Status()
	var stray []string
	for _, file := range files {
		if !w.isState(file.Path) {
			stray = append(stray, file.Path)
		}
	}
	w.note("The task's files are those in %s.", w.tree.Root)
	if len(stray) > 0 {
		w.note("These are changed in %s, and are not the task's: %s.", w.repo.home.Root, someOf(stray))
	}
	return errors.Join(refusal, err)
}

// noteObstacles tells early what will stop the landing, or be left out of it.
func (w *workspace) noteObstacles() {
	if changed := w.changedRules(); len(changed) > 0 {
		w.note("The task changes %s. That change did not choose these checks, and the task cannot land without a waiver.", someOf(changed))
	}
	if w.inWorktree() && len(w.stateEdits) > 0 {
		w.note("The task cannot land while its worktree changes state files: %s.", someOf(paths(w.stateEdits)))
	}
	place := w.sites[w.task.ID]
	if edited := writtenSince(w.tree.Root, place.Kept); len(edited) > 0 {
		w.note("These were kept out of the task at its start, and have changed since; they will not be committed: %s.", someOf(edited))
	}
	if edited := writtenSince(w.tree.Root, place.copied()); len(edited) > 0 {
		w.note("These were copied in, and have changed since; they will not be committed: %s.", someOf(edited))
	}
}

package workspace

import (
	"context"
	"slices"

	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/internal/prose"
	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/flow/workflow"
	"github.com/notch/notch/state/internal/invariant"
	"github.com/notch/notch/state/internal/reply"
)

// CatchUp returns the task's state after any rewording, rebase or edit since its gate, and the event that records this,
// if one is needed. It writes nothing.
func (w *Workspace) CatchUp(ctx context.Context) (flow.Task, []flow.Event, error) {
	e := flow.Event{Kind: flow.Stale, Code: w.CodeIdentity()}
	switch {
	case w.Reworded():
		e = flow.Event{Kind: flow.Reworded, Text: &flow.Wording{Digest: w.Task.Digest()}}
	case !w.State.At().Sealed() || w.State.Covers(flow.Hash(w.Files.Code)):
		return w.State, nil, nil
	case w.onlyRebased(ctx):
		e.Kind = flow.Rebased
	}
	state, _, err := w.State.Decide(e, "", w.State.Last.Time, w.Snapshot.Journals.Definition)
	return state, []flow.Event{e}, err
}

// Reworded reports whether the task's text in the plan has changed since it went through its gates.
func (w *Workspace) Reworded() bool { return w.State.RewordedInFlight(w.Task.Digest()) }

// RequireStage refuses a task that is not at the stage that was named, or whose stage waits for another command.
func (w *Workspace) RequireStage(stage reply.Stage, command workflow.Command) error {
	if err := w.State.RequireStage(workflow.StageName(stage)); err != nil {
		return err
	}
	return w.State.Require(command)
}

// RequireUnchanged is RequireStage for a stage that takes the code as its gates saw it.
// It puts a clean rebase on record.
func (w *Workspace) RequireUnchanged(ctx context.Context, stage reply.Stage, command workflow.Command) error {
	if err := w.RequireStage(stage, command); err != nil {
		return err
	}
	if err := w.RequireNoRisk(ctx); err != nil {
		return err
	}
	state, events, err := w.CatchUp(ctx)
	switch {
	case err != nil:
		return err
	case state.Stage != w.State.Stage:
		return w.Stale(ctx)
	case w.InWorktree() && len(w.Files.StateEdits) > 0:
		return w.refuseStateEdits()
	case len(events) > 0:
		return w.Record(ctx, events...)
	}
	return nil
}

// EditedSinceGate names what changed after the checks, as far as git still knows.
func (w *Workspace) EditedSinceGate(ctx context.Context) []string {
	changes, _ := w.Tree.Trees().Diff(ctx, git.OID(w.State.Evidence.Code.Snapshot), w.Files.Whole)
	return slices.DeleteFunc(git.Paths(changes), w.IsState)
}

// Stale is the refusal of a task whose code or text was edited after its checks.
func (w *Workspace) Stale(ctx context.Context) error {
	if w.Reworded() {
		return w.State.StaleText()
	}
	refusal := w.State.StaleEvidence()
	if edited := w.EditedSinceGate(ctx); len(edited) > 0 {
		refusal.Message += ": " + prose.SomeOf(edited)
	}
	return refusal
}

// RequireNoStateEdits refuses a worktree that changes state files, which only home may do.
func (w *Workspace) RequireNoStateEdits() error {
	if w.InWorktree() && len(w.Files.StateEdits) > 0 {
		return w.refuseStateEdits()
	}
	return nil
}

func (w *Workspace) refuseStateEdits() error {
	violations := make([]invariant.Violation, len(w.Files.StateEdits))
	for i, edit := range w.Files.StateEdits {
		fix := w.restoreCommand(edit.Path)
		if edit.Created {
			fix = shell.Join("mv", "-i", w.Tree.Root+"/"+edit.Path, w.Snapshot.Repo.Path(edit.Path))
		}
		violations[i] = invariant.OnTaskBranch(edit.Path, fix)
	}
	return reply.RefuseViolations("the task's worktree changes state files", violations)
}

// onlyRebased reports whether the working files are exactly the checked change
// made on a newer base, whoever ran the rebase. Any edit by hand makes it false.
func (w *Workspace) onlyRebased(ctx context.Context) bool {
	checked := w.State.Evidence.Code
	if !w.InWorktree() && !w.State.Claim.Here || git.OID(checked.Base) == w.Base {
		return false
	}
	if !w.InWorktree() {
		return w.onlyRebasedInHome(ctx, checked)
	}
	expected, clean, err := w.Tree.Trees().Transplant(ctx, git.OID(checked.Base), git.OID(checked.Snapshot), w.Base)
	return err == nil && clean && expected == w.Files.Whole
}

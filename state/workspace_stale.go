package state

import (
	"context"
	"slices"

	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/invariant"
)

// catchUp returns the task as its working files make it, and the event, if
// any, that says so: its code has been rebased or edited since its gate.
func (w *workspace) catchUp() (flow.Task, []flow.Event, error) {
	if !w.progress.At().Sealed() || w.progress.Covers(flow.Hash(w.Code)) {
		return w.progress, nil, nil
	}
	e := flow.Event{Kind: flow.Stale, Code: w.code()}
	if w.onlyRebased() {
		e.Kind = flow.Rebased
	}
	state, err := w.foresee(e)
	return state, []flow.Event{e}, err
}

// requireStage refuses a task that is not at the stage that was named, or whose stage waits for another command.
func (w *workspace) requireStage(stage Stage, command flow.Command) error {
	if err := w.progress.RequireStage(flow.StageName(stage)); err != nil {
		return err
	}
	return w.progress.Require(command)
}

// requireUnchanged is requireStage for a stage that takes the code as its gates saw it. It puts a clean rebase on record.
func (w *workspace) requireUnchanged(ctx context.Context, stage Stage, command flow.Command) error {
	if err := w.requireStage(stage, command); err != nil {
		return err
	}
	if err := w.requireNoRisk(); err != nil {
		return err
	}
	state, events, err := w.catchUp()
	switch {
	case err != nil:
		return err
	case state.Stage != w.progress.Stage:
		return w.stale()
	case w.inWorktree() && len(w.stateEdits) > 0:
		return w.stateOnBranch()
	case len(events) > 0:
		return w.record(ctx, events...)
	}
	return nil
}

// editedSinceGate names what changed after the checks, as far as git still knows.
func (w *workspace) editedSinceGate() []string {
	changes, _ := w.tree.Diff(git.OID(w.progress.Evidence.Code.Snapshot), w.Whole)
	return slices.DeleteFunc(paths(changes), w.isState)
}

func (w *workspace) stale() error {
	refusal := w.progress.StaleEvidence()
	if edited := w.editedSinceGate(); len(edited) > 0 {
		refusal.Message += ": " + someOf(edited)
	}
	return refusal
}

func (w *workspace) stateOnBranch() error {
	violations := make([]invariant.Violation, len(w.stateEdits))
	for i, edit := range w.stateEdits {
		fix := w.restoreCommand(edit.Path)
		if edit.Created {
			fix = shell.Join("mv", "-i", w.tree.Root+"/"+edit.Path, w.repo.path(edit.Path))
		}
		violations[i] = invariant.OnTaskBranch(edit.Path, fix)
	}
	return refuseViolations("the task's worktree changes state files", violations)
}

// restoreCommand returns the command that gives a file of the task's tree the content of its base.
func (w *workspace) restoreCommand(name string) string {
	return shell.Join("git", "-C", w.tree.Root, "restore", "--source="+w.base.Short(), "--staged", "--worktree", "--") + " " + shell.Pathspecs(name)
}

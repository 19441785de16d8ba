package work

import (
	"context"
	"slices"

	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/internal/prose"
	"github.com/notch/notch/internal/sets"
	"github.com/notch/notch/state/internal/workspace"
)

// revert puts the working files back to the last gate's. The edits that it
// undoes stay reachable, and no git command that drops uncommitted work is used.
func revert(ctx context.Context, w *workspace.Workspace, why string) error {
	before := git.OID(w.State.Evidence.Code.Snapshot)
	undone := w.Files.Whole
	changes, err := w.Tree.Trees().Diff(ctx, before, undone)
	if err != nil {
		return err
	}
	changes = git.WithoutState(changes, w.IsState)
	ref := w.Snapshot.Local.Ref("reverted", w.Task.ID)
	if err := w.Tree.Refs().Pin(ctx, ref, undone); err != nil {
		return err
	}
	created := slices.DeleteFunc(slices.Clone(changes), func(c git.Change) bool { return !c.Created })
	// A file may look new only because the stage changed .gitignore, so that goes back before anything is removed.
	edited := slices.DeleteFunc(changes, func(c git.Change) bool { return c.Created })
	if err := undo(ctx, w, before, edited); err != nil {
		return err
	}
	visible := sets.Of(w.EditedSinceGate(ctx))
	created = slices.DeleteFunc(created, func(c git.Change) bool { return !visible[c.Path] })
	if err := undo(ctx, w, before, created); err != nil {
		return err
	}
	w.Snapshot.Note("%s, so the code is back as it was before this stage. To see what was undone: git diff %s %s",
		why, before.Short(), ref)
	if left := w.EditedSinceGate(ctx); len(left) > 0 {
		w.Snapshot.Note("These were ignored during the stage and are left as they are; "+
			"remove them, or verify again: %s.", prose.SomeOf(left))
	}
	return nil
}

func undo(ctx context.Context, w *workspace.Workspace, tree git.OID, changes []git.Change) error {
	if err := w.Tree.Undo(ctx, tree, changes); err != nil || len(changes) == 0 {
		return err
	}
	return w.Inspect(ctx)
}

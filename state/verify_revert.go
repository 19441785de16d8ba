package state

import (
	"slices"

	"github.com/notch/notch/internal/git"
)

// revert puts the working files back to the last gate's. The edits that it
// undoes stay reachable, and no git command that drops uncommitted work is used.
func (w *workspace) revert(why string) error {
	before, undone := git.OID(w.progress.Evidence.Code.Snapshot), w.Whole
	changes, err := w.tree.Diff(before, undone)
	if err != nil {
		return err
	}
	changes = withoutState(changes, w.isState)
	ref := w.ref("reverted", w.task.ID)
	if err := w.tree.Pin(ref, undone); err != nil {
		return err
	}
	created := slices.DeleteFunc(slices.Clone(changes), func(c git.Change) bool { return !c.Created })
	// A file may look new only because the stage changed .gitignore, so that goes back before anything is removed.
	if err := w.undo(before, slices.DeleteFunc(changes, func(c git.Change) bool { return c.Created })); err != nil {
		return err
	}
	visible := w.editedSinceGate()
	if err := w.undo(before, slices.DeleteFunc(created, func(c git.Change) bool { return !slices.Contains(visible, c.Path) })); err != nil {
		return err
	}
	w.note("%s, so the code is back as it was before this stage. To see what was undone: git diff %s %s", why, before.Short(), ref)
	if left := w.editedSinceGate(); len(left) > 0 {
		w.note("These were ignored during the stage and are left as they are; remove them, or verify again: %s.", someOf(left))
	}
	return nil
}

func (w *workspace) undo(tree git.OID, changes []git.Change) error {
	if err := w.tree.Undo(tree, changes); err != nil || len(changes) == 0 {
		return err
	}
	return w.survey()
}

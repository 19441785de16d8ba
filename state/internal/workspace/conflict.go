package workspace

import (
	"context"
	"slices"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/internal/git/rebase"
	"github.com/notch/notch/internal/git/snapshots"
	"github.com/notch/notch/internal/prose"
	"github.com/notch/notch/internal/sets"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/worktree"
)

// RefuseUnfinished is the refusal for a worktree in the middle of a rebase or a merge.
func (w *Workspace) RefuseUnfinished(ctx context.Context) error {
	conflicts, err := w.noteConflicts(ctx)
	if err != nil {
		return err
	}
	operation := w.Tree.Operation(ctx)
	carryOn := "GIT_EDITOR=true " + w.gitCommand(string(operation), "--continue")
	if len(conflicts) == 0 {
		return fault.Refused(errcode.WorktreeBusy, "a %s is under way in %s", operation, w.Tree.Root).
			WithFix("%s && notch verify %s", carryOn, w.Task.ID)
	}
	if undecided := w.Tree.Undecided(conflicts); len(undecided) > 0 {
		return w.refuseUndecided(operation, conflicts, undecided)
	}
	return fault.Refused(errcode.Conflict, "task %s conflicts with %s in: %s. Nothing has landed. "+
		"The %s waits in %s: settle the conflict markers there first",
		w.Task.ID, w.HomeHead.Branch, prose.SomeOf(conflicts), operation, w.Tree.Root).
		WithFix("%s && %s && notch verify %s", w.gitCommand("add", "-u"), carryOn, w.Task.ID)
}

// refuseUndecided refuses conflicts that have no markers. Its Fix stages nothing, since agents run it without reading
// it.
func (w *Workspace) refuseUndecided(operation git.Operation, conflicts, undecided []string) error {
	taskSide, homeSide := "--ours", "--theirs"
	if operation == git.Rebase {
		taskSide, homeSide = homeSide, taskSide
	}
	return fault.Refused(errcode.Conflict, "task %s conflicts with %s in: %s. Nothing has landed. "+
		"The %s waits in %s. These are binary or deleted on one side, so git could mark nothing in them: %s. "+
		"Write each as it should be, or delete it. `git checkout %s FILE` writes the task's, and `%s` home's",
		w.Task.ID, w.HomeHead.Branch, prose.SomeOf(conflicts), operation, w.Tree.Root, prose.SomeOf(undecided),
		taskSide, homeSide).WithFix("notch verify %s", w.Task.ID)
}

// finishOperation continues a rebase whose conflicts notch has reported and somebody has resolved. It refuses any other
// unfinished operation.
func (w *Workspace) finishOperation(ctx context.Context) error {
	conflicts, err := w.Tree.Conflicts(ctx)
	if err != nil {
		return err
	}
	named := len(conflicts) > 0 && slices.Contains(w.Local().Conflicts, conflicts[0])
	if named && w.Tree.Operation(ctx) == git.Rebase {
		err := rebase.Continue(ctx, w.Tree)
		if w.Tree.Operation(ctx) == "" {
			return err
		}
	}
	return w.RefuseUnfinished(ctx)
}

// noteConflicts returns the unmerged paths, and keeps their names for RequireResolved.
func (w *Workspace) noteConflicts(ctx context.Context) ([]string, error) {
	conflicts, err := w.Tree.Conflicts(ctx)
	if err != nil {
		return nil, err
	}
	known := w.Local()
	known.Conflicts = append(known.Conflicts, conflicts...)
	return conflicts, w.Snapshot.Local.Save(w.Task.ID, known)
}

// RequireResolved refuses files that still have conflict markers. The checks might not read those files, and so pass.
func (w *Workspace) RequireResolved(ctx context.Context) error {
	blobs := w.Tree.Blobs(ctx)
	defer blobs.Close()
	markers := func(tree git.OID, name string) int {
		data, _ := blobs.Work(tree, name)
		return git.MarkedConflicts(data)
	}
	var left []string
	for _, name := range sets.Sorted(w.Local().Conflicts) {
		if markers(w.Files.Whole, name) > markers(w.Base, name) {
			left = append(left, name)
		}
	}
	if len(left) == 0 {
		return nil
	}
	return fault.Refused(errcode.Conflict, "conflict markers are left in %s, in: %s. Settle them first",
		w.Tree.Root, prose.SomeOf(left)).WithFix("notch verify %s", w.Task.ID)
}

// abandonRebase takes back the rebase of a `done` that was killed. In case
// somebody has edited the half-rebased files since, they are pinned first.
func (w *Workspace) abandonRebase(ctx context.Context) error {
	everything := snapshots.Scope{IsState: func(string) bool { return false }}
	snapshot, err := worktree.TakeSnapshot(ctx, w.Tree, everything)
	if err != nil {
		return err
	}
	ref := w.Snapshot.Local.Ref("interrupted", w.Task.ID)
	if err := w.Tree.Refs().Pin(ctx, ref, snapshot.Whole); err != nil {
		return err
	}
	if err := rebase.Abort(ctx, w.Tree); err != nil {
		return err
	}
	w.Snapshot.Note("Took back an interrupted rebase. Its files are kept as the tree %s.", ref)
	return nil
}

package workspace

import (
	"context"
	"slices"

	"github.com/notch/notch/internal/background"
	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/internal/git/snapshots"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/worktree"
)

// Files is the working files at their last snapshot, and how they differ from the task's base.
type Files struct {
	Whole      git.OID // the tree that committing everything would give
	Code       git.OID // Whole less the state files
	Changes    []git.Change
	StateEdits []git.Change
	screened   bool // Changes holds no risky file
}

// Paths returns the names of the files that the task changes, state files aside.
func (f Files) Paths() []string { return git.Paths(f.Changes) }

// Inspect finds the task's commit and its base, and takes a snapshot of the working files.
func (w *Workspace) Inspect(ctx context.Context) error {
	if err := w.findBase(ctx); err != nil {
		return err
	}
	frozenAt := w.Head.Commit
	if w.InWorktree() {
		frozenAt = w.Base
	}
	scope, err := worktree.SnapshotScope(w.Snapshot, w.Tree, w.Local(), w.State.Claim.Kept, frozenAt)
	if err != nil {
		return err
	}
	if w.inputFile != "" {
		scope.Scratch = append(scope.Scratch, w.inputFile)
	}
	scope.Withhold = func(untracked []string) map[string]bool { return w.leaveOutLargeFiles(ctx, untracked) }
	w.Close()
	w.snapshotter, err = snapshots.New(ctx, w.Tree, scope)
	if err != nil {
		return err
	}
	w.IsState = scope.IsState
	w.Scratch = w.Local().MadeBySetup(w.Tree.Root)
	w.Files = Files{}
	return w.TakeSnapshot(ctx)
}

// findBase sets Head and Base. For a worktree, it also saves the base in its git directory.
func (w *Workspace) findBase(ctx context.Context) (err error) {
	recorded := git.OID(w.State.Claim.Base)
	if !w.InWorktree() {
		w.Head = w.HomeHead
		w.Base = recorded
		if w.State.Track.ChangesNoCode() {
			w.Base = w.Head.Commit
		}
		return w.leaveOthersOut(ctx)
	}
	w.Head, err = w.Tree.Head(ctx)
	if err != nil {
		return err
	}
	if branch := w.State.Claim.Branch; w.Head.Branch != branch {
		return fault.Refused(errcode.WrongBranch, "%s is not on %s, the branch of task %s. "+
			"If your work is on the other one, merge it in", w.Tree.Root, branch, w.Task.ID).
			WithFix("%s", w.gitCommand("switch", branch))
	}
	noted := worktree.NotedBase(w.Tree)
	w.Base, err = worktree.ForkPoint(ctx, w.Tree, w.Head, w.HomeHead, recorded, noted)
	if err != nil || w.Base == noted {
		return err
	}
	return worktree.NoteBase(w.Tree, w.Base)
}

// TakeSnapshot brings Files up to date.
func (w *Workspace) TakeSnapshot(ctx context.Context) error {
	snapshot, err := w.snapshotter.Whole(ctx)
	if err != nil {
		return err
	}
	if err := w.requireAllInSnapshot(snapshot); err != nil {
		return err
	}
	changed := snapshot.Whole != w.Files.Whole
	if changed {
		if err := w.setFiles(ctx, snapshot.Whole); err != nil {
			return err
		}
	}
	if len(w.bulk) > 0 && slices.ContainsFunc(w.Files.Changes, func(c git.Change) bool { return c.Deleted }) {
		// What was withheld may be a tracked file that has moved, and only its content can tell.
		w.storesBulk = true
		return w.TakeSnapshot(ctx)
	}
	if !changed {
		return nil
	}
	return w.requireDeclaredSubmodules(ctx)
}

func (w *Workspace) setFiles(ctx context.Context, whole git.OID) (err error) {
	diff := background.Start(func() ([]git.Change, error) { return w.Tree.Trees().DiffStat(ctx, w.Base, whole) })
	files := Files{Whole: whole, Code: w.KnownCode(whole)}
	if files.Code == "" {
		files.Code, err = w.snapshotter.Code(ctx)
		if err != nil {
			return err
		}
	}
	changes, err := diff()
	if err != nil {
		return err
	}
	for _, change := range changes {
		if w.IsState(change.Path) {
			files.StateEdits = append(files.StateEdits, change)
		} else {
			files.Changes = append(files.Changes, change)
		}
	}
	w.Files = files
	return nil
}

// KnownCode returns the Code tree for a Whole tree, if the journal's last checks ran on it, or else "".
func (w *Workspace) KnownCode(whole git.OID) git.OID {
	if last := w.State.LastChecked; last != nil && git.OID(last.Snapshot) == whole {
		return git.OID(last.Tree)
	}
	return ""
}

// CodeIdentity identifies the working files for an event.
func (w *Workspace) CodeIdentity() *flow.Code {
	return &flow.Code{
		Tree: flow.Hash(w.Files.Code), Snapshot: flow.Hash(w.Files.Whole), Files: len(w.Files.Changes),
		Head: flow.Hash(w.Head.Commit), Base: flow.Hash(w.Base),
	}
}

// HoldsCheckedCode reports whether a commit or tree differs from the working files in state files alone.
func (w *Workspace) HoldsCheckedCode(ctx context.Context, object git.OID) (bool, error) {
	changes, err := w.Tree.Trees().Diff(ctx, w.Files.Whole, object)
	return !git.HoldsCode(changes, w.IsState), err
}

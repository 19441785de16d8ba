package workspace

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/internal/prose"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/flow"
)

// KeepUnreviewedOut leaves on the branch at most one commit, of the working files, where the workflow has a stage for committing.
func (w *Workspace) KeepUnreviewedOut(ctx context.Context) error {
	if !w.InWorktree() || w.Head.Commit == w.Base || !w.State.Workflow.Uses(flow.Commit) {
		return nil
	}
	if parent, _, err := w.Tree.Refs().Resolve(ctx, string(w.Head.Commit)+"^"); err != nil || parent == w.Base && w.Tree.Trees().Holds(ctx, w.Head.Commit, w.Whole) {
		return err
	}
	return w.squash(ctx, "only the reviewed tree may be committed")
}

// squash takes the task's commits off its branch, and leaves every file as it is.
func (w *Workspace) squash(ctx context.Context, why string) (err error) {
	if err := w.Tree.ResetSoft(ctx, w.Base); err != nil {
		return err
	}
	w.Snapshot.Note("The branch's earlier commits are folded into one, since %s. They end at %s.", why, w.Head.Commit.Short())
	w.Head, err = w.Tree.Head(ctx)
	return err
}

// CommitWork commits what is left in the task's tree, through the user's hooks and signing.
func (w *Workspace) CommitWork(ctx context.Context, message string) error {
	if err := w.RequireNoRisk(ctx); err != nil {
		return err
	}
	changes, err := w.Tree.Trees().Diff(ctx, w.Head.Commit, w.Whole)
	if !w.InWorktree() {
		changes = git.WithoutState(changes, w.IsState)
	}
	if err != nil || len(changes) == 0 {
		return err
	}
	message = cmp.Or(strings.TrimSpace(message), w.Snapshot.Settings.Commit.TaskMessage(w.Snapshot.Name, string(w.Task.ID), w.Task.Title))
	checked := w.Code
	if w.InWorktree() {
		err = w.Tree.CommitTree(ctx, w.Whole, message)
	} else {
		err = w.Tree.CommitPaths(ctx, git.Commit{Message: message, Paths: git.Paths(changes), Hooks: true})
	}
	if refused, ok := errors.AsType[*git.Error](err); ok {
		return fault.Refused(errcode.CommitRefused, "git refused the task's commit, and nothing has landed. Put right what it says:\n%s", prose.LastLines(refused.Output, 30)).
			WithFix("notch %s %s", w.State.At().Command, w.Task.ID)
	} else if err != nil {
		return err
	}
	return w.requireCommitted(ctx, checked)
}

// requireCommitted refuses a commit whose hooks changed the files, or the commit itself.
func (w *Workspace) requireCommitted(ctx context.Context, checked git.OID) (err error) {
	if w.Head, err = w.Tree.Head(ctx); err != nil {
		return err
	}
	if !w.InWorktree() {
		w.HomeHead = w.Head
	}
	if err := w.TakeSnapshot(ctx); err != nil {
		return err
	}
	if same, err := w.HoldsCheckedCode(ctx, w.Head.Commit); err != nil || same && w.Code == checked {
		return err
	}
	refusal := w.State.StaleEvidence()
	refusal.Message += ": a git hook rewrote files during the commit"
	return refusal
}

// HoldsCheckedCode reports whether a commit or tree differs from the working files in state files alone.
func (w *Workspace) HoldsCheckedCode(ctx context.Context, object git.OID) (bool, error) {
	changes, err := w.Tree.Trees().Diff(ctx, w.Whole, object)
	return !git.HoldsCode(changes, w.IsState), err
}

// KeepScratchOut folds the branch's commits into one if any of them took in a file that notch copied there.
func (w *Workspace) KeepScratchOut(ctx context.Context) error {
	copied := w.Snapshot.Local.Tasks[w.Task.ID].Copied()
	if !w.InWorktree() || len(copied) == 0 || w.Head.Commit == w.Base {
		return nil
	}
	touched, err := w.Tree.Commits().Touched(ctx, w.Base, w.Head.Commit)
	work := git.Paths(w.Changes)
	i := slices.IndexFunc(touched, func(name string) bool { _, known := copied[name]; return known && !slices.Contains(work, name) })
	if err != nil || i < 0 {
		return err
	}
	return w.squash(ctx, touched[i]+" was copied in and must stay out of the history")
}

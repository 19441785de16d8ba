package workspace

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/internal/prose"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/flow"
)

// CommitWork commits what is left in the task's tree, through the user's hooks and signing.
func (w *Workspace) CommitWork(ctx context.Context, message string) error {
	if err := w.RequireNoRisk(ctx); err != nil {
		return err
	}
	changes, err := w.Tree.Trees().Diff(ctx, w.Head.Commit, w.Files.Whole)
	if !w.InWorktree() {
		changes = git.WithoutState(changes, w.IsState)
	}
	if err != nil || len(changes) == 0 {
		return err
	}
	usual := w.Snapshot.Settings.Commit.TaskMessage(w.Snapshot.Name, string(w.Task.ID), w.Task.Title)
	message = cmp.Or(strings.TrimSpace(message), usual)
	if w.InWorktree() {
		err = w.Tree.CommitTree(ctx, w.Files.Whole, message)
	} else {
		err = w.Tree.CommitPaths(ctx, git.Commit{Message: message, Paths: git.Paths(changes), Hooks: true})
	}
	if refused, ok := errors.AsType[*git.Error](err); ok {
		return fault.Refused(errcode.CommitRefused, "git refused the task's commit, and nothing has landed. "+
			"Put right what it says:\n%s", prose.LastLines(refused.Output, 30)).
			WithFix("notch %s %s", w.State.At().Command, w.Task.ID)
	}
	if err != nil {
		return err
	}
	return w.requireCommitted(ctx, w.Files.Code)
}

// requireCommitted refuses a commit whose hooks changed the files, or the commit itself.
func (w *Workspace) requireCommitted(ctx context.Context, checked git.OID) (err error) {
	w.Head, err = w.Tree.Head(ctx)
	if err != nil {
		return err
	}
	if !w.InWorktree() {
		w.HomeHead = w.Head
	}
	if err := w.TakeSnapshot(ctx); err != nil {
		return err
	}
	same, err := w.HoldsCheckedCode(ctx, w.Head.Commit)
	if err != nil || same && w.Files.Code == checked {
		return err
	}
	refusal := w.State.StaleEvidence()
	refusal.Message += ": a git hook rewrote files during the commit"
	return refusal
}

// KeepUnreviewedOut leaves on the branch at most one commit, of the working files, where the workflow has a stage
// for committing.
func (w *Workspace) KeepUnreviewedOut(ctx context.Context) error {
	if !w.HasCommits() || !w.State.Workflow.Uses(flow.Commit) {
		return nil
	}
	parent, _, err := w.Tree.Refs().Resolve(ctx, string(w.Head.Commit)+"^")
	if err != nil || parent == w.Base && w.Tree.Trees().Holds(ctx, w.Head.Commit, w.Files.Whole) {
		return err
	}
	return w.Fold(ctx, "only the reviewed tree may be committed")
}

// Fold takes the task's commits off its branch and leaves every file as it is, so that the next commit holds them all.
func (w *Workspace) Fold(ctx context.Context, why string) (err error) {
	if err := w.Tree.ResetSoft(ctx, w.Base); err != nil {
		return err
	}
	w.Snapshot.Note("The branch's earlier commits are folded into one, since %s. They end at %s.",
		why, w.Head.Commit.Short())
	w.Head, err = w.Tree.Head(ctx)
	return err
}

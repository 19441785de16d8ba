package state

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/state/internal/flow"
)

// CommitRequest commits a task's reviewed code.
type CommitRequest struct {
	Task  TaskID
	Stage Stage
	// Message takes the place of notch.toml's template.
	Message string
}

// Commit makes the task's branch one commit that holds exactly the reviewed
// tree. The user's hooks and signing apply.
func (r *Repo) Commit(ctx context.Context, request CommitRequest) (*Transition, error) {
	return r.inWorkspace(ctx, request.Task, Input{}, func(w *workspace) (*Transition, error) {
		if err := w.requireUnchanged(ctx, request.Stage, flow.Commit); err != nil {
			return nil, err
		}
		if err := w.keepUnreviewedOut(); err != nil {
			return nil, err
		}
		if err := w.commitWork(request.Message); err != nil {
			return nil, err
		}
		if err := w.record(ctx, flow.Event{Kind: flow.Committed, Code: w.code()}); err != nil {
			return nil, err
		}
		result := w.transition(w.task.ID)
		result.Changes, result.Commit = diffOf(w.task, w.work), string(w.head.Commit)
		return result, nil
	})
}

// keepUnreviewedOut leaves on the branch at most one commit, of the working files, where the workflow has a stage for committing.
func (w *workspace) keepUnreviewedOut() error {
	if !w.inWorktree() || w.head.Commit == w.base || !w.progress.Workflow.Uses(flow.Commit) {
		return nil
	}
	if parent, _, err := w.tree.Resolve(string(w.head.Commit) + "^"); err != nil || parent == w.base && w.tree.Holds(w.head.Commit, w.Whole) {
		return err
	}
	return w.squash("only the reviewed tree may be committed")
}

// squash takes the task's commits off its branch, and leaves every file as it is.
func (w *workspace) squash(why string) (err error) {
	if err := w.tree.ResetSoft(w.base); err != nil {
		return err
	}
	w.note("The branch's earlier commits are folded into one, since %s. They end at %s.", why, w.head.Commit.Short())
	w.head, err = w.tree.Head()
	return err
}

// commitWork commits what is left in the task's tree, through the user's hooks and signing.
func (w *workspace) commitWork(message string) error {
	if err := w.requireNoRisk(); err != nil {
		return err
	}
	changes, err := w.tree.Diff(w.head.Commit, w.Whole)
	if !w.inWorktree() {
		changes = withoutState(changes, w.isState)
	}
	if err != nil || len(changes) == 0 {
		return err
	}
	message = cmp.Or(strings.TrimSpace(message), w.settings.Commit.TaskMessage(w.Name, string(w.task.ID), w.task.Title))
	checked := w.Code
	if w.inWorktree() {
		err = w.tree.CommitTree(w.Whole, message)
	} else {
		err = w.tree.CommitPaths(git.Commit{Message: message, Paths: paths(changes), Hooks: true})
	}
	if refused, ok := errors.AsType[*git.Error](err); ok {
		return fault.New(fault.Refused, "commit_refused", "git refused the task's commit, and nothing has landed. Put right what it says:\n%s", lastLines(refused.Output, 30)).
			WithFix("notch %s %s", w.progress.At().Command, w.task.ID)
	} else if err != nil {
		return err
	}
	return w.requireCommitted(checked)
}

// requireCommitted refuses a commit whose hooks changed the files, or the commit itself.
func (w *workspace) requireCommitted(checked git.OID) (err error) {
	if w.head, err = w.tree.Head(); err != nil {
		return err
	}
	if !w.inWorktree() {
		w.homeHead = w.head
	}
	if err := w.look(); err != nil {
		return err
	}
	if same, err := w.holdsCheckedCode(w.head.Commit); err != nil || same && w.Code == checked {
		return err
	}
	refusal := w.progress.StaleEvidence()
	refusal.Message += ": a git hook rewrote files during the commit"
	return refusal
}

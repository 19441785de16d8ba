package workspace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/internal/prose"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/flow/workflow"
	"github.com/notch/notch/state/internal/message"
)

// CommitWork commits what is left in the task's tree, through home's hooks and signing.
func (w *Workspace) CommitWork(ctx context.Context, given string) error {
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
	text, err := w.Message(ctx, given, nil, message.Task{ID: w.Task.ID, Title: w.Task.Title})
	if err != nil {
		return err
	}
	hooks, err := w.Snapshot.Repo.Home.Config().Hooks(ctx)
	if err != nil {
		return err
	}
	if w.InWorktree() {
		err = w.Tree.CommitTree(ctx, w.Files.Whole, text, hooks)
	} else {
		err = w.Tree.CommitPaths(ctx, git.Commit{Message: text, Paths: git.Paths(changes), Hooks: true})
	}
	if err != nil {
		if refused := w.tryMessage(ctx, hooks, text); refused != nil {
			return w.RefuseMessage(refused, text)
		}
		return w.RefuseCommit(err)
	}
	return w.requireCommitted(ctx, w.Files.Code)
}

// tryMessage runs only the message hooks, and returns their refusal, if any. git does not say which hook stopped a
// commit.
func (w *Workspace) tryMessage(ctx context.Context, hooks git.Hooks, text string) *git.Error {
	draft, err := w.Tree.Trees().DraftInPlace(ctx, w.Files.Whole)
	if err != nil {
		return nil
	}
	defer draft.Close()
	trial, err := hooks.Trial(ctx, draft)
	if err != nil {
		return nil
	}
	_, err = trial.Message(ctx, text)
	refused, _ := errors.AsType[*git.Error](err)
	return refused
}

// Message returns the commit message for the tasks' work. given is the one asked for, and earlier holds those of the
// commits that it replaces.
func (w *Workspace) Message(
	ctx context.Context, given string, earlier []string, tasks ...message.Task,
) (string, error) {
	s := w.Snapshot
	return message.ForWork(ctx, s.Repo.Home, s.Settings, message.Work{
		Plan: s.Name, Tasks: tasks, Given: given, Earlier: earlier, Changed: w.Files.Paths(),
	})
}

// RefuseCommit turns a failure of git or of a hook into a refusal, and returns any other error unchanged.
func (w *Workspace) RefuseCommit(err error) error {
	refused, ok := errors.AsType[*git.Error](err)
	if !ok {
		return err
	}
	return fault.Refused(errcode.CommitRefused, "git refused the task's commit, and nothing has landed. "+
		"Put right what it says:\n%s", prose.LastLines(refused.Output, 30)).WithFix("%s", w.commitAgain())
}

// RefuseMessage turns a hook's rejection of the commit message into a refusal, and returns any other error unchanged.
func (w *Workspace) RefuseMessage(err error, text string) error {
	refused, ok := errors.AsType[*git.Error](err)
	if !ok {
		return err
	}
	subject, _, _ := strings.Cut(text, "\n")
	return fault.Refused(errcode.CommitRefused, "a git hook refused the message %q, and nothing has landed. "+
		"Give one that it accepts with --message. It says:\n%s", subject, prose.LastLines(refused.Output, 30)).
		WithFix("%s --message MESSAGE", w.commitAgain())
}

// commitAgain returns the command that was making the task's commit.
func (w *Workspace) commitAgain() string {
	if w.State.At().Independent {
		return w.State.Next()
	}
	return fmt.Sprintf("notch %s %s", w.State.At().Command, w.Task.ID)
}

// OwnMessages returns the messages of the commits on the task's branch.
func (w *Workspace) OwnMessages(ctx context.Context) ([]string, error) {
	if !w.hasCommits() {
		return nil, nil
	}
	return w.Tree.Commits().Messages(ctx, w.Head.Commit, w.Base, w.HomeHead.Commit)
}

// Pack makes the task's branch one commit of the working files, with the message of its only commit if it has one.
// Home never gets that commit, so no hook sees it.
func (w *Workspace) Pack(ctx context.Context) error {
	if w.Tree.Trees().Holds(ctx, w.Head.Commit, w.Files.Whole) && w.hasAtMostOneCommit(ctx) {
		return nil
	}
	earlier, err := w.OwnMessages(ctx)
	if err != nil {
		return err
	}
	text := cmp.Or(message.Only(earlier), message.Own(fmt.Sprintf("work on %s %s", w.Snapshot.Name, w.Task.ID)))
	commit, err := w.Tree.Commits().Write(ctx, w.Files.Whole, text, w.Base)
	if err != nil {
		return err
	}
	if err := w.Tree.TakeAsOwn(ctx, commit); err != nil {
		return err
	}
	w.Head.Commit = commit
	return nil
}

func (w *Workspace) hasAtMostOneCommit(ctx context.Context) bool {
	if !w.hasCommits() {
		return true
	}
	node, _ := w.Tree.Commits().Node(ctx, w.Head.Commit)
	return slices.Equal(node.Parents, []git.OID{w.Base})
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
	refusal.Message += ": a git hook rewrote files during the commit, so they are checked and reviewed again. " +
		"A formatter that is also checks.format runs before the review"
	return refusal
}

// KeepUnreviewedOut undoes the branch's commits, keeping the files, unless it has just one that matches the working
// files. That keeps unreviewed code out of history. It applies only to workflows with a commit stage.
func (w *Workspace) KeepUnreviewedOut(ctx context.Context) error {
	if !w.hasCommits() || !w.State.Workflow.Uses(workflow.Commit) {
		return nil
	}
	parent, _, err := w.Tree.Refs().Resolve(ctx, string(w.Head.Commit)+"^")
	if err != nil || parent == w.Base && w.Tree.Trees().Holds(ctx, w.Head.Commit, w.Files.Whole) {
		return err
	}
	return w.uncommitAll(ctx, "only the reviewed tree may be committed")
}

// uncommitAll takes the task's commits off its branch and keeps the files, so that the next commit holds them all.
func (w *Workspace) uncommitAll(ctx context.Context, why string) (err error) {
	if err := w.Tree.ResetSoft(ctx, w.Base); err != nil {
		return err
	}
	w.Snapshot.Note("The branch's earlier commits are folded into one, since %s. They end at %s.",
		why, w.Head.Commit.Short())
	w.Head, err = w.Tree.Head(ctx)
	return err
}

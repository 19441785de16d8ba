// Package land owns `done`: it brings a task's checked code into home, records that, and ticks the task's box.
// It also takes a task there by itself, once no stage that needs judgement is left.
package land

import (
	"context"
	"errors"
	"slices"

	"github.com/notch/notch/internal/background"
	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/describe"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/remote"
	"github.com/notch/notch/state/internal/reply"
	"github.com/notch/notch/state/internal/repo"
	"github.com/notch/notch/state/internal/store"
	"github.com/notch/notch/state/internal/submission"
	"github.com/notch/notch/state/internal/worktree"
)

// DoneRequest lands a task.
type DoneRequest struct {
	Task  reply.TaskID
	Stage reply.Stage
	// Summary opens the implementation log. Without one, the task's title does.
	Summary string
	// Message is that of the task's commit. Without one, it is that of the branch's only commit, or else commit.task.
	Message string
	// Onto moves the task to that branch, which must be checked out, from the one on which it was started.
	Onto string
	// Here starts, verifies and lands at once. The checkout's uncommitted changes, and its commits after Since, are the
	// work of Task, and of those in With.
	Here  bool
	Since string
	With  []reply.TaskID
	// Manual signs the task off with no check, which is a person's decision. Its Reason goes on record.
	Manual bool
	Reason string

	// unasked is true when the landing follows automatically from another command, so the caller's working directory
	// must not be removed.
	unasked bool
	// entry is what to add to the log of a task that has already landed.
	entry *submission.Entry
}

// landingTries bounds how often a landing starts over because somebody committed code to home meanwhile.
const landingTries = 3

// errHomeMoved makes the landing start over.
var errHomeMoved = errors.New("home moved")

// Done gives home one commit with a verified task's code, tick, journal and log. Killed at any step, it finishes when
// run again; on a task that has landed it succeeds. On a parent whose subtasks are done it ticks the box.
func Done(ctx context.Context, s *store.Snapshot, request DoneRequest) (*reply.Transition, error) {
	r := s.Repo
	if err := r.RequireWriter(ctx); err != nil {
		return nil, err
	}
	if request.Manual || request.Reason != "" {
		return signOff(ctx, s, request)
	}
	if request.Task == "" && len(s.Landing) == 1 && r.Bound == nil {
		request.Task = reply.TaskID(s.Landing[0])
	}
	task, err := s.Named(meant(s, request.Task))
	if err != nil {
		return nil, err
	}
	if task.IsParent() && !slices.Contains(s.InProgress, task.ID) && !slices.Contains(s.Landing, task.ID) {
		return tickParent(ctx, s, task.ID)
	}
	request.Task = reply.TaskID(task.ID)
	if request.Onto != "" {
		s, err = moveOnto(ctx, s, task.ID, request.Onto)
		if err != nil {
			return nil, err
		}
	}
	if slices.Contains(s.InProgress, task.ID) {
		if err := remote.RequireClaimStands(ctx, s, task.ID); err != nil {
			return nil, err
		}
	}
	unlock, err := r.Lock(ctx, repo.LandingLock)
	if err != nil {
		return nil, err
	}
	defer unlock()
	for range landingTries {
		result, err := finish(ctx, s, request)
		if !errors.Is(err, errHomeMoved) {
			return result, err
		}
	}
	return nil, fault.Busy(errcode.Moved, "home's code changed during each of %d tries to land task %s",
		landingTries, task.ID).WithFix("notch done %s", task.ID)
}

// finish lands the task, or completes a landing that was interrupted.
func finish(ctx context.Context, s *store.Snapshot, request DoneRequest) (*reply.Transition, error) {
	s, err := s.Reload()
	if err != nil {
		return nil, err
	}
	task, state, err := s.Find(request.Task)
	if err != nil {
		return nil, err
	}
	if state.Status == flow.Done {
		return finishLanded(ctx, s, task, request)
	}
	companions := s.Companions(task.ID)
	s, commit, err := land(ctx, s, request)
	if err != nil {
		return nil, err
	}
	with, err := concludeCompanions(ctx, s, companions)
	if err != nil {
		return nil, err
	}
	state = s.Replayed[task.ID]
	landedWork := background.Start(func() ([]git.Change, error) { return s.LandedWork(ctx, state) })
	result, err := conclude(ctx, s, task, request)
	if err != nil {
		return nil, err
	}
	if work, err := landedWork(); err == nil {
		result.Changes = reply.DiffOf(task, work)
	}
	result.Commit = string(commit)
	result.With = with
	return result, nil
}

func finishLanded(
	ctx context.Context, s *store.Snapshot, task *plan.Task, request DoneRequest,
) (*reply.Transition, error) {
	s, err := tickAgain(ctx, s, task)
	if err != nil {
		return nil, err
	}
	s.Note("Task %s had already landed.", task.ID)
	state := s.Replayed[task.ID]
	commit := s.LandedCommit(ctx, state)
	s, err = addToLog(ctx, s, task.ID, additionOf(ctx, s, state, commit, request))
	if err != nil {
		return nil, err
	}
	result, err := conclude(ctx, s, task, request)
	if err != nil {
		return nil, err
	}
	if work, err := s.LandedWork(ctx, state); err == nil {
		result.Changes = reply.DiffOf(task, work)
	}
	result.Commit = string(commit)
	return result, nil
}

// conclude removes a landed task's worktree and local state, and builds the reply.
func conclude(ctx context.Context, s *store.Snapshot, task *plan.Task, request DoneRequest) (*reply.Transition, error) {
	state := s.Replayed[task.ID]
	lingers, err := leavePlace(ctx, s, state, request)
	if err != nil {
		return nil, err
	}
	result := describe.Onwards(s, task.ID)
	if lingers {
		s.Note("Its worktree stays while you are in it. `notch done` removes it.")
		result.Next = slices.Insert(result.Next, 0, "notch done "+string(task.ID))
	}
	result.Recap = describe.Recap(s, task, state)
	if state.Evidence != nil {
		result.Checks = reply.ChecksOf(state.Evidence.Checks)
	}
	return result, nil
}

// leavePlace removes a landed task's worktree and local state, unless the caller is to keep working in that worktree.
func leavePlace(
	ctx context.Context, s *store.Snapshot, state flow.Task, request DoneRequest,
) (lingers bool, err error) {
	if err := worktree.RemoveLingering(ctx, s); err != nil {
		return false, err
	}
	if request.unasked {
		lingers, err = worktree.Linger(ctx, s, state)
	}
	if lingers || err != nil {
		return lingers, err
	}
	return false, worktree.Remove(ctx, s, state)
}

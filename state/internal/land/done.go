// Package land owns `done`: it brings a task's checked code into home, records that, and ticks the task's box.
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
	"github.com/notch/notch/state/internal/remote"
	"github.com/notch/notch/state/internal/reply"
	"github.com/notch/notch/state/internal/repo"
	"github.com/notch/notch/state/internal/store"
	"github.com/notch/notch/state/internal/transition"
	"github.com/notch/notch/state/internal/worktree"
)

// DoneRequest lands a task.
type DoneRequest struct {
	Task  reply.TaskID
	Stage reply.Stage
	// Summary opens the implementation log. Without one, the task's title does.
	Summary string
}

// landingTries bounds how often a landing starts over because somebody committed code to home meanwhile.
const landingTries = 3

// errHomeMoved has the landing start over.
var errHomeMoved = errors.New("home moved")

// Done commits a verified task, merges it into home, writes its log and ticks
// its box. Killed at any step, it finishes when run again; on a task that has
// landed it succeeds. On a parent whose subtasks are done it ticks the box.
func Done(ctx context.Context, s *store.Snapshot, request DoneRequest) (*reply.Transition, error) {
	r := s.Repo
	if err := r.RequireWriter(ctx); err != nil {
		return nil, err
	}
	if request.Task == "" && len(s.Landing) == 1 && r.Bound == nil {
		request.Task = reply.TaskID(s.Landing[0])
	}
	task, err := s.Named(request.Task)
	if err != nil {
		return nil, err
	}
	if task.IsParent() && !slices.Contains(s.InProgress, task.ID) && !slices.Contains(s.Landing, task.ID) {
		return tickParent(ctx, s, task.ID)
	}
	request.Task = reply.TaskID(task.ID)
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

// finish takes the task from wherever its landing stands to the end.
func finish(ctx context.Context, s *store.Snapshot, request DoneRequest) (*reply.Transition, error) {
	s, err := s.Reload()
	if err != nil {
		return nil, err
	}
	task, state, err := s.Find(request.Task)
	if err != nil {
		return nil, err
	}
	landed := store.Proves(s.Plan, state, task)
	if landed {
		s.Note("Task %s had already landed.", task.ID)
		s, err = transition.Run(ctx, s, func(tx *store.Transaction) error { return tick(ctx, tx, task.ID) })
	} else {
		s, err = land(ctx, s, request)
	}
	if err != nil {
		return nil, err
	}
	state = s.Replayed[task.ID]
	landing := state.Landed.Landing
	landedWork := background.Start(func() ([]git.Change, error) {
		return s.WorkBetween(ctx, landing.Onto, landing.Commit)
	})
	if err := worktree.Remove(ctx, s, state); err != nil {
		return nil, err
	}
	result := describe.Onwards(s, task.ID)
	if work, err := landedWork(); err == nil && !landed {
		result.Changes = reply.DiffOf(task, work)
	}
	result.Commit = string(landing.Commit)
	result.Recap = describe.Recap(s, task, state)
	if state.Evidence != nil {
		result.Checks = reply.ChecksOf(state.Evidence.Checks)
	}
	return result, nil
}

package state

import (
	"context"

	"github.com/notch/notch/internal/background"
	"github.com/notch/notch/state/internal/land"
	"github.com/notch/notch/state/internal/store"
	"github.com/notch/notch/state/internal/store/lookup"
	"github.com/notch/notch/state/internal/work"
	"github.com/notch/notch/state/internal/workspace"
	"github.com/notch/notch/state/prompt"
	"github.com/notch/notch/state/task"
)

// Start claims a task and prepares the place to work in. On a task that is already claimed, it finishes an interrupted
// start or restores a lost worktree, and otherwise refuses.
func (r *Repo) Start(ctx context.Context, request StartRequest) (*Transition, error) {
	// Both results are cached, so git can work them out while the plan is being read.
	background.Start(func() (string, error) { return r.Core.Actor(ctx) })
	background.Start(func() (string, error) { return r.Core.GitVersion(ctx) })
	return lookup.OnPlan(r.Core, func(s *store.Snapshot) (*Transition, error) {
		result, err := task.Start(ctx, s, request)
		if err == nil {
			prompt.CarryFirst(ctx, s, result)
		}
		return result, err
	})
}

// atStage runs the command of a task's stage, and adds the next stage's brief, or the way to get it, to the reply.
func (r *Repo) atStage(
	ctx context.Context, id TaskID, command func(*store.Snapshot) (*Transition, error),
) (*Transition, error) {
	return lookup.OnPlan(r.Core, func(s *store.Snapshot) (*Transition, error) {
		_, before, _ := s.Find(id) // the command refuses a task that cannot be found
		result, err := command(s)
		if err == nil {
			prompt.CarryNext(ctx, s, before, result)
		}
		return result, err
	})
}

// Verify runs the stage's checks in the task's tree, and a pass moves the task one stage on.
func (r *Repo) Verify(ctx context.Context, request VerifyRequest) (*Transition, error) {
	verify := func(w *workspace.Workspace) (*Transition, error) { return work.Verify(ctx, w, request) }
	return r.atStage(ctx, request.Task, func(s *store.Snapshot) (*Transition, error) {
		return workspace.RunOn(ctx, s, request.Task, request.Input, verify)
	})
}

// Report records a stage's report and runs its checks. Like Review, Commit and Log, it goes on through the stages that
// need no judgement, up to the landing. If one of those is refused it still succeeds, with Transition.Stopped.
func (r *Repo) Report(ctx context.Context, request ReportRequest) (*Transition, error) {
	return r.atStage(ctx, request.Task, func(s *store.Snapshot) (*Transition, error) {
		return land.Report(ctx, s, request)
	})
}

// Review records a review. It succeeds whatever the verdict, unless a person must now decide.
func (r *Repo) Review(ctx context.Context, request ReviewRequest) (*Transition, error) {
	return r.atStage(ctx, request.Task, func(s *store.Snapshot) (*Transition, error) {
		return land.Review(ctx, s, request)
	})
}

// Commit makes the task's branch one commit that holds exactly the reviewed tree, unless that is done.
func (r *Repo) Commit(ctx context.Context, request CommitRequest) (*Transition, error) {
	return r.atStage(ctx, request.Task, func(s *store.Snapshot) (*Transition, error) {
		return land.Commit(ctx, s, request)
	})
}

// Log writes the implementation log, or adds to it.
func (r *Repo) Log(ctx context.Context, request LogRequest) (*Transition, error) {
	return r.atStage(ctx, request.Task, func(s *store.Snapshot) (*Transition, error) {
		return land.Log(ctx, s, request)
	})
}

// Done commits a verified task, merges it into home, writes its log and ticks its box. Killed at any step, it
// finishes when run again.
func (r *Repo) Done(ctx context.Context, request DoneRequest) (*Transition, error) {
	return lookup.OnPlan(r.Core, func(s *store.Snapshot) (*Transition, error) {
		if request.Here || request.Since != "" || len(request.With) > 0 {
			return task.DoneHere(ctx, s, request)
		}
		return land.Done(ctx, s, request)
	})
}

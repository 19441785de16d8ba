package state

import (
	"context"

	"github.com/notch/notch/internal/background"
	"github.com/notch/notch/state/internal/land"
	"github.com/notch/notch/state/internal/store"
	"github.com/notch/notch/state/internal/work"
	"github.com/notch/notch/state/internal/workspace"
	"github.com/notch/notch/state/task"
)

// Start claims a task, commits the claim, and prepares the place to work in. On a claimed task it finishes an
// interrupted start or restores a lost worktree, and otherwise refuses.
func (r *Repo) Start(ctx context.Context, request StartRequest) (*Transition, error) {
	// git answers these while the plan is being read.
	background.Start(func() (string, error) { return r.Core.Actor(ctx) })
	background.Start(func() (string, error) { return r.Core.GitVersion(ctx) })
	return store.OnPlan(r.Core, func(s *store.Snapshot) (*Transition, error) { return task.Start(ctx, s, request) })
}

// Verify runs the stage's checks in the task's tree, and a pass moves the task one stage on.
func (r *Repo) Verify(ctx context.Context, request VerifyRequest) (*Transition, error) {
	return workspace.Run(ctx, r.Core, request.Task, Input{}, func(w *workspace.Workspace) (*Transition, error) {
		return work.Verify(ctx, w, request)
	})
}

// Report records a stage's report and runs its checks.
func (r *Repo) Report(ctx context.Context, request ReportRequest) (*Transition, error) {
	return workspace.Run(ctx, r.Core, request.Task, request.Input, func(w *workspace.Workspace) (*Transition, error) {
		return work.Report(ctx, w, request)
	})
}

// Review records a review. It succeeds whatever the verdict, unless a person must now decide.
func (r *Repo) Review(ctx context.Context, request ReviewRequest) (*Transition, error) {
	return workspace.Run(ctx, r.Core, request.Task, request.Input, func(w *workspace.Workspace) (*Transition, error) {
		return work.Review(ctx, w, request)
	})
}

// Commit makes the task's branch one commit that holds exactly the reviewed tree.
func (r *Repo) Commit(ctx context.Context, request CommitRequest) (*Transition, error) {
	return workspace.Run(ctx, r.Core, request.Task, Input{}, func(w *workspace.Workspace) (*Transition, error) {
		return work.Commit(ctx, w, request)
	})
}

// Log writes the implementation log.
func (r *Repo) Log(ctx context.Context, request LogRequest) (*Transition, error) {
	return workspace.Run(ctx, r.Core, request.Task, request.Input, func(w *workspace.Workspace) (*Transition, error) {
		return work.Log(ctx, w, request)
	})
}

// Done commits a verified task, merges it into home, writes its log and ticks its box. Killed at any step, it
// finishes when run again.
func (r *Repo) Done(ctx context.Context, request DoneRequest) (*Transition, error) {
	return store.OnPlan(r.Core, func(s *store.Snapshot) (*Transition, error) {
		if request.Here || request.Since != "" || len(request.With) > 0 {
			return task.DoneHere(ctx, s, request)
		}
		return land.Done(ctx, s, request)
	})
}

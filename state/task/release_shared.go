package task

import (
	"context"
	"os"
	"slices"

	"github.com/notch/notch/internal/disk"
	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/state/internal/claims"
	"github.com/notch/notch/state/internal/describe"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/flow/workflow"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/remote"
	"github.com/notch/notch/state/internal/reply"
	"github.com/notch/notch/state/internal/repo"
	"github.com/notch/notch/state/internal/store"
	"github.com/notch/notch/state/internal/transition"
)

// handOver releases a task of a shared plan, pushes its work and its parcel, and gives the claim back.
// It neither merges nor pushes home's branch. An unreachable remote stops it before any change.
func handOver(
	ctx context.Context, s *store.Snapshot, request transition.ReasonRequest, release transition.Decision,
) (*reply.Transition, error) {
	if err := transition.RequireReason("release", request.Task, request.Reason); err != nil {
		return nil, err
	}
	if err := s.Repo.RequireWriter(ctx); err != nil {
		return nil, err
	}
	head, err := s.Repo.HomeHead(ctx)
	if err != nil {
		return nil, err
	}
	theirs, err := s.Link().Refresh(ctx, head.Branch)
	if err != nil {
		return nil, err
	}
	s, err = s.Reload()
	if err != nil {
		return nil, err
	}
	id, err := packForRelease(ctx, s, request, head)
	if err != nil {
		return nil, err
	}
	if _, err := transition.StepAside(ctx, s, "release", request, release); err != nil {
		return nil, err
	}
	if err := shareAndFreeClaim(ctx, s, id, theirs); err != nil {
		s.Note("Task %s is released here. This clone keeps its claim until `notch sync` succeeds.", id)
		return nil, err
	}
	s, err = s.Reload()
	if err != nil {
		return nil, err
	}
	if _, err := s.TaskState(id); err != nil {
		return nil, err
	}
	result := describe.Onwards(s, id)
	_, owed := disk.ReadNote[remote.OwedWork](remote.OwedPath(s, id))
	if owed && !slices.Contains(result.Next, "notch sync") {
		result.Next = slices.Insert(result.Next, 0, "notch sync")
	}
	return result, nil
}

// packForRelease checks that the release is allowed, before anything changes, and then commits the work of a task in
// flight for handover.
func packForRelease(
	ctx context.Context, s *store.Snapshot, request transition.ReasonRequest, head git.Head,
) (plan.ID, error) {
	task, state, err := s.Find(request.Task)
	if err != nil {
		return "", err
	}
	if err := s.RequireHome(ctx, state, head); err != nil {
		return "", err
	}
	if err := state.RequireStage(workflow.StageName(request.Stage)); err != nil {
		return "", err
	}
	if !state.InFlight() {
		return task.ID, nil
	}
	if err := remote.PackWork(ctx, s, task.ID, state); err != nil {
		return "", err
	}
	// The release will be the journal's next event.
	owed := remote.OwedWork{Plan: s.File, Task: task.ID, Seq: state.Last.Seq + 1}
	return task.ID, disk.WriteNote(remote.OwedPath(s, task.ID), owed)
}

// shareAndFreeClaim shares what may be shared of a task that has just been released, and then frees its claim.
func shareAndFreeClaim(ctx context.Context, s *store.Snapshot, id plan.ID, theirs git.OID) error {
	unlock, err := s.Repo.Lock(ctx, repo.ClaimsLock)
	if err != nil {
		return err
	}
	defer unlock()
	s, err = s.Reload()
	if err != nil {
		return err
	}
	state, err := s.TaskState(id)
	if err != nil {
		return err
	}
	held := s.Claims.Held[id]
	owed, err := remote.OwesWork(ctx, s, state)
	if err != nil || state.InFlight() || !owed && (held == nil || held.Hold == claims.Lost) {
		return err
	}
	if owed {
		if err := pushOwnWork(ctx, s, state); err != nil {
			return err
		}
	}
	sent, err := remote.SendParcel(ctx, s, state, theirs)
	if err != nil || held == nil {
		return err
	}
	held.Handed = nil
	if free, err := remote.StopUsing(ctx, s, held, sent); err != nil || !free {
		return err
	}
	return s.Link().GiveBack(ctx, []*claims.Held{held})
}

// pushOwnWork pushes a released task's work, unless that would publish a commit which is not the task's.
func pushOwnWork(ctx context.Context, s *store.Snapshot, state flow.Task) error {
	work, err := remote.WorkOf(ctx, s, state)
	if err != nil {
		return err
	}
	if others := slices.Concat(work.Beneath, work.MergedIn); len(others) > 0 {
		s.Note("The work on task %s stays in this clone, since it rests on commits that %s lacks: %s. "+
			"`notch sync` pushes your branch, and shares the work.",
			state.ID, s.Settings.Remote, remote.NameCommits(others))
		return nil
	}
	if err := remote.PushWork(ctx, s, state, work); err != nil {
		return err
	}
	s.Note("Pushed to %s, where any clone can resume it.", s.Settings.Remote)
	return os.RemoveAll(remote.OwedPath(s, plan.ID(state.ID)))
}

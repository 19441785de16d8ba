package state

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/plan"
)

// handOver releases a task of a shared plan, pushes its work and its parcel, and gives the claim back.
// It neither merges nor pushes home's branch. An unreachable remote stops it before any change.
func (l *ledger) handOver(ctx context.Context, request ReasonRequest, release decision) (*Transition, error) {
	if err := requireReason("release", request.Task, request.Reason); err != nil {
		return nil, err
	}
	if err := l.repo.requireWriter(); err != nil {
		return nil, err
	}
	head, err := l.repo.homeHead()
	if err != nil {
		return nil, err
	}
	theirs, err := l.link().refresh(ctx, head.Branch)
	if err != nil {
		return nil, err
	}
	l, err = l.reload()
	if err != nil {
		return nil, err
	}
	id, err := l.packForRelease(request, head)
	if err != nil {
		return nil, err
	}
	if _, err := l.stepAside(ctx, "release", request, release); err != nil {
		return nil, err
	}
	if err := l.passOn(ctx, id, theirs); err != nil {
		l.note("Task %s is released here. This clone keeps its claim until `notch sync` succeeds.", id)
		return nil, err
	}
	l, err = l.reload()
	if err != nil {
		return nil, err
	}
	if _, err := l.state(id); err != nil {
		return nil, err
	}
	result := l.onwards(id)
	if _, owed := readPrivate[owedWork](l.owedPath(id)); owed && !slices.Contains(result.Next, "notch sync") {
		result.Next = slices.Insert(result.Next, 0, "notch sync")
	}
	return result, nil
}

// packForRelease makes the refusals that must come before any change, and then packs the work of a task in flight.
func (l *ledger) packForRelease(request ReasonRequest, head git.Head) (plan.ID, error) {
	task, state, err := l.find(request.Task)
	if err != nil {
		return "", err
	}
	if err := l.requireHome(state, head); err != nil {
		return "", err
	}
	if err := state.RequireStage(flow.StageName(request.Stage)); err != nil {
		return "", err
	}
	if !state.InFlight() {
		return task.ID, nil
	}
	if err := l.packWork(task.ID, state); err != nil {
		return "", err
	}
	// The release will be the journal's next event.
	return task.ID, writePrivate(l.owedPath(task.ID), owedWork{Plan: l.File, Task: task.ID, Seq: state.Last.Seq + 1})
}

// passOn shares what may be shared of a task that has just been released, and then frees its claim.
func (l *ledger) passOn(ctx context.Context, id plan.ID, theirs git.OID) error {
	unlock, err := l.repo.lock(ctx, claimsLock)
	if err != nil {
		return err
	}
	defer unlock()
	l, err = l.reload()
	if err != nil {
		return err
	}
	state, err := l.state(id)
	if err != nil {
		return err
	}
	held := l.claims.held[id]
	owed, err := l.owesWork(state)
	if err != nil || state.InFlight() || !owed && (held == nil || held.Hold == lost) {
		return err
	}
	if owed {
		if err := l.offerWork(ctx, state); err != nil {
			return err
		}
	}
	sent, err := l.sendParcel(ctx, state, theirs)
	if err != nil || held == nil {
		return err
	}
	held.Handed = nil
	if free, err := l.stopUsing(ctx, held, sent); err != nil || !free {
		return err
	}
	return l.link().giveBack(ctx, []*heldClaim{held})
}

// offerWork pushes a released task's work, unless that would publish a commit which is not the task's.
func (l *ledger) offerWork(ctx context.Context, state flow.Task) error {
	work, err := l.workOf(state)
	if err != nil {
		return err
	}
	if others := slices.Concat(work.beneath, work.mergedIn); len(others) > 0 {
		l.note("The work on task %s stays in this clone, since it rests on commits that %s lacks: %s. "+
			"`notch sync` pushes your branch, and shares the work.", state.ID, l.settings.Remote, nameCommits(others))
		return nil
	}
	if err := l.pushWork(ctx, state, work); err != nil {
		return err
	}
	l.note("Pushed to %s, where any clone can resume it.", l.settings.Remote)
	return os.RemoveAll(l.owedPath(plan.ID(state.ID)))
}

// owedWork is the note of a released task whose work has yet to be pushed.
type owedWork struct {
	Plan string  `json:"plan"`
	Task plan.ID `json:"task"`
	// Seq is the length of the journal at the release. Once it is longer, somebody has gone on without this work.
	Seq int `json:"seq"`
}

func (l *ledger) owedPath(id plan.ID) string {
	return l.repo.private("claims", "owed", l.key(), string(id)+".json")
}

// owesWork reports whether the task's work has yet to be pushed, and nobody has taken the task since its release.
func (l *ledger) owesWork(state flow.Task) (bool, error) {
	id := plan.ID(state.ID)
	note, found := readPrivate[owedWork](l.owedPath(id))
	_, claimed := l.claims.seen[l.claimRef(id)]
	if !found || claimed || note.Seq != state.Last.Seq || state.InFlight() {
		return false, nil
	}
	later, err := l.parcelAhead(id)
	return later == nil && err == nil, err
}

// shareOwed pushes the work that releases have kept here.
// The caller has pushed home's branch, and holds the claims lock.
func (s *syncRun) shareOwed(ctx context.Context) error {
	folder := s.repo.private("claims", "owed")
	names, _ := fs.Glob(os.DirFS(folder), "*/*.json")
	for _, name := range names {
		note, found := readPrivate[owedWork](filepath.Join(folder, name))
		if found && note.Task.Valid() && allLocal(note.Plan) && s.repo.exists(note.Plan) {
			l, err := s.ledgerOf(plan.Locate(note.Plan))
			if err != nil {
				return err
			}
			if l.settings.Remote != s.Remote {
				continue
			}
			l.said = s.said
			if err := l.shareReleased(ctx, note.Task); err != nil {
				return err
			}
		}
		if err := os.Remove(filepath.Join(folder, name)); err != nil {
			return err
		}
	}
	return nil
}

func (l *ledger) shareReleased(ctx context.Context, id plan.ID) error {
	state, err := l.state(id)
	if err != nil {
		return err
	}
	owed, err := l.owesWork(state)
	if err != nil {
		return err
	}
	if owed {
		return l.shareWork(ctx, state)
	}
	_, hasWork, err := l.repo.home.Branch(l.handBranch(state))
	if hasWork && l.claims.held[id] == nil {
		l.note("Another clone has gone on with task %s, so this clone's work on it stays here, on branch %s.",
			id, l.handBranch(state))
	}
	return err
}

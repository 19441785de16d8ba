package share

import (
	"context"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/internal/git/remotes"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/claims"
	"github.com/notch/notch/state/internal/config"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/remote"
	"github.com/notch/notch/state/internal/reply"
	"github.com/notch/notch/state/internal/repo"
	"github.com/notch/notch/state/internal/store"
	"github.com/notch/notch/state/internal/worktree"
)

// SyncRequest exchanges commits and claims with the remote.
type SyncRequest struct {
	// Continue settles instead the state files of a merge or a rebase that git has stopped, and asks no remote.
	Continue bool
	// Yield names tasks whose journals give way to the remote's, where the two have diverged.
	Yield []reply.TaskID
	// NoPush only fetches and merges.
	NoPush bool
}

// SyncResult is what Sync did.
type SyncResult struct {
	reply.Reply
	Remote string `json:"remote"`
	Branch string `json:"branch"`
	// Pulled and Pushed count commits. Freed holds the tasks whose claims were given back.
	Pulled int            `json:"pulled"`
	Pushed int            `json:"pushed"`
	Freed  []reply.TaskID `json:"freed"`
	// Checks ran on the merged code. Settled holds the state files that notch merged itself.
	Checks  []reply.Check `json:"checks,omitempty"`
	Settled []string      `json:"settled,omitempty"`
}

// syncTries bounds the rounds of fetch, merge and push that others' pushes can undo.
const syncTries = 12

// Sync fetches home's branch and the claims, merges, pushes, and gives back the claims of tasks
// that have left this clone. It forces no branch. A merge that fails leaves the clone as it was.
func Sync(ctx context.Context, r *repo.Repo, request SyncRequest) (*SyncResult, error) {
	r, err := mended(ctx, r)
	if err != nil {
		return nil, reply.Explain(err)
	}
	s := store.WithoutPlan(r, "sync", sharing(r, r.Config))
	result, err := runSync(ctx, s, request)
	if err != nil {
		e := reply.Explain(err)
		e.Details.Notes = s.Notes.List
		return nil, e
	}
	result.Notes = s.Notes.List
	return result, nil
}

// sharing returns the settings that name a remote: the chosen plan's, those of all plans, or else any plan's.
func sharing(r *repo.Repo, file *config.Config) config.Settings {
	for _, name := range slices.Concat([]string{r.Options.Plan, ""}, file.Overridden()) {
		if settings := file.For(name); settings.Remote != "" {
			return settings
		}
	}
	return file.For("")
}

// syncRun is one sync. Its snapshot lends the settings and takes the notes; the sync itself covers every plan.
type syncRun struct {
	snapshot *store.Snapshot
	SyncRequest
	SyncResult
	remote *claims.Link
	// began is home's commit when the settings were read.
	began git.OID
	// parcels holds the remote's, as of this round's fetch.
	parcels []git.Ref
}

// Pull merges what the remote has, and pushes nothing.
func Pull(ctx context.Context, s *store.Snapshot) error {
	_, err := runSync(ctx, s, SyncRequest{NoPush: true})
	return err
}

func runSync(ctx context.Context, current *store.Snapshot, request SyncRequest) (*SyncResult, error) {
	s := &syncRun{snapshot: current, SyncRequest: request, remote: current.Link()}
	s.SyncResult = SyncResult{Remote: current.Settings.Remote, Freed: []reply.TaskID{}}
	s.Next = []string{"notch next"}
	if request.Continue {
		return &s.SyncResult, s.settle(ctx)
	}
	if err := s.requireReady(ctx); err != nil {
		return nil, err
	}
	unlock, err := current.Repo.Lock(ctx, repo.LandingLock)
	if err != nil {
		return nil, err
	}
	defer unlock()
	for try := range syncTries {
		done, err := s.round(ctx)
		if err != nil {
			// What was merged before the failure stands, and no later sync pulls it again.
			_ = s.clearOvertaken(ctx)
			return nil, err
		}
		if done {
			return &s.SyncResult, s.clearOvertaken(ctx)
		}
		// Clones that have collided must not collide again.
		select {
		case <-time.After(rand.N(min(50*time.Millisecond<<try, 2*time.Second))):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	return nil, fault.Busy(errcode.Moved, "%s on %s moved during each of %d tries to push. Nothing is lost",
		s.Branch, s.Remote, syncTries).
		WithFix("notch sync")
}

func (s *syncRun) requireReady(ctx context.Context) error {
	err := s.snapshot.Repo.RequireWriter(ctx)
	switch operation := s.snapshot.Repo.Home.Operation(ctx); {
	case s.snapshot.Repo.ConfigErr != nil:
		return s.snapshot.Repo.ConfigErr
	case err != nil:
		return err
	case s.Remote == "":
		return fault.BadInput(errcode.NoRemote, "%s names no remote to share the plan through", config.FileName).
			WithFix(`put remote = "origin" at the top of %s`, config.FileName)
	case operation == git.Rebase || operation == git.Merging:
		return fault.Refused(errcode.HomeBusy, "a %s is under way in %s", operation, s.snapshot.Repo.Home.Root).
			WithFix("notch sync --continue")
	}
	return nil
}

// round fetches, merges and pushes once. It is not done if somebody else has moved either side meanwhile.
func (s *syncRun) round(ctx context.Context) (done bool, err error) {
	head, err := s.snapshot.Repo.HomeHead(ctx)
	if err != nil {
		return false, err
	}
	s.Branch = head.Branch
	if s.began == "" {
		s.began = head.Commit
	}
	theirs, err := s.remote.Refresh(ctx, head.Branch)
	if err != nil {
		return false, err
	}
	s.parcels, err = s.snapshot.Repo.Home.Refs().List(ctx, s.remote.Parcels().To)
	if err != nil {
		return false, err
	}
	if err := s.giveWay(ctx); err != nil {
		return false, err
	}
	incoming, err := s.withTakeovers(ctx, theirs)
	if err != nil {
		return false, err
	}
	ours, merged, err := s.merge(ctx, head, incoming)
	if err != nil || !merged {
		return false, err
	}
	worktree.MoveSubmodules(ctx, s.snapshot, head.Commit, ours, git.Checkout{})
	if err := s.takeUpReleased(ctx); err != nil || s.NoPush {
		return true, err
	}
	if ours != theirs {
		if pushed, err := s.push(ctx, ours, theirs); err != nil || !pushed {
			return false, err
		}
	}
	if err := s.freeClaims(ctx, ours); err != nil {
		return false, err
	}
	return true, s.dropParcels(ctx, ours)
}

func (s *syncRun) push(ctx context.Context, ours, theirs git.OID) (bool, error) {
	commits, merges, err := s.snapshot.Repo.Home.Commits().Ahead(ctx, theirs, ours)
	if err != nil {
		return false, err
	}
	if err := s.requireNoRisky(ctx, ours); err != nil {
		return false, err
	}
	if err := s.requireChecked(ctx, ours, theirs, merges); err != nil {
		return false, err
	}
	ref := "refs/heads/" + s.Branch
	rejections, err := s.remote.Push(ctx, true, remotes.Update{Ref: ref, To: ours})
	if rejection, rejected := rejections[ref]; err != nil || rejection.Raced {
		return false, err
	} else if rejected {
		return false, s.remote.BranchRefused(ref, rejection)
	}
	s.Pushed = commits
	return true, s.snapshot.Repo.Home.Refs().Pin(ctx, s.remote.Tracking(s.Branch), ours)
}

// freeClaims gives back the claim of each task that is not in flight here, once the remote has its whole journal and
// its work.
// That is a push of its own, after the branch's: whoever finds a claim gone must also find what was done under it.
func (s *syncRun) freeClaims(ctx context.Context, pushed git.OID) error {
	unlock, err := s.snapshot.Repo.Lock(ctx, repo.ClaimsLock)
	if err != nil {
		return err
	}
	defer unlock()
	if err := s.shareOwed(ctx); err != nil {
		return err
	}
	var idle []*claims.Held
	for _, held := range claims.ReadHeld(s.snapshot.Repo, "*") {
		free, err := s.letGo(ctx, held, pushed)
		if err != nil {
			return err
		} else if free {
			idle, s.Freed = append(idle, held), append(s.Freed, reply.TaskID(held.Task))
		}
	}
	s.Freed = slices.DeleteFunc(s.Freed, func(id reply.TaskID) bool { return id == reply.TaskID(claims.PlanStepID) })
	return s.remote.GiveBack(ctx, idle)
}

// letGo reports whether the claim can be given back, and if so has stopped this clone from using it.
func (s *syncRun) letGo(ctx context.Context, held *claims.Held, pushed git.OID) (bool, error) {
	if held.Task == claims.PlanStepID || !s.snapshot.Repo.Exists(held.Plan) {
		return true, held.Save(claims.Unsure)
	}
	current, err := s.load(plan.Locate(held.Plan))
	if err != nil || current.Settings.Remote != s.Remote {
		return false, err
	}
	state, err := current.TaskState(held.Task)
	switch {
	case err != nil:
		return false, err
	case held.Hold == claims.Lost && !state.InFlight():
		return false, held.Forget()
	case held.Hold == claims.Lost, slices.Contains(slices.Concat(current.InProgress, current.Landing), held.Task):
		return false, nil
	}
	if state.Status != flow.Done {
		held.Handed = nil
	}
	if state.Stage != "" && held.Hold == claims.Sure {
		current = current.NotingTo(s.snapshot)
		if err := remote.ShareWork(ctx, current, state); err != nil {
			return false, err
		}
	}
	return stopUsing(ctx, current, held, pushed)
}

// stopUsing keeps this clone from writing under a claim, if the commit that was pushed has the task's whole journal.
func stopUsing(ctx context.Context, s *store.Snapshot, held *claims.Held, pushed git.OID) (bool, error) {
	unlock, err := s.Repo.Lock(ctx, repo.StateLock)
	if err != nil {
		return false, err
	}
	defer unlock()
	if lead, alike, err := remote.LeadOver(ctx, s, pushed, held.Task); err != nil || lead != 0 || !alike {
		return false, err
	}
	return true, held.Save(claims.Unsure)
}

// clearOvertaken removes what is left here of tasks that another clone has landed.
// Work that is not merged stays, with a note.
func (s *syncRun) clearOvertaken(ctx context.Context) error {
	if s.Pulled == 0 {
		return nil
	}
	plans, err := s.plans(ctx)
	if err != nil {
		return err
	}
	for _, current := range plans {
		current = current.NotingTo(s.snapshot)
		for _, id := range current.Landing {
			held := current.Claims.Held[id]
			if current.Plan.Task(id).Mark == plan.Done && (held == nil || held.Hold == claims.Lost) {
				current.Note("Task %s has landed in another clone.", id)
				if err := yieldTask(ctx, current, id); err != nil {
					return err
				}
				if err := worktree.Remove(ctx, current, current.Replayed[id]); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

package share

import (
	"cmp"
	"context"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/claims"
	"github.com/notch/notch/state/internal/config"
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
	// Merged is true when the branch's work was found in its base, onto which home has moved.
	Merged bool `json:"merged,omitempty"`
}

// syncTries limits how often a sync starts over because somebody else pushed first.
const syncTries = 12

// Sync fetches home's branch and the claims, merges, pushes, and gives back the claims of tasks
// that have left this clone. A merge that fails leaves the clone as it was.
// It forces no branch but that of a pull request which has been merged.
func Sync(ctx context.Context, r *repo.Repo, request SyncRequest) (*SyncResult, error) {
	r, err := afterRecovery(ctx, r)
	if err != nil {
		return nil, reply.Explain(err)
	}
	s := store.WithoutPlan(r, "sync", settingsWithRemote(r, r.Config))
	result, err := runSync(ctx, s, request)
	if err != nil {
		e := reply.Explain(err)
		e.Details.Notes = s.Notes.List
		return nil, e
	}
	result.Notes = s.Notes.List
	return result, nil
}

// settingsWithRemote returns the settings that name a remote: the chosen plan's, those of all plans, or any plan's.
func settingsWithRemote(r *repo.Repo, file *config.Config) config.Settings {
	for _, name := range slices.Concat([]string{r.Options.Plan, ""}, file.Overridden()) {
		if settings := file.For(name); settings.Remote != "" {
			return settings
		}
	}
	return file.For("")
}

// syncRun is one sync, which covers every plan. Its snapshot only provides the settings and collects the notes.
type syncRun struct {
	snapshot *store.Snapshot
	SyncRequest
	SyncResult
	// remote is where the branch is pushed, and claims is where the claims are. They differ only under `notch pr
	// --remote`, or if the plan is not shared, when claims is nil.
	remote, claims *claims.Link
	// again is the command that is running, for a refusal to name.
	again string
	// proposing is true under `notch pr`. proposal is then its request, and base is the base that it chose.
	proposing bool
	proposal  ProposeRequest
	base      Base
	// dryRunBranch is the branch that a dry run would have moved to.
	dryRunBranch string
	// wantsBase has the base brought in, although none of the branch's work is merged.
	wantsBase bool
	// toBase is nil on the base itself.
	toBase *baseState
	// tip is home's commit after the last merge, or in a dry run what it would be.
	tip git.OID
	// startCommit is home's commit when the settings were read.
	startCommit git.OID
	// parcels holds the remote's parcel refs, as of this round's fetch.
	parcels []git.Ref
}

// Pull merges what the remote has, and pushes nothing.
func Pull(ctx context.Context, s *store.Snapshot) error {
	_, err := runSync(ctx, s, SyncRequest{NoPush: true})
	return err
}

// PullBase is Pull, and also merges the branch's base.
func PullBase(ctx context.Context, current *store.Snapshot) error {
	s := newSyncRun(current, SyncRequest{NoPush: true})
	s.wantsBase = true
	_, err := s.run(ctx)
	return err
}

func newSyncRun(current *store.Snapshot, request SyncRequest) *syncRun {
	link := current.Link()
	s := &syncRun{snapshot: current, SyncRequest: request, remote: link, claims: link, again: "notch sync"}
	s.SyncResult = SyncResult{Remote: current.Settings.Remote, Freed: []reply.TaskID{}}
	s.Next = []string{"notch next"}
	return s
}

func runSync(ctx context.Context, current *store.Snapshot, request SyncRequest) (*SyncResult, error) {
	s := newSyncRun(current, request)
	if !request.Continue {
		return s.run(ctx)
	}
	stopped := &settler{snapshot: current, merger: s.merger(ctx)}
	if err := stopped.settle(ctx); err != nil {
		return nil, err
	}
	s.Settled = stopped.settled
	if s.Remote != "" {
		s.Next = []string{"notch sync"}
	}
	return &s.SyncResult, nil
}

func (s *syncRun) run(ctx context.Context) (*SyncResult, error) {
	if err := s.requireReady(ctx); err != nil {
		return nil, err
	}
	unlock, err := s.snapshot.Repo.Lock(ctx, repo.LandingLock)
	if err != nil {
		return nil, err
	}
	defer unlock()
	if err := s.leaveBase(ctx); err != nil {
		return nil, err
	}
	for try := range syncTries {
		done, err := s.round(ctx)
		if err != nil {
			// A merge made before the failure is kept, and no later sync will pull it again, so clean up after it now.
			_ = s.clearLandedElsewhere(ctx)
			return nil, err
		}
		if done {
			return &s.SyncResult, s.clearLandedElsewhere(ctx)
		}
		// Back off for a random time, so that competing clones do not collide again.
		select {
		case <-time.After(rand.N(min(50*time.Millisecond<<try, 2*time.Second))):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	return nil, fault.Busy(errcode.Moved, "%s on %s moved during each of %d tries to push. Nothing is lost",
		s.Branch, s.Remote, syncTries).
		WithFix("%s", s.again)
}

func (s *syncRun) requireReady(ctx context.Context) error {
	err := s.snapshot.Repo.RequireWriter(ctx)
	operation := s.snapshot.Repo.Home.Operation(ctx)
	switch {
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
	head.Branch = cmp.Or(s.dryRunBranch, head.Branch)
	s.Branch = head.Branch
	if s.startCommit == "" {
		s.startCommit = head.Commit
	}
	theirs, err := s.fetch(ctx, head)
	if err != nil {
		return false, err
	}
	if s.proposal.DryRun {
		return true, s.dryRun(ctx, head, theirs)
	}
	if s.claims == s.remote {
		s.parcels, err = s.snapshot.Repo.Home.Refs().List(ctx, s.remote.Parcels().To)
		if err != nil {
			return false, err
		}
	}
	if err := s.yieldLostTasks(ctx); err != nil {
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
	s.tip = ours
	if err := s.noteTakenIn(ctx, ours); err != nil {
		return false, err
	}
	worktree.MoveSubmodules(ctx, s.snapshot, head.Commit, ours, git.Checkout{})
	if err := s.takeUpReleased(ctx); err != nil || s.NoPush {
		return true, err
	}
	if published, err := s.publish(ctx, ours, theirs); err != nil || !published {
		return false, err
	}
	if err := s.freeClaims(ctx, ours); err != nil {
		return false, err
	}
	return true, s.dropParcels(ctx, ours)
}

func (s *syncRun) freeClaims(ctx context.Context, pushed git.OID) error {
	if s.claims == nil {
		return nil
	}
	var base git.OID
	if s.toBase != nil {
		base = s.toBase.tip
	}
	freed, err := remote.FreeClaims(ctx, s.snapshot, s.claims, pushed, base)
	s.Freed = append(s.Freed, freed...)
	return err
}

// clearLandedElsewhere removes what is left here of tasks that another clone has landed.
// Work that is not merged stays, with a note.
func (s *syncRun) clearLandedElsewhere(ctx context.Context) error {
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

package state

import (
	"context"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/state/internal/config"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/plan"
)

// SyncRequest exchanges commits and claims with the remote.
type SyncRequest struct {
	// Continue settles instead the state files of a merge or a rebase that git has stopped, and asks no remote.
	Continue bool
	// Yield names tasks whose journals give way to the remote's, where the two have diverged.
	Yield []TaskID
	// NoPush only fetches and merges.
	NoPush bool
}

// SyncResult is what Sync did.
type SyncResult struct {
	Reply
	Remote string `json:"remote"`
	Branch string `json:"branch"`
	// Pulled and Pushed count commits. Freed holds the tasks whose claims were given back.
	Pulled int      `json:"pulled"`
	Pushed int      `json:"pushed"`
	Freed  []TaskID `json:"freed"`
	// Checks ran on the merged code. Settled holds the state files that notch merged itself.
	Checks  []Check  `json:"checks,omitempty"`
	Settled []string `json:"settled,omitempty"`
}

// syncTries bounds the rounds of fetch, merge and push that others' pushes can undo.
const syncTries = 12

// Sync fetches home's branch and the claims, merges, pushes, and gives back the claims of tasks
// that have left this clone. It forces no branch. A merge that fails leaves the clone as it was.
func (r *Repo) Sync(ctx context.Context, request SyncRequest) (*SyncResult, error) {
	r, err := r.mended(ctx)
	if err != nil {
		return nil, explain(err)
	}
	l := &ledger{
		choice: choice{Location: plan.Locate("sync.md")}, repo: r, settings: r.sharing(r.config),
		said: &remarks{}, sites: map[plan.ID]site{},
	}
	result, err := l.sync(ctx, request)
	if err != nil {
		e := explain(err)
		e.Details.Notes = l.said.notes
		return nil, e
	}
	result.Notes = l.said.notes
	return result, nil
}

// sharing returns the settings that name a remote: the chosen plan's, those of all plans, or else any plan's.
func (r *Repo) sharing(file *config.Config) config.Settings {
	for _, name := range slices.Concat([]string{r.options.Plan, ""}, file.Overridden()) {
		if settings := file.For(name); settings.Remote != "" {
			return settings
		}
	}
	return file.For("")
}

// syncRun is one sync. Its ledger lends the settings and takes the notes; the sync itself covers every plan.
type syncRun struct {
	*ledger
	SyncRequest
	SyncResult
	remote *link
	// began is home's commit when the settings were read.
	began git.OID
	// parcels holds the remote's, as of this round's fetch.
	parcels []git.Ref
}

// pull merges what the remote has, and pushes nothing.
func (l *ledger) pull(ctx context.Context) error {
	_, err := l.sync(ctx, SyncRequest{NoPush: true})
	return err
}

func (l *ledger) sync(ctx context.Context, request SyncRequest) (*SyncResult, error) {
	s := &syncRun{ledger: l, SyncRequest: request, remote: l.link(), SyncResult: SyncResult{Remote: l.settings.Remote, Freed: []TaskID{}}}
	s.Next = []string{"notch next"}
	if request.Continue {
		return &s.SyncResult, s.settle(ctx)
	}
	if err := s.requireReady(); err != nil {
		return nil, err
	}
	unlock, err := l.repo.lock(ctx, landingLock)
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
	return nil, fault.New(fault.Busy, "moved", "%s on %s moved during each of %d tries to push. Nothing is lost", s.Branch, s.Remote, syncTries).WithFix("notch sync")
}

func (s *syncRun) requireReady() error {
	err := s.repo.requireWriter()
	switch operation := s.repo.home.Operation(); {
	case s.repo.configErr != nil:
		return s.repo.configErr
	case err != nil:
		return err
	case s.Remote == "":
		return fault.New(fault.BadInput, "no_remote", "%s names no remote to share the plan through", config.FileName).WithFix(`put remote = "origin" at the top of %s`, config.FileName)
	case operation == git.Rebase || operation == git.Merging:
		return fault.New(fault.Refused, "home_busy", "a %s is under way in %s", operation, s.repo.home.Root).WithFix("notch sync --continue")
	}
	return nil
}

// round fetches, merges and pushes once. It is not done if somebody else has moved either side meanwhile.
func (s *syncRun) round(ctx context.Context) (done bool, err error) {
	head, err := s.repo.homeHead()
	if err != nil {
		return false, err
	}
	s.Branch = head.Branch
	if s.began == "" {
		s.began = head.Commit
	}
	theirs, err := s.remote.refresh(ctx, head.Branch)
	if err != nil {
		return false, err
	}
	s.parcels, err = s.repo.home.Refs(s.remote.parcels().To)
	if err != nil {
		return false, err
	}
	incoming, err := s.withTakeovers(theirs)
	if err != nil {
		return false, err
	}
	ours, merged, err := s.merge(ctx, head, incoming)
	if err != nil || !merged {
		return false, err
	}
	s.moveSubmodules(ctx, head.Commit, ours, git.Checkout{})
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
	commits, merges, err := s.repo.home.Ahead(theirs, ours)
	if err != nil {
		return false, err
	}
	if err := s.requireNoRisky(ours, theirs); err != nil {
		return false, err
	}
	if err := s.requireChecked(ctx, ours, theirs, merges); err != nil {
		return false, err
	}
	ref := "refs/heads/" + s.Branch
	rejections, err := s.remote.Push(ctx, true, git.Update{Ref: ref, To: ours})
	if rejection, rejected := rejections[ref]; err != nil || rejection.Raced {
		return false, err
	} else if rejected {
		return false, s.remote.branchRefused(ref, rejection)
	}
	s.Pushed = commits
	return true, s.repo.home.Pin(s.remote.Tracking(s.Branch), ours)
}

func (k *link) branchRefused(ref string, rejection git.Rejection) error {
	return fault.New(fault.Refused, "push_refused", "the push of %s to %s was refused. Nothing is lost, and this clone keeps its claims. git says:\n%s", ref, k.Name, rejection.Said).
		WithFix("put that right, then: notch sync")
}

// freeClaims gives back the claim of each task that is not in flight here, once the remote has its whole journal and its work.
// That is a push of its own, after the branch's: whoever finds a claim gone must also find what was done under it.
func (s *syncRun) freeClaims(ctx context.Context, pushed git.OID) error {
	unlock, err := s.repo.lock(ctx, claimsLock)
	if err != nil {
		return err
	}
	defer unlock()
	if err := s.shareOwed(ctx); err != nil {
		return err
	}
	var idle []*heldClaim
	for _, held := range s.repo.heldClaims("*") {
		free, err := s.letGo(ctx, held, pushed)
		if err != nil {
			return err
		} else if free {
			idle, s.Freed = append(idle, held), append(s.Freed, TaskID(held.Task))
		}
	}
	s.Freed = slices.DeleteFunc(s.Freed, func(id TaskID) bool { return id == TaskID(dutyID) })
	return s.remote.giveBack(ctx, idle)
}

// letGo reports whether the claim can be given back, and if so has stopped this clone from using it.
func (s *syncRun) letGo(ctx context.Context, held *heldClaim, pushed git.OID) (bool, error) {
	if held.Task == dutyID || !s.repo.exists(held.Plan) {
		return true, held.save(unsure)
	}
	l, err := s.ledgerOf(plan.Locate(held.Plan))
	if err != nil || l.settings.Remote != s.Remote {
		return false, err
	}
	state, err := l.state(held.Task)
	switch {
	case err != nil:
		return false, err
	case held.Hold == lost && !state.InFlight():
		return false, held.forget()
	case held.Hold == lost, slices.Contains(slices.Concat(l.flying, l.landing), held.Task):
		return false, nil
	}
	if state.Status != flow.Done {
		held.Handed = nil
	}
	if state.Stage != "" && held.Hold == sure {
		l.said = s.said
		if err := l.shareWork(ctx, state); err != nil {
			return false, err
		}
	}
	return l.stopUsing(ctx, held, pushed)
}

// stopUsing keeps this clone from writing under a claim, if the commit that was pushed has the task's whole journal.
func (l *ledger) stopUsing(ctx context.Context, held *heldClaim, pushed git.OID) (bool, error) {
	unlock, err := l.repo.lock(ctx, stateLock)
	if err != nil {
		return false, err
	}
	defer unlock()
	if lead, alike, err := l.leadOver(pushed, held.Task); err != nil || lead != 0 || !alike {
		return false, err
	}
	return true, held.save(unsure)
}

// clearOvertaken removes what is left here of tasks that another clone has landed. Work that is not merged stays, with a note.
func (s *syncRun) clearOvertaken(ctx context.Context) error {
	if s.Pulled == 0 {
		return nil
	}
	ledgers, err := s.ledgers()
	if err != nil {
		return err
	}
	for _, l := range ledgers {
		l.said = s.said
		for _, id := range l.landing {
			if held := l.claims.held[id]; l.plan.Task(id).Mark == plan.Done && (held == nil || held.Hold == lost) {
				l.note("Task %s has landed in another clone.", id)
				if err := l.clearSite(ctx, l.replayed[id]); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

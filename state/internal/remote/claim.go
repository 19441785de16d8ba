package remote

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"io/fs"
	"slices"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/internal/git/remotes"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/claims"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/repo"
	"github.com/notch/notch/state/internal/statemerge"
	"github.com/notch/notch/state/internal/store"
)

// Transact runs a transaction, and makes each claim that the decision turns out to need. The remote is
// never asked under the state lock. A claim that the transition did not use is given back.
func Transact(ctx context.Context, s *store.Snapshot, decide func(*store.Transaction) error) (*store.Snapshot, error) {
	after, err := s.Transact(ctx, decide)
	needed, stopped := errors.AsType[store.ClaimNeeded](err)
	if !stopped {
		return after, err
	}
	unlock, err := s.Repo.Lock(ctx, repo.ClaimsLock)
	if err != nil {
		return nil, err
	}
	defer unlock()
	var made []*claims.Held
	for stopped {
		var held *claims.Held
		held, err = acquire(ctx, s, needed.Task)
		if held != nil {
			made = append(made, held)
		}
		if err != nil {
			break
		}
		after, err = s.Transact(ctx, decide)
		needed, stopped = errors.AsType[store.ClaimNeeded](err)
	}
	used := func(held *claims.Held) bool { return err == nil && slices.Contains(after.Recorded, held.Task) }
	made = slices.DeleteFunc(made, used)
	withdrawErr := giveBackUnused(ctx, s, made)
	if err != nil {
		return after, err
	}
	return after, withdrawErr
}

// giveBackUnused releases claims under which nothing was written. The next sync retries any that fail.
func giveBackUnused(ctx context.Context, s *store.Snapshot, made []*claims.Held) error {
	for _, held := range made {
		held.Handed = nil
		if err := held.Save(claims.Unsure); err != nil {
			return err
		}
	}
	landed := map[*claims.Held]string{}
	var fresh []*claims.Held
	for _, held := range made {
		if held.Landed == "" {
			fresh = append(fresh, held)
		} else {
			landed[held] = held.Landed
		}
	}
	_ = s.Link().LeaveLanded(context.WithoutCancel(ctx), landed)
	_ = s.Link().GiveBack(context.WithoutCancel(ctx), fresh)
	return nil
}

// acquire claims a task on the remote. It returns the claim if that was made, even with an error.
func acquire(ctx context.Context, s *store.Snapshot, id plan.ID) (*claims.Held, error) {
	s, err := s.Reload()
	if err != nil || s.HoldsClaim(id) {
		return nil, err
	}
	head, err := s.Repo.HomeHead(ctx)
	if err != nil {
		return nil, err
	}
	held, theirs, err := claimOrResume(ctx, s, id, head)
	if err != nil {
		return held, err
	}
	if err := requireUnmerged(ctx, s, id, head); err != nil {
		return held, err
	}
	if err := RequireCurrent(ctx, s, id, head, theirs); err != nil {
		return held, err
	}
	s, err = TakeUpParcel(ctx, s, id)
	if err != nil {
		return held, err
	}
	if state, _ := s.TaskState(id); state.InFlight() {
		return held, s.RefuseClaimedElsewhere(id)
	}
	if err := TakeUpWork(ctx, s, held, head); err != nil {
		return held, err
	}
	return held, held.Save(claims.Sure)
}

// claimTries bounds the pushes of a claim that others take and give back meanwhile.
const claimTries = 3

// PushClaim creates the claim's ref on the remote, or replaces it if it is at the commit over. The push is conditional,
// so only one clone wins. It also returns the tip of the remote's branch. The same push checks that the branch has not
// moved and that the task has no parcel, so in the usual case no fetch is needed.
func PushClaim(
	ctx context.Context, s *store.Snapshot, id plan.ID, branch string, over git.OID,
) (*claims.Held, git.OID, error) {
	k := s.Link()
	earlier := s.Claims.Held[id]
	held, err := newClaimCommit(ctx, s, id, over)
	if err != nil {
		return nil, "", err
	}
	theirs, err := k.SeenTip(ctx, branch)
	if err != nil {
		return nil, "", err
	}
	for range claimTries {
		updates := []remotes.Update{
			{Ref: held.Ref, To: held.Commit, Exact: true, From: over},
			{Ref: k.Parcels().From + ParcelName(s, id), Absent: true},
		}
		if theirs != "" {
			unmoved := remotes.Update{Ref: "refs/heads/" + branch, To: theirs, Exact: true, From: theirs}
			updates = append(updates, unmoved)
		}
		rejections, err := k.Push(ctx, false, updates...)
		if err != nil {
			// The push may have arrived all the same, so the note stays for the next start or sync.
			return nil, "", err
		}
		rejection, rejected := rejections[held.Ref]
		if len(rejections) > 0 || theirs == "" {
			theirs, err = k.FetchClaims(ctx, branch)
		}
		if !rejected {
			return held, theirs, err
		}
		s = s.WithSeenClaims()
		_, taken := s.Claims.Seen[held.Ref]
		if err == nil && !taken && rejection.Raced {
			continue
		}
		if err := held.GiveWayTo(earlier); err != nil {
			return nil, "", err
		}
		if err != nil {
			return nil, "", err
		}
		if taken {
			return nil, "", s.RefuseClaimedElsewhere(id)
		}
		return nil, "", k.Refused(held.Ref, rejection)
	}
	return held, "", fault.Busy(errcode.Moved,
		"the claim on task %s changed hands during each of %d tries", id, claimTries).
		WithFix("notch sync")
}

// newClaimCommit creates the claim's commit and records it locally before the push, so that a kill never leaves a claim
// on the remote that this clone does not know about.
func newClaimCommit(ctx context.Context, s *store.Snapshot, id plan.ID, over git.OID) (*claims.Held, error) {
	held := s.Claims.Held[id]
	cutOff := held != nil && held.Hold == claims.Unsure && held.Ref == s.ClaimRef(id)
	if cutOff && over == "" && s.Repo.Home.Refs().Has(ctx, held.Commit) {
		return held, nil
	}
	actor, _ := s.Repo.Actor(ctx)
	subject, err := json.Marshal(claims.Seen{Holder: actor, Nonce: rand.Text()})
	if err != nil {
		return nil, err
	}
	file := s.Repo.Private("claims", "held", s.Local.Key, string(id)+".json")
	held = &claims.Held{Plan: s.File, Task: id, Ref: s.ClaimRef(id), File: file}
	var parents []git.OID
	if over != "" {
		parents = append(parents, over)
	}
	held.Commit, err = s.Repo.Home.Commits().Write(ctx, "", string(subject), parents...)
	if err != nil {
		return nil, err
	}
	return held, held.Save(claims.Unsure)
}

// RequireCurrent refuses a task that has moved on the remote since this clone last merged.
func RequireCurrent(ctx context.Context, s *store.Snapshot, id plan.ID, head git.Head, theirs git.OID) error {
	if theirs == "" || s.Repo.Home.Commits().Contains(ctx, head.Commit, theirs) {
		return nil
	}
	blobs := s.Repo.Home.Blobs(ctx)
	defer blobs.Close()
	ours, _ := s.ReadJournal(s.Journal(id))
	journal, err := blobs.At(theirs)(s.Journal(id))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	text, err := blobs.At(theirs)(s.File)
	if errors.Is(err, fs.ErrNotExist) {
		// A plan that is new here is not on the remote either.
		base, _ := s.Repo.Home.Commits().MergeBase(ctx, head.Commit, theirs)
		if _, shared, _ := s.Repo.Home.Refs().Resolve(ctx, string(base)+":"+s.File); base != "" && shared {
			return fault.Refused(errcode.PlanGone, "%s has been archived or removed on %s, and this clone is behind",
				s.File, s.Settings.Remote).
				WithFix("notch sync")
		}
	}
	lead, alike := statemerge.CompareJournals(ours, journal)
	there, err := s.Dialect().Parse(text)
	doneThere := err == nil && there.Task(id) != nil && there.Task(id).Mark == plan.Done
	if doneThere && lead <= 0 && s.Plan.Task(id).Mark != plan.Done {
		return fault.Refused(errcode.AlreadyDone, "task %s is done on %s, and this clone is behind",
			id, s.Settings.Remote).
			WithFix("notch sync")
	}
	// The work that goes with a parcel may need code that only the remote's branch has.
	released, err := parcelAhead(ctx, s, id)
	if err != nil {
		return err
	}
	if lead < 0 || !alike || released != nil {
		return fault.Refused(errcode.Behind, "task %s has moved on %s, and this clone is behind",
			id, s.Settings.Remote).
			WithFix("notch sync")
	}
	return nil
}

// RequireClaimStands refuses to land a task that has been taken over.
// Offline it lets the task land, and Sync then finds out.
func RequireClaimStands(ctx context.Context, s *store.Snapshot, id plan.ID) error {
	held := s.Claims.Held[id]
	if held == nil || held.Hold != claims.Sure {
		return nil
	}
	k := s.Link()
	tip, err := k.Tip(ctx, held.Ref)
	if err != nil || tip == held.Commit {
		if ctx.Err() == nil && err != nil {
			s.Note("%s cannot be reached, so the task lands here alone for now.", k.Name)
		}
		return ctx.Err()
	}
	if _, err := k.Refresh(ctx, s.Replayed[id].Claim.Home); err != nil {
		return err
	}
	held.Hold = claims.Lost
	return s.WithSeenClaims().RefuseClaimedElsewhere(id)
}

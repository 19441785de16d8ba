package state

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"io/fs"
	"slices"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/state/internal/blend"
	"github.com/notch/notch/state/internal/config"
	"github.com/notch/notch/state/internal/plan"
)

// claimNeeded stops a decision that would add to the journal of a task which this clone does not hold.
type claimNeeded struct{ task plan.ID }

func (e claimNeeded) Error() string { return "task " + string(e.task) + " needs its claim" }

func (l *ledger) requireClaim(id plan.ID) error {
	if l.holds(id) {
		return nil
	}
	return claimNeeded{id}
}

// writeClaiming is write, and makes each claim that the decision turns out to need. The remote is
// never asked under the state lock. A claim that the transition did not use is given back.
func (l *ledger) writeClaiming(ctx context.Context, decide func(*transaction) error) (*ledger, error) {
	after, err := l.write(ctx, decide)
	needed, stopped := errors.AsType[claimNeeded](err)
	if !stopped {
		return after, err
	}
	unlock, err := l.repo.lock(ctx, claimsLock)
	if err != nil {
		return nil, err
	}
	defer unlock()
	var made []*heldClaim
	for stopped {
		var held *heldClaim
		if held, err = l.acquire(ctx, needed.task); held != nil {
			made = append(made, held)
		}
		if err != nil {
			break
		}
		after, err = l.write(ctx, decide)
		needed, stopped = errors.AsType[claimNeeded](err)
	}
	made = slices.DeleteFunc(made, func(held *heldClaim) bool { return err == nil && slices.Contains(after.recorded, held.Task) })
	withdrawErr := l.withdraw(ctx, made)
	if err != nil {
		return after, err
	}
	return after, withdrawErr
}

// withdraw gives back claims under which nothing was written. Any that it cannot, the next sync does.
func (l *ledger) withdraw(ctx context.Context, claims []*heldClaim) error {
	for _, held := range claims {
		held.Handed = nil
		if err := held.save(unsure); err != nil {
			return err
		}
	}
	_ = l.link().giveBack(context.WithoutCancel(ctx), claims)
	return nil
}

// acquire claims a task on the remote. It returns the claim if that was made, even with an error.
func (l *ledger) acquire(ctx context.Context, id plan.ID) (*heldClaim, error) {
	l, err := l.reload()
	if err != nil || l.holds(id) {
		return nil, err
	}
	head, err := l.repo.homeHead()
	if err != nil {
		return nil, err
	}
	held, theirs, err := l.pushClaim(ctx, id, head.Branch, "")
	if err != nil {
		return held, err
	}
	if err := l.requireCurrent(id, head, theirs); err != nil {
		return held, err
	}
	l, err = l.takeUpParcel(ctx, id)
	if err != nil {
		return held, err
	}
	if state, _ := l.state(id); state.InFlight() {
		return held, l.claimedAbroad(id)
	}
	if err := l.takeUpWork(ctx, held, head); err != nil {
		return held, err
	}
	return held, held.save(sure)
}

// claimTries bounds the pushes of a claim that others take and give back meanwhile.
const claimTries = 3

// pushClaim creates the claim's ref, or replaces the commit over, so the remote picks one winner.
// It returns the remote's branch as it stood once the claim was made. That takes no second
// round trip while the branch has not moved and the task has no parcel: the push also names both.
func (l *ledger) pushClaim(ctx context.Context, id plan.ID, branch string, over git.OID) (*heldClaim, git.OID, error) {
	k := l.link()
	earlier := l.claims.held[id]
	held, err := l.newClaimCommit(id, over)
	if err != nil {
		return nil, "", err
	}
	theirs, err := k.tip(branch)
	if err != nil {
		return nil, "", err
	}
	for range claimTries {
		updates := []git.Update{
			{Ref: held.Ref, To: held.Commit, Exact: true, From: over},
			{Ref: k.parcels().From + l.parcelName(id), Absent: true},
		}
		if theirs != "" {
			updates = append(updates, git.Update{Ref: "refs/heads/" + branch, To: theirs, Exact: true, From: theirs})
		}
		rejections, err := k.Push(ctx, false, updates...)
		if err != nil {
			// The push may have arrived all the same, so the note stays for the next start or sync.
			return nil, "", err
		}
		rejection, rejected := rejections[held.Ref]
		if len(rejections) > 0 || theirs == "" {
			theirs, err = k.fetch(ctx, branch)
		}
		if !rejected {
			return held, theirs, err
		}
		l.claims.seen = k.seen()
		_, taken := l.claims.seen[held.Ref]
		if err == nil && !taken && rejection.Raced {
			continue
		}
		if err := held.giveWayTo(earlier); err != nil {
			return nil, "", err
		}
		if err != nil {
			return nil, "", err
		}
		if taken {
			return nil, "", l.claimedAbroad(id)
		}
		return nil, "", k.refused(held.Ref, rejection)
	}
	return held, "", fault.New(fault.Busy, "moved", "the claim on task %s changed hands during each of %d tries", id, claimTries).WithFix("notch sync")
}

// giveWayTo forgets a claim that the remote did not take, and puts back the note of a lost one that it had replaced.
func (h *heldClaim) giveWayTo(earlier *heldClaim) error {
	if earlier != nil && earlier.Hold == lost {
		return earlier.save(lost)
	}
	return h.forget()
}

// newClaimCommit notes the claim before it is pushed, so that a kill leaves none that this clone does not know.
func (l *ledger) newClaimCommit(id plan.ID, over git.OID) (*heldClaim, error) {
	if held := l.claims.held[id]; held != nil && held.Hold == unsure && held.Ref == l.claimRef(id) && over == "" && l.repo.home.Has(held.Commit) {
		return held, nil
	}
	actor, _ := l.repo.actor()
	subject, err := json.Marshal(seenClaim{Holder: actor, Nonce: rand.Text()})
	if err != nil {
		return nil, err
	}
	held := &heldClaim{Plan: l.File, Task: id, Ref: l.claimRef(id), file: l.repo.private("claims", "held", l.key(), string(id)+".json")}
	if held.Commit, err = l.repo.home.CommitOn("", string(subject), slices.DeleteFunc([]git.OID{over}, func(c git.OID) bool { return c == "" })...); err != nil {
		return nil, err
	}
	return held, held.save(unsure)
}

func (k *link) refused(ref string, rejection git.Rejection) error {
	return fault.New(fault.Refused, "push_refused", "%s refuses %s:\n%s", k.Name, ref, rejection.Said).
		WithFix(`get leave to push that ref; for a host that takes only branches, set claim_prefix = "refs/heads/notch-claims" in %s`, config.FileName)
}

// requireCurrent refuses a task that has moved on the remote since this clone last merged.
func (l *ledger) requireCurrent(id plan.ID, head git.Head, theirs git.OID) error {
	if theirs == "" || l.repo.home.Contains(head.Commit, theirs) {
		return nil
	}
	blobs := l.repo.home.Blobs()
	defer blobs.Close()
	ours, _ := l.repo.read(l.Journal(id))
	journal, err := blobs.At(theirs)(l.Journal(id))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	text, err := blobs.At(theirs)(l.File)
	if errors.Is(err, fs.ErrNotExist) {
		// A plan that is new here is not on the remote either.
		base, _ := l.repo.home.MergeBase(head.Commit, theirs)
		if _, shared, _ := l.repo.home.Resolve(string(base) + ":" + l.File); base != "" && shared {
			return fault.New(fault.Refused, "plan_gone", "%s has been archived or removed on %s, and this clone is behind", l.File, l.settings.Remote).WithFix("notch sync")
		}
	}
	lead, alike := blend.Lead(ours, journal)
	if there, err := plan.Parse(text); err == nil && lead <= 0 && there.Task(id) != nil && there.Task(id).Mark == plan.Done && l.plan.Task(id).Mark != plan.Done {
		return fault.New(fault.Refused, codeDoneThere, "task %s is done on %s, and this clone is behind", id, l.settings.Remote).WithFix("notch sync")
	}
	// The work that goes with a parcel may need code that only the remote's branch has.
	released, err := l.parcelAhead(id)
	if err != nil {
		return err
	}
	if lead < 0 || !alike || released != nil {
		return fault.New(fault.Refused, codeBehind, "task %s has moved on %s, and this clone is behind", id, l.settings.Remote).WithFix("notch sync")
	}
	return nil
}

const (
	codeDoneThere Code = "already_done"
	codeBehind    Code = "behind"
)

// requireClaimStands refuses to land a task that has been taken over. Offline it lets the task land, and Sync then finds out.
func (l *ledger) requireClaimStands(ctx context.Context, id plan.ID) error {
	held := l.claims.held[id]
	if held == nil || held.Hold != sure {
		return nil
	}
	k := l.link()
	tip, err := k.Tip(ctx, held.Ref)
	if err != nil || tip == held.Commit {
		if ctx.Err() == nil && err != nil {
			l.note("%s cannot be reached, so the task lands here alone for now.", k.Name)
		}
		return ctx.Err()
	}
	if _, err := k.refresh(ctx, l.replayed[id].Claim.Home); err != nil {
		return err
	}
	held.Hold, l.claims.seen = lost, k.seen()
	return l.claimedAbroad(id)
}

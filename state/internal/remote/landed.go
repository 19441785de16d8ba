package remote

import (
	"context"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/claims"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/journal"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/reply"
	"github.com/notch/notch/state/internal/store"
)

// claimOrResume is PushClaim, but also replaces a claim that is only waiting for the merge of a landing that this clone
// has, or has undone. That lets a task be redone while its pull request is open.
func claimOrResume(ctx context.Context, s *store.Snapshot, id plan.ID, head git.Head) (*claims.Held, git.OID, error) {
	held, theirs, refusal := PushClaim(ctx, s, id, head.Branch, "")
	if refusal == nil || reply.Explain(refusal).Code != errcode.Claimed {
		return held, theirs, refusal
	}
	s = s.WithSeenClaims()
	waiting := s.Claims.Seen[s.ClaimRef(id)]
	if !waiting.AwaitsMerge() {
		return nil, "", refusal
	}
	if !hasItsLanding(s, id) && !s.Link().LeftOn(s.ClaimRef(id), head.Branch) {
		return nil, "", preferBehind(ctx, s, id, head, refusal)
	}
	held, theirs, err := PushClaim(ctx, s, id, head.Branch, waiting.Commit)
	if held != nil {
		held.Landed = waiting.Landed
	}
	return held, theirs, err
}

// preferBehind returns the refusal, unless the task has landed on home's own branch and a sync would show that.
func preferBehind(ctx context.Context, s *store.Snapshot, id plan.ID, head git.Head, refusal error) error {
	theirs, err := s.Link().SeenTip(ctx, head.Branch)
	if err != nil {
		return err
	}
	if err := RequireCurrent(ctx, s, id, head, theirs); err != nil {
		return err
	}
	return refusal
}

// hasItsLanding reports whether the task's claim waits for the merge of a landing that this clone has.
func hasItsLanding(s *store.Snapshot, id plan.ID) bool {
	claim := s.Claims.Seen[s.ClaimRef(id)]
	if !claim.AwaitsMerge() {
		return false
	}
	state, err := s.Journals.Task(id)
	return err == nil && state.Landed != nil && state.Landed.Landing.LogID == claim.Landed
}

// requireUnmerged refuses a task that another branch has already merged into the remote's default branch. Its claim is
// free by then, so nothing else would stop it from being done twice.
func requireUnmerged(ctx context.Context, s *store.Snapshot, id plan.ID, head git.Head) error {
	k := s.Link()
	base, err := k.KnownDefault(ctx)
	if err != nil || base == "" || base == head.Branch {
		return err
	}
	if err := k.Fetch(ctx, k.Branches(base)); err != nil {
		return err
	}
	tip, err := k.SeenTip(ctx, base)
	if err != nil || tip == "" || s.Repo.Home.Commits().Contains(ctx, head.Commit, tip) {
		return err
	}
	lead, alike, err := LeadOver(ctx, s, tip, id)
	if err != nil || lead >= 0 || !alike {
		return err
	}
	blobs := s.Repo.Home.Blobs(ctx)
	defer blobs.Close()
	there, err := journal.NewReader(s.Location, blobs.At(tip)).Task(id)
	if err != nil || there.Status != flow.Done {
		return err
	}
	merge := shell.Join("git", "-C", s.Repo.Home.Root, "merge", "--no-edit", k.Tracking(base))
	return fault.Refused(errcode.AlreadyMerged, "task %s is done on %s of %s, and %s is behind that",
		id, base, k.Name, head.Branch).
		WithFix("%s; notch sync --continue", merge)
}

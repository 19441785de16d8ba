package share

import (
	"context"
	"slices"

	"github.com/notch/notch/internal/disk"
	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/store"
	"github.com/notch/notch/state/internal/store/lookup"
	"github.com/notch/notch/state/internal/transition"
)

// leaveBase moves the unpushed work of a checkout that is on the base, or on the remote's default branch, to a branch
// of its own. No file changes. It also finishes a move that was cut off.
func (s *syncRun) leaveBase(ctx context.Context) error {
	head, err := s.snapshot.Repo.HomeHead(ctx)
	if err != nil {
		return err
	}
	if s.proposing {
		head, err = s.branchOff(ctx, head)
	}
	if err != nil || s.proposal.DryRun {
		return err
	}
	return s.finishLeaving(ctx, head.Branch)
}

// branchOff chooses the base, and returns the branch that is to be proposed.
func (s *syncRun) branchOff(ctx context.Context, head git.Head) (_ git.Head, err error) {
	home := s.snapshot.Repo.Home
	s.base, err = s.chooseBase(ctx, head)
	if err != nil {
		return head, err
	}
	if head.Branch != s.base.Branch {
		if usual, err := s.remote.KnownDefault(ctx); err != nil || head.Branch != usual {
			return head, err
		}
	}
	baseTip, err := s.fetchOne(ctx, s.base)
	if err != nil {
		return head, err
	}
	if baseTip == "" {
		return head, s.missingBase(ctx, s.base)
	}
	plans, err := s.plans(ctx)
	if err != nil {
		return head, err
	}
	work, err := s.withUncommittedState(ctx, plans, head)
	if err != nil {
		return head, err
	}
	onBase := s.base == Base{s.Remote, head.Branch}
	if onBase && !s.proposal.Early && home.Commits().Contains(ctx, baseTip, work) {
		return head, nil
	}
	branch, err := s.branchName(ctx, plans, baseTip, work)
	if err != nil {
		return head, err
	}
	if s.proposal.DryRun {
		s.snapshot.Note("The work that is not pushed would move from %s to the branch %s.", head.Branch, branch)
		s.dryRunBranch = branch
		return head, nil
	}
	if err := s.noteLeaving(ctx, head, branch); err != nil {
		return head, err
	}
	return git.Head{Branch: branch, Commit: head.Commit}, home.BranchOff(ctx, branch)
}

// branchName names a branch for the plan that was asked for, or else for the first that the work has moved.
func (s *syncRun) branchName(ctx context.Context, plans []*store.Snapshot, base, work git.OID) (string, error) {
	r := s.snapshot.Repo
	prefix := s.branchPrefix(ctx)
	name := func(current *store.Snapshot) string { return prefix + git.RefName(current.Slug()) }
	if r.Options.Plan == "" {
		touched, err := r.Home.Commits().Touched(ctx, base, work)
		if err != nil {
			return "", err
		}
		for _, current := range plans {
			if slices.ContainsFunc(touched, current.Owns) {
				return name(current), nil
			}
		}
	}
	chosen, err := lookup.Choose(r)
	if err != nil && r.Options.Plan == "" && len(plans) == 0 {
		return prefix + "work", nil // every plan is archived
	}
	if err != nil {
		return "", err
	}
	return name(chosen), nil
}

// branchPrefix returns "notch/", or "notch-" if a branch called notch exists, since git cannot have both that branch
// and branches under it.
func (s *syncRun) branchPrefix(ctx context.Context) string {
	for _, ref := range []string{"refs/heads/notch", s.remote.Tracking("notch")} {
		if _, exists, _ := s.snapshot.Repo.Home.Refs().Resolve(ctx, ref); exists {
			return "notch-"
		}
	}
	return "notch/"
}

// noteLeaving records the move before it is made, with what a local branch of that name holds.
func (s *syncRun) noteLeaving(ctx context.Context, head git.Head, branch string) error {
	home := s.snapshot.Repo.Home
	note := s.readNote(branch)
	note.Base, note.Left = s.base, head
	earlier, exists, err := home.Refs().Branch(ctx, branch)
	if err != nil {
		return err
	}
	if exists && !home.Commits().Contains(ctx, head.Commit, earlier) {
		note.Earlier = earlier
		if err := home.Refs().Pin(ctx, keptRef(earlier), earlier); err != nil {
			return err
		}
	}
	return disk.WriteNote(branchNotePath(s.snapshot.Repo, s.Remote, branch), note)
}

// finishLeaving moves the tasks in flight to the new branch, and resets the old branch to what the remote has.
func (s *syncRun) finishLeaving(ctx context.Context, branch string) error {
	note := s.readNote(branch)
	left := note.Left
	if left.Branch == "" {
		return nil
	}
	plans, err := s.plans(ctx)
	if err != nil {
		return err
	}
	for _, current := range plans {
		startedElsewhere := func(id plan.ID) bool { return current.Replayed[id].Claim.Home != left.Branch }
		ids := slices.DeleteFunc(slices.Clone(current.InProgress), startedElsewhere)
		if len(ids) == 0 {
			continue
		}
		if _, err := transition.MoveHere(ctx, current.NotingTo(s.snapshot), ids...); err != nil {
			return err
		}
	}
	if err := s.rewind(ctx, left, branch, note.Base); err != nil {
		return err
	}
	s.snapshot.Note("The work that was not pushed has moved from %s to the branch %s, which is now checked out.",
		left.Branch, branch)
	note.Left = git.Head{}
	return disk.WriteNote(branchNotePath(s.snapshot.Repo, s.Remote, branch), note)
}

// rewind removes from the old branch the unpushed commits that are now on other, unless it has moved meanwhile.
func (s *syncRun) rewind(ctx context.Context, left git.Head, other string, base Base) error {
	home := s.snapshot.Repo.Home
	published, err := s.remote.SeenTip(ctx, left.Branch)
	if left.Branch == base.Branch {
		published, _, err = home.Refs().Resolve(ctx, base.tracking(home))
	}
	if err != nil || published == "" {
		return err
	}
	tips, err := home.Refs().Branches(ctx)
	if err != nil || tips[left.Branch] != left.Commit || !home.Commits().Contains(ctx, tips[other], left.Commit) {
		return err
	}
	shared, err := home.Commits().MergeBase(ctx, left.Commit, published)
	if err != nil || shared == "" || shared == left.Commit {
		return err
	}
	return home.Refs().MoveBranch(ctx, left.Branch, left.Commit, shared)
}

// describeBase says, to a user who has gone back to the base, what has become of the plan's own branch.
func (s *syncRun) describeBase(ctx context.Context, proposal *Proposal) error {
	branches, err := s.snapshot.Repo.Home.Refs().List(ctx, "refs/heads/"+s.branchPrefix(ctx)+"*")
	if err != nil {
		return err
	}
	for _, ref := range branches {
		branch := ref.Name[len("refs/heads/"):]
		note := s.readNote(branch)
		if note.Base != s.base || !note.Open {
			continue
		}
		s.toBase = &baseState{Base: s.base, tip: s.tip, note: note}
		cut, err := s.findCut(ctx, ref.Commit, s.tip)
		if err != nil {
			return err
		}
		inBase := s.snapshot.Repo.Home.Commits().Contains(ctx, s.tip, ref.Commit)
		proposal.Merged = proposal.Merged || inBase || cut != ""
		if !inBase && cut != ref.Commit {
			s.snapshot.Note("The branch %s has work that %s lacks. To go on with it, switch to it.", branch, s.Branch)
		}
	}
	return nil
}

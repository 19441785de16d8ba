package share

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/internal/prose"
	"github.com/notch/notch/internal/sets"
	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/claims"
	"github.com/notch/notch/state/internal/commitmerge"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/message"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/policy"
	"github.com/notch/notch/state/internal/remote"
	"github.com/notch/notch/state/internal/repo"
	"github.com/notch/notch/state/internal/statemerge"
	"github.com/notch/notch/state/internal/store"
)

// merge commits the uncommitted state, and merges the remote's commit into home. It builds and checks the merge before
// it changes the branch or any file. It returns home's new commit, and false if home moved meanwhile so that another
// round is needed.
func (s *syncRun) merge(ctx context.Context, head git.Head, theirs git.OID) (git.OID, bool, error) {
	incoming := s.hasIncoming(ctx, head.Commit, theirs)
	if !incoming && s.NoPush {
		return head.Commit, true, nil
	}
	if err := recoverForward(ctx, s.snapshot.Repo); err != nil {
		return "", false, err
	}
	plans, err := s.plans(ctx)
	if err != nil {
		return "", false, err
	}
	if err := s.requireNoLostWork(ctx, plans, theirs); err != nil {
		return "", false, err
	}
	var trial mergeResult
	if incoming {
		trial, err = s.trialMerge(ctx, plans, head, theirs)
		if err != nil {
			return "", false, err
		}
	}
	unlock, err := s.snapshot.Repo.Lock(ctx, repo.StateLock)
	if err != nil {
		return "", false, err
	}
	defer unlock()
	for _, current := range plans {
		commit := func(tx *store.Transaction) error {
			return tx.CommitAs(ctx, "sync %s", tx.Snapshot.Name)
		}
		if _, err := current.TransactLocked(ctx, commit); err != nil {
			return "", false, err
		}
		if edited, _ := current.Repo.Home.StatusOf(ctx, current.File); len(edited) > 0 {
			s.snapshot.Note("Your edits to %s are not shared until you commit them.", current.File)
		}
	}
	head, err = s.snapshot.Repo.HomeHead(ctx)
	if err != nil || !incoming || head.Branch != s.Branch {
		return head.Commit, head.Branch == s.Branch, err
	}
	final := trial
	if head.Commit != trial.ours {
		final, err = s.takeIn(ctx, head.Commit, theirs)
		if err != nil || s.differInCode(ctx, final.commit, trial.commit) {
			return "", false, err
		}
	}
	return s.advance(ctx, head, theirs, final)
}

// mergeResult is the merge of one of home's commits with the remote's.
type mergeResult struct {
	ours, commit git.OID
	settled      []string
	// with is what was merged last, by the name that `git merge` would be given.
	with string
}

// trialMerge merges as if the uncommitted state were committed, and runs the checks where code from both sides meets.
func (s *syncRun) trialMerge(
	ctx context.Context, plans []*store.Snapshot, head git.Head, theirs git.OID,
) (mergeResult, error) {
	ours, err := s.withUncommittedState(ctx, plans, head)
	if err != nil {
		return mergeResult{}, err
	}
	trial, err := s.takeIn(ctx, ours, theirs)
	if err != nil {
		return trial, err
	}
	for _, current := range plans {
		if err := s.requireTasksKept(ctx, current, ours, trial.commit); err != nil {
			return trial, err
		}
	}
	if !s.differInCode(ctx, head.Commit, trial.commit) {
		return trial, nil
	}
	for _, current := range plans {
		if len(current.InHome()) > 0 {
			return trial, fault.Refused(errcode.OneAtATime, "%s has new code, which would count as the work of %s, "+
				"in flight in this checkout. Land or release that first",
				s.Remote, policy.ListHolders(current, current.InHome())).WithFix("%s", current.Runnable("notch next"))
		}
	}
	hasItsCode := func(source git.OID) bool { return source != "" && !s.differInCode(ctx, source, trial.commit) }
	if slices.ContainsFunc(s.sources(theirs), hasItsCode) {
		return trial, nil
	}
	return trial, s.checkMerge(ctx, trial)
}

func (s *syncRun) withUncommittedState(ctx context.Context, plans []*store.Snapshot, head git.Head) (git.OID, error) {
	var dirty []string
	for _, current := range plans {
		changed, err := current.DryRun(head).ChangedState(ctx)
		if err != nil {
			return "", err
		}
		dirty = append(dirty, changed...)
	}
	if len(dirty) == 0 {
		return head.Commit, nil
	}
	tree, err := s.snapshot.Repo.Home.Trees().WithWorkingFiles(ctx, head.Commit, dirty)
	if err != nil {
		return "", err
	}
	return s.snapshot.Repo.Home.Commits().Write(ctx, tree, "trial", head.Commit)
}

// side is a commit that is to be merged into home's.
type side struct {
	commit git.OID
	// name says what it is, and ref is what `git merge` would be given.
	name, ref string
}

// mergeSide builds the merge. git merges the code, and package statemerge the state files.
func (s *syncRun) mergeSide(ctx context.Context, ours git.OID, other side) (mergeResult, error) {
	home, theirs := s.snapshot.Repo.Home, other.commit
	result := mergeResult{ours: ours, commit: theirs, with: other.ref}
	base, err := home.Commits().MergeBase(ctx, ours, theirs)
	switch {
	case err != nil || base == ours:
		return result, err
	case base == theirs:
		return mergeResult{ours: ours, commit: ours}, nil
	case base == "":
		return result, fault.Refused(errcode.UnrelatedBranch, "%s here and %s share no history, "+
			"or this clone is too shallow to show it", s.Branch, other.name).
			WithFix("%s", shell.Join("git", "-C", home.Root, "fetch", "--unshallow", s.Remote))
	}
	if err := s.requireNoArchivedWork(ctx, base, ours, theirs); err != nil {
		return result, err
	}
	tree, conflicts, err := home.Trees().MergeWithConflicts(ctx, ours, theirs)
	if err != nil {
		return result, err
	}
	state, err := s.merger(ctx).State(ctx, base, ours, theirs)
	if err != nil {
		return result, err
	}
	conflicts = slices.DeleteFunc(conflicts, func(file string) bool { return state.Files[file] != nil })
	if err := s.requireMergeable(state, conflicts, other); err != nil {
		return result, err
	}
	tree, err = home.Trees().WithFiles(ctx, tree, state.Files)
	if err != nil {
		return result, err
	}
	text := message.Own("merge " + other.name)
	if len(state.Yielded) > 0 {
		// The rules let only a second parent's journal give way.
		ours, theirs = theirs, ours
		text += "\n\nThis clone's journal gives way for: " + prose.SomeOf(state.Yielded)
	}
	result.settled = slices.Sorted(maps.Keys(state.Files))
	result.commit, err = home.Commits().WriteSigned(ctx, tree, text, ours, theirs)
	return result, err
}

func (s *syncRun) merger(ctx context.Context) commitmerge.Merger {
	merger := commitmerge.Merger{
		Repo:     s.snapshot.Repo,
		Diverged: func(location plan.Location, ours flow.Task) error { return s.diverged(ctx, location, ours) },
	}
	for _, id := range s.Yield {
		merger.Yield = append(merger.Yield, plan.ID(id))
	}
	return merger
}

// requireNoLostWork refuses to push events that this clone wrote under a claim which it had lost, before the new
// holder has pushed any.
func (s *syncRun) requireNoLostWork(ctx context.Context, plans []*store.Snapshot, theirs git.OID) error {
	for _, current := range plans {
		for id, held := range current.Claims.Held {
			_, taken := current.Claims.Seen[held.Ref]
			if held.Hold != claims.Lost || !taken || s.NoPush || !current.Repo.Exists(current.Journal(id)) {
				continue
			}
			lead, alike, err := remote.LeadOver(ctx, current, theirs, id)
			if err != nil {
				return err
			}
			if lead > 0 && alike {
				return fault.Busy(errcode.ClaimLost,
					"task %s was taken over by %s, whose journal has not reached %s yet. Nothing is pushed",
					id, current.HolderElsewhere(id), s.Remote).WithFix("run `notch sync` in that clone, then here")
			}
		}
	}
	return nil
}

func (s *syncRun) requireMergeable(state statemerge.Result, conflicts []string, other side) error {
	for _, conflict := range state.Conflicts {
		conflicts = slices.DeleteFunc(conflicts, func(file string) bool { return file == conflict.File })
		conflicts = append(conflicts, conflict.File+" ("+conflict.Why+")")
	}
	if len(conflicts) == 0 {
		return nil
	}
	return fault.Refused(errcode.Conflict, "this clone and %s conflict in: %s. Nothing has changed. Merge by hand, "+
		"and notch settles the state files", other.name, prose.SomeOf(conflicts)).
		WithFix("%s", s.mergeByHand(other.ref))
}

func (s *syncRun) mergeByHand(ref string) string {
	merge := shell.Join("git", "-C", s.snapshot.Repo.Home.Root, "merge", "--no-edit", ref)
	if s.proposing {
		return merge + "; notch sync --continue && " + s.again
	}
	return merge + "; notch sync --continue"
}

// advance moves home to the merge, under the state lock.
// A commit of the user's, or a line that was added to a board meanwhile, calls for another try.
func (s *syncRun) advance(ctx context.Context, head git.Head, theirs git.OID, to mergeResult) (git.OID, bool, error) {
	from := head.Commit
	pulled, err := s.countIncoming(ctx, from, theirs)
	if err == nil {
		err = s.keepReplaced(ctx, from, to.commit)
	}
	if err == nil {
		err = forward(ctx, s.snapshot.Repo, head, to.commit)
	}
	if err != nil && hasMovedFrom(ctx, s.snapshot.Repo, from) {
		return from, false, nil
	}
	if obstacle, blocked := errors.AsType[*git.InTheWayError](err); blocked {
		isState := s.snapshot.Repo.StateTest()
		isUsers := func(file string) bool { return !isState(file) || !strings.HasSuffix(file, ".ndjson") }
		if !slices.ContainsFunc(obstacle.Paths, isUsers) {
			return from, false, nil
		}
		return "", false, fault.Refused(errcode.HomeDirty,
			"the merge would overwrite uncommitted or ignored files in %s: %s. "+
				"Commit them, or put just these aside: %s",
			s.snapshot.Repo.Home.Root, prose.SomeOf(obstacle.Paths), s.snapshot.Repo.StashCommand(obstacle.Paths)).
			WithFix("%s", s.again)
	}
	s.Pulled += pulled
	s.Settled = sets.Sorted(s.Settled, to.settled)
	return to.commit, err == nil, err
}

// differInCode reports whether two commits differ outside state files. An error counts as a difference, which costs
// only a run of the checks or another round.
func (s *syncRun) differInCode(ctx context.Context, a, b git.OID) bool {
	changes, err := s.snapshot.Repo.Home.Trees().Diff(ctx, a, b)
	isState := s.snapshot.Repo.StateTest()
	return err != nil || git.HoldsCode(changes, isState)
}

// plans returns the governed plans that git tracks and that have task IDs. A sync never commits a new plan for the
// user.
func (s *syncRun) plans(ctx context.Context) ([]*store.Snapshot, error) {
	locations, err := s.snapshot.Repo.GovernedPlans()
	if err != nil {
		return nil, err
	}
	var plans []*store.Snapshot
	for _, location := range locations {
		if files, _ := s.snapshot.Repo.Home.Tracked(ctx, location.File); len(files) == 0 {
			continue
		}
		current, err := store.LoadGoverned(s.snapshot.Repo, location)
		if err != nil {
			return nil, err
		}
		if !current.Plan.Positional {
			plans = append(plans, current)
		}
	}
	return plans, nil
}

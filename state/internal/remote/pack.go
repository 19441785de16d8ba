package remote

import (
	"context"
	"slices"

	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/risky"
	"github.com/notch/notch/state/internal/screen"
	"github.com/notch/notch/state/internal/store"
	"github.com/notch/notch/state/internal/worktree"
)

// wasCopied is why a file that `copy` brought into a worktree stays behind.
const wasCopied risky.Reason = "was copied in"

// PackWork commits a task's uncommitted work on its hand-over branch, less what is risky, was copied in or was made
// by setup. No working file changes.
func PackWork(ctx context.Context, s *store.Snapshot, id plan.ID, state flow.Task) error {
	if err := worktree.TakeBackLoan(ctx, s, id); err != nil {
		return err
	}
	tree, found := s.Repo.Home, !state.Track.ChangesNoCode()
	if state.Claim.Branch != "" {
		tree, found = worktree.Of(s, id)
	}
	if !found {
		return nil
	}
	head, err := tree.Head(ctx)
	if err != nil {
		return err
	}
	if tree.Operation(ctx) != "" || state.Claim.Branch != "" && head.Branch != state.Claim.Branch {
		s.Note("%s is not simply on its branch, so only that branch's commits are handed over.", tree.Root)
		return nil
	}
	whole, err := snapshotWithoutRisks(ctx, s, tree, state, head.Commit)
	if err != nil {
		return err
	}
	if state.Claim.Branch == "" {
		return packInHome(ctx, s, state, head, whole)
	}
	if !tree.Trees().Holds(ctx, head.Commit, whole) {
		tip, err := commitAfterRed(ctx, s, state, whole, head.Commit, git.OID(redCode(state).Head) == head.Commit)
		if err != nil {
			return err
		}
		if err := tree.MoveTo(ctx, tip); err != nil {
			return err
		}
	}
	return squashAwayRisks(ctx, s, tree, state)
}

// snapshotWithoutRisks returns the working files as a tree, without the risky files that they add to head.
func snapshotWithoutRisks(
	ctx context.Context, s *store.Snapshot, tree git.Checkout, state flow.Task, head git.OID,
) (git.OID, error) {
	scope, err := worktree.SnapshotScope(s, tree, s.Local.Tasks[plan.ID(state.ID)], state.Claim.Kept, head)
	if err != nil {
		return "", err
	}
	var bulk []risky.Finding
	scope.Withhold = func(untracked []string) (withheld map[string]bool) {
		bulk, withheld = screen.Screen{Tree: tree, Base: head, Included: state.Included}.Bulk(ctx, untracked)
		return withheld
	}
	snapshot, err := worktree.TakeSnapshot(ctx, tree, scope)
	if err != nil {
		return "", err
	}
	findings, err := screen.Files(ctx, tree, head, snapshot.Whole, state.Included)
	if err != nil {
		return "", err
	}
	if all := screen.InOrder(slices.Concat(findings, bulk)); len(all) > 0 {
		s.Note("Not handed over, and still in %s: %s.", tree.Root, screen.List(all))
	}
	return treeWithout(ctx, s, findings, state, head, snapshot.Whole)
}

// treeWithout returns the files of next, with those that the findings cover as they are in base.
func treeWithout(
	ctx context.Context, s *store.Snapshot, findings []risky.Finding, state flow.Task, base, next git.OID,
) (git.OID, error) {
	if len(findings) == 0 {
		return next, nil
	}
	refused := make([]string, len(findings))
	for i, finding := range findings {
		refused[i] = finding.Path
	}
	changes, err := s.Repo.Home.Trees().Diff(ctx, base, next)
	if err != nil {
		return "", err
	}
	changes = slices.DeleteFunc(changes, func(change git.Change) bool {
		return change.Deleted || !risky.Covers(refused, change.Path) || risky.Covers(state.Included, change.Path)
	})
	return s.Repo.Home.Trees().Undoing(ctx, next, base, changes)
}

func redCode(state flow.Task) flow.Code {
	if state.Red == nil {
		return flow.Code{}
	}
	return *state.Red.Code
}

// commitAfterRed commits a tree on parent. With carryRed, the files as they were when the tests were seen to fail
// get a commit before it, since later stages compare the tests with those.
func commitAfterRed(
	ctx context.Context, s *store.Snapshot, state flow.Task, tree, parent git.OID, carryRed bool,
) (_ git.OID, err error) {
	home, red := s.Repo.Home, git.OID(redCode(state).Snapshot)
	if carryRed && red != "" && red != tree && home.Refs().Has(ctx, red) {
		parent, err = home.Commits().Write(ctx, red, handoverMessage(s, state), parent)
		if err != nil {
			return "", err
		}
	}
	return home.Commits().Write(ctx, tree, handoverMessage(s, state), parent)
}

func packInHome(ctx context.Context, s *store.Snapshot, state flow.Task, head git.Head, whole git.OID) error {
	home := s.Repo.Home
	work, err := s.WorkBetween(ctx, flow.Hash(head.Commit), flow.Hash(whole))
	if err != nil || len(work) == 0 {
		return err
	}
	tree, err := home.Trees().WithWorkingFiles(ctx, head.Commit, git.Paths(work))
	if err != nil {
		return err
	}
	tip, err := home.Commits().Write(ctx, tree, handoverMessage(s, state), head.Commit)
	if err != nil {
		return err
	}
	return home.Refs().Pin(ctx, "refs/heads/"+handoverBranch(ctx, s, state), tip)
}

// squashAwayRisks squashes the worktree's branch if its commits contain risky files, so that it matches what is pushed
// and can later be fast-forwarded. The old commits are kept under a ref.
func squashAwayRisks(ctx context.Context, s *store.Snapshot, tree git.Checkout, state flow.Task) error {
	work, err := WorkOf(ctx, s, state)
	// Folding would pass another branch's commits off as the task's.
	if err != nil || work.tip == "" || len(work.MergedIn) > 0 || !tree.Commits().Contains(ctx, work.tip, work.base) {
		return err
	}
	folded, err := withoutRisks(ctx, s, state, work)
	if err != nil || folded == work.tip {
		return err
	}
	ref := s.Local.Ref("unfolded", plan.ID(state.ID)) + "-" + work.tip.Short()
	if err := tree.Refs().Pin(ctx, ref, work.tip); err != nil {
		return err
	}
	s.Note("The commits of branch %s as they were are kept as %s.", state.Claim.Branch, ref)
	return tree.MoveTo(ctx, folded)
}

// withoutRisks returns the tip of the work. If any of its commits holds a file that must stay here,
// it returns them folded into one that does not.
func withoutRisks(ctx context.Context, s *store.Snapshot, state flow.Task, work HandoverWork) (git.OID, error) {
	findings, err := risksOnBranch(ctx, s, state, work)
	if err != nil || len(findings) == 0 {
		return work.tip, err
	}
	tree, err := treeWithout(ctx, s, findings, state, work.base, work.tip)
	if err != nil {
		return "", err
	}
	s.Note("The commits of task %s are handed over as one, and these stay here: %s.", state.ID, screen.List(findings))
	return commitAfterRed(ctx, s, state, tree, work.base, redHasNoRisks(ctx, s, state, work.base))
}

func risksOnBranch(
	ctx context.Context, s *store.Snapshot, state flow.Task, work HandoverWork,
) ([]risky.Finding, error) {
	home := s.Repo.Home
	findings, err := screen.History(ctx, home, work.base, work.tip, state.Included)
	copied := s.Local.Tasks[plan.ID(state.ID)].Copied()
	if err != nil || len(copied) == 0 {
		return findings, err
	}
	touched, err := home.Commits().Touched(ctx, work.base, work.tip)
	for _, name := range touched {
		if _, isCopy := copied[name]; !isCopy || risky.Covers(state.Included, name) {
			continue
		}
		if _, tracked, _ := home.Refs().Resolve(ctx, string(work.base)+":"+name); !tracked {
			findings = append(findings, risky.Finding{Path: name, Reason: wasCopied})
		}
	}
	return screen.InOrder(findings), err
}

// redHasNoRisks reports whether the files that the tests were seen to fail on add only harmless ones to base.
func redHasNoRisks(ctx context.Context, s *store.Snapshot, state flow.Task, base git.OID) bool {
	red := redCode(state)
	if git.OID(red.Base) != base {
		return false
	}
	findings, err := screen.Files(ctx, s.Repo.Home, base, git.OID(red.Snapshot), state.Included)
	return err == nil && len(findings) == 0
}

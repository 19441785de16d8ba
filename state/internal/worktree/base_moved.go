package worktree

import (
	"context"
	"slices"

	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/repo"
	"github.com/notch/notch/state/internal/store"
)

// BaseAfterMove returns the task's new base once head is its home, chosen so that its diff is still only its own
// change.
func BaseAfterMove(ctx context.Context, s *store.Snapshot, state flow.Task, head git.Head) (git.OID, error) {
	home := s.Repo.Home
	oldTip, err := home.Refs().LastTip(ctx, state.Claim.Home)
	if err != nil {
		return "", err
	}
	old := git.Head{Branch: state.Claim.Home, Commit: oldTip}
	recorded := git.OID(state.Claim.Base)
	if state.Claim.Branch == "" {
		return baseInHome(ctx, s, recorded, old, head)
	}
	tip, exists, err := home.Refs().Branch(ctx, state.Claim.Branch)
	if err != nil || !exists || oldTip == "" {
		return recorded, err
	}
	// Whatever the task has taken in from its old home is no part of its change.
	return ForkOfTask(ctx, s, state, git.Head{Branch: state.Claim.Branch, Commit: tip}, old)
}

// baseInHome is BaseAfterMove for a task with no worktree, whose work is all that home has gained since its base.
func baseInHome(ctx context.Context, s *store.Snapshot, base git.OID, old, head git.Head) (git.OID, error) {
	home := s.Repo.Home
	if !home.Refs().Has(ctx, base) {
		return head.Commit, nil
	}
	if home.Commits().Contains(ctx, head.Commit, base) && goesOnFrom(ctx, s, base, old, head) {
		return base, nil
	}
	own, err := commitsSince(ctx, home, base, old)
	if err != nil {
		return "", err
	}
	line, err := home.Commits().OwnLine(ctx, base, head.Commit)
	if err != nil {
		return "", err
	}
	commits := make([]git.OID, len(line))
	for i, node := range line {
		commits[i] = node.Commit
	}
	copies, err := home.Commits().CopiesOf(ctx, commits, own)
	for _, node := range line {
		if slices.Contains(copies, node.Commit) && len(node.Parents) > 0 {
			return node.Parents[0], nil
		}
	}
	return head.Commit, err
}

// goesOnFrom reports whether head continues the old branch: it was created from its tip or from the base, or has the
// same code.
func goesOnFrom(ctx context.Context, s *store.Snapshot, base git.OID, old, head git.Head) bool {
	home := s.Repo.Home
	lineage, _ := home.Refs().Lineage(ctx, head.Branch)
	if old.Commit == "" || lineage.Cut == old.Commit || lineage.Cut == base {
		return true
	}
	changes, err := home.Trees().Diff(ctx, old.Commit, head.Commit)
	return err == nil && !git.HoldsCode(changes, repo.StateOf(s.AllPlans()))
}

// commitsSince returns the commits that a branch has, or has had, on top of base.
func commitsSince(ctx context.Context, home git.Checkout, base git.OID, branch git.Head) ([]git.OID, error) {
	if branch.Commit == "" {
		return nil, nil
	}
	if home.Commits().Contains(ctx, branch.Commit, base) {
		return home.Commits().After(ctx, base, branch.Commit)
	}
	former, err := home.Refs().Formerly(ctx, branch)
	isEarlier := func(commit git.OID) bool { return commit == base || !home.Commits().Contains(ctx, commit, base) }
	return slices.DeleteFunc(former, isEarlier), err
}

// ForkOfTask is ForkPoint for a task's branch. It knows the bases that the journal and the worktree have on record.
func ForkOfTask(ctx context.Context, s *store.Snapshot, state flow.Task, branch, home git.Head) (git.OID, error) {
	known := []git.OID{git.OID(state.Claim.Base)}
	if tree, found := Of(s, plan.ID(state.ID)); found {
		known = append(known, NotedBase(tree))
	}
	return ForkPoint(ctx, s.Repo.Home, branch, home, known...)
}

package store

import (
	"context"
	"slices"

	"github.com/notch/notch/internal/git"
)

// switched is a checkout that has gone from a task's branch to another, and tells whether the plan went with it.
// Where git cannot say, the answer is no: the task then stays, and `done --onto` moves it.
type switched struct {
	repo     git.Checkout
	from, to git.Head
	isState  func(path string) bool
}

// tookBase reports whether the task's base has left the old branch, and is on the new one.
func (c switched) tookBase(ctx context.Context, base git.OID) bool {
	commits := c.repo.Commits()
	return base != "" && !commits.Contains(ctx, c.from.Commit, base) && commits.Contains(ctx, c.to.Commit, base)
}

// tookWork reports whether the old branch has been merged into the new one. It may have gained state commits since.
func (c switched) tookWork(ctx context.Context) bool {
	fork, err := c.repo.Commits().MergeBase(ctx, c.from.Commit, c.to.Commit)
	if err != nil || fork == "" {
		return false
	}
	own, err := c.repo.Trees().Diff(ctx, fork, c.from.Commit)
	if err != nil {
		return false
	}
	to, err := c.repo.Refs().Lineage(ctx, c.to.Branch)
	if err != nil || to.Cut == c.from.Commit {
		return false
	}
	if git.HoldsCode(own, c.isState) {
		return c.copied(ctx, fork, git.WithoutState(own, c.isState), c.isState)
	}
	// A branch that only wrote the plan is merged once its state is.
	return c.joined(ctx, fork, to) || len(own) > 0 && c.copied(ctx, fork, own, func(string) bool { return false })
}

// joined reports whether the fork is the old branch's own work, which a merge has brought to the new one.
// History alone cannot tell that from a new branch that was cut from the old, or is kept up with it.
func (c switched) joined(ctx context.Context, fork git.OID, to git.Lineage) bool {
	from, err := c.repo.Refs().Lineage(ctx, c.from.Branch)
	isTrunk := from.Cut == "" && len(from.Later) > 0 || c.repo.Refs().IsDefault(ctx, c.from.Branch)
	if err != nil || isTrunk || slices.Contains(from.Later, to.Cut) {
		return false
	}
	if slices.Contains(from.Later, fork) {
		return true
	}
	line, err := c.repo.Commits().OwnLine(ctx, fork, c.to.Commit)
	return err == nil && len(line) > 0 && slices.Index(line[0].Parents, fork) != 0
}

// copiesTried bounds the commits that are looked at for a squash.
const copiesTried = 30

// copied reports whether the new branch has had the old one's changes, as a squash or a rebase leaves them.
// It may have edited the same lines since.
func (c switched) copied(ctx context.Context, fork git.OID, own []git.Change, aside func(path string) bool) bool {
	touched, err := c.repo.Commits().Touched(ctx, fork, c.to.Commit)
	if err != nil {
		return false
	}
	slices.Sort(touched)
	for _, change := range own {
		if _, found := slices.BinarySearch(touched, change.Path); !found {
			return false
		}
	}
	commits, _ := c.repo.Commits().Touching(ctx, fork, c.to.Commit, git.Paths(own[:min(len(own), 100)]))
	commits = slices.Concat([]git.OID{c.to.Commit}, commits[:min(len(commits), copiesTried)])
	return slices.ContainsFunc(commits, func(commit git.OID) bool { return c.addsNothingTo(ctx, commit, aside) })
}

func (c switched) addsNothingTo(ctx context.Context, commit git.OID, aside func(path string) bool) bool {
	tree, conflicts, err := c.repo.Trees().MergeWithConflicts(ctx, commit, c.from.Commit)
	if err != nil || len(slices.DeleteFunc(conflicts, aside)) > 0 {
		return false
	}
	added, err := c.repo.Trees().Diff(ctx, commit, tree)
	return err == nil && !git.HoldsCode(added, aside)
}

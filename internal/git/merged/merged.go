// Package merged tells whether the work of one branch has been taken into another, by a merge, a squash or a rebase.
package merged

import (
	"context"
	"slices"

	"github.com/notch/notch/internal/git"
)

// Switch describes a checkout that has changed from one branch to another. Its methods report whether work went along,
// and return false when git cannot tell.
type Switch struct {
	Checkout git.Checkout
	From, To git.Head
	IsState  func(path string) bool
}

// TookBase reports whether a commit has left the old branch, and is on the new one.
func (c Switch) TookBase(ctx context.Context, base git.OID) bool {
	commits := c.Checkout.Commits()
	return base != "" && !commits.Contains(ctx, c.From.Commit, base) && commits.Contains(ctx, c.To.Commit, base)
}

// TookWork reports whether the old branch has been merged into the new one. It may have gained state commits since.
func (c Switch) TookWork(ctx context.Context) bool {
	fork, err := c.Checkout.Commits().MergeBase(ctx, c.From.Commit, c.To.Commit)
	if err != nil || fork == "" {
		return false
	}
	own, err := c.Checkout.Trees().Diff(ctx, fork, c.From.Commit)
	if err != nil {
		return false
	}
	to, err := c.Checkout.Refs().Lineage(ctx, c.To.Branch)
	if err != nil || to.Cut == c.From.Commit {
		return false
	}
	if git.HoldsCode(own, c.IsState) {
		return c.copied(ctx, fork, git.WithoutState(own, c.IsState), c.IsState)
	}
	// A branch that only wrote the plan is merged once its state is.
	return c.joined(ctx, fork, to) || len(own) > 0 && c.copied(ctx, fork, own, func(string) bool { return false })
}

// joined reports whether the merge base is the old branch's own work, brought to the new branch by a merge. It reads
// the reflogs, since history alone looks the same when the new branch was cut from the old one, or is kept up to date
// with it.
func (c Switch) joined(ctx context.Context, fork git.OID, to git.Lineage) bool {
	from, err := c.Checkout.Refs().Lineage(ctx, c.From.Branch)
	isTrunk := from.Cut == "" && len(from.Later) > 0 || c.Checkout.Refs().IsDefault(ctx, c.From.Branch)
	if err != nil || isTrunk || slices.Contains(from.Later, to.Cut) {
		return false
	}
	if slices.Contains(from.Later, fork) {
		return true
	}
	line, err := c.Checkout.Commits().OwnLine(ctx, fork, c.To.Commit)
	return err == nil && len(line) > 0 && slices.Index(line[0].Parents, fork) != 0
}

// copiesTried bounds the commits that are looked at for a squash.
const copiesTried = 30

// copied reports whether the new branch has had the old one's changes, as a squash or a rebase leaves them.
// It may have edited the same lines since.
func (c Switch) copied(ctx context.Context, fork git.OID, own []git.Change, aside func(path string) bool) bool {
	touched, err := c.Checkout.Commits().Touched(ctx, fork, c.To.Commit)
	if err != nil {
		return false
	}
	slices.Sort(touched)
	for _, change := range own {
		if _, found := slices.BinarySearch(touched, change.Path); !found {
			return false
		}
	}
	commits, _ := c.Checkout.Commits().Touching(ctx, fork, c.To.Commit, git.Paths(own[:min(len(own), 100)]))
	commits = slices.Concat([]git.OID{c.To.Commit}, commits[:min(len(commits), copiesTried)])
	return slices.ContainsFunc(commits, func(commit git.OID) bool { return c.addsNothingTo(ctx, commit, aside) })
}

func (c Switch) addsNothingTo(ctx context.Context, commit git.OID, aside func(path string) bool) bool {
	tree, conflicts, err := c.Checkout.Trees().MergeWithConflicts(ctx, commit, c.From.Commit)
	if err != nil || len(slices.DeleteFunc(conflicts, aside)) > 0 {
		return false
	}
	added, err := c.Checkout.Trees().Diff(ctx, commit, tree)
	return err == nil && !git.HoldsCode(added, aside)
}

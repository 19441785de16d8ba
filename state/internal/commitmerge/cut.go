package commitmerge

import (
	"context"
	"slices"

	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/journal"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/repo"
	"github.com/notch/notch/state/internal/statemerge"
)

// mostTried bounds the commits of a branch, and those of its base, that are compared by content.
const mostTried = 16

// Branch is what is known of the branch whose merged work is looked for.
type Branch struct {
	// Base is the commit of the branch into which it is to be merged.
	Base git.OID
	// OnRemote is the commit of the remote's copy of it, or "". Published is the last at which that copy was seen.
	OnRemote, Published git.OID
	// OfPullRequest is false for a branch that a team may keep for good.
	OfPullRequest bool
}

// cutSearch looks for the commit of a branch up to which a squash or a rebase has taken it into another.
type cutSearch struct {
	merger Merger
	branch Branch
	home   git.Checkout
	// onto is the other branch's commit, and fork the newest that both have.
	onto, fork git.OID
	// byHand holds the files changed by the commits seen so far that land no task.
	byHand map[string]bool
}

// FindCut returns the newest commit of tip's own line that has been squashed or rebased into onto, or "". A task counts
// as merged if onto has its finished journal, even if a reviewer changed the code. Other commits are compared by
// content.
func (m Merger) FindCut(ctx context.Context, branch Branch, tip, onto git.OID) (git.OID, error) {
	c := cutSearch{merger: m, branch: branch, home: m.Repo.Home, onto: onto, byHand: map[string]bool{}}
	var err error
	c.fork, err = c.home.Commits().MergeBase(ctx, tip, onto)
	if err != nil || c.fork == "" || c.fork == onto || c.fork == tip {
		return "", err
	}
	line, err := c.home.Commits().OwnLine(ctx, onto, tip)
	if err != nil {
		return "", err
	}
	landing, after, err := c.lastMergedLanding(ctx, line)
	if err != nil || landing == "" && !branch.OfPullRequest {
		return "", err
	}
	if landing != "" {
		if whole, err := c.isMergedUpTo(ctx, landing); err != nil || !whole {
			return "", err
		}
	}
	after = slices.DeleteFunc(after, func(commit git.OID) bool { return !c.wasPublished(ctx, commit) })
	for _, commit := range slices.Backward(after[max(len(after)-mostTried, 0):]) {
		if absorbed, err := c.isAbsorbed(ctx, landing, commit); err != nil || absorbed {
			return commit, err
		}
	}
	return landing, nil
}

// lastMergedLanding walks the line up to the first landing that is not merged. It returns the last merged landing
// before that, and the commits between the two.
func (c cutSearch) lastMergedLanding(ctx context.Context, line []git.Node) (last git.OID, after []git.OID, _ error) {
	locations, err := c.merger.Repo.GovernedPlans()
	if err == nil {
		locations, err = c.merger.Repo.WithArchives(locations)
	}
	if err != nil {
		return "", nil, err
	}
	blobs := c.home.Blobs(ctx)
	defer blobs.Close()
	for _, node := range line {
		var files []string
		if len(node.Parents) > 0 && !c.bringsBase(ctx, node) {
			files = c.home.PathsBetween(ctx, node.Parents[0], node.Commit)
		}
		lands := false
		for _, file := range files {
			if !isFinishedJournal(locations, blobs.At(node.Commit), file) {
				continue
			}
			ours, _ := blobs.At(node.Commit)(file)
			if !c.hasHeld(ctx, blobs, file, ours) {
				return last, after, nil
			}
			lands = true
		}
		after = append(after, node.Commit)
		if lands {
			last, after = node.Commit, nil
			continue
		}
		for _, file := range files {
			c.byHand[file] = true
		}
	}
	return last, after, nil
}

// hasHeld reports whether the other branch has all of a journal, or had it before its plan was archived there.
func (c cutSearch) hasHeld(ctx context.Context, blobs *git.Blobs, file string, journal []byte) bool {
	holds := func(commit git.OID) bool {
		theirs, _ := blobs.At(commit)(file)
		lead, alike := statemerge.CompareJournals(journal, theirs)
		return lead <= 0 && alike
	}
	if holds(c.onto) {
		return true
	}
	earlier, _ := c.home.Commits().Touching(ctx, c.fork, c.onto, []string{file})
	return slices.ContainsFunc(earlier, holds)
}

// bringsBase reports whether the commit is a merge of the base, whose landings are not the branch's own.
func (c cutSearch) bringsBase(ctx context.Context, node git.Node) bool {
	return node.IsMerge() && c.home.Commits().Contains(ctx, c.branch.Base, node.Parents[1])
}

func isFinishedJournal(locations []plan.Location, read journal.ReadFile, file string) bool {
	return slices.ContainsFunc(locations, func(location plan.Location) bool {
		id, isJournal := location.TaskOfJournal(file)
		if !isJournal {
			return false
		}
		state, err := journal.NewReader(location, read).Task(id)
		return err == nil && state.Status == flow.Done
	})
}

func (c cutSearch) wasPublished(ctx context.Context, commit git.OID) bool {
	return slices.ContainsFunc([]git.OID{c.branch.Published, c.branch.OnRemote}, func(tip git.OID) bool {
		return tip != "" && c.home.Commits().Contains(ctx, tip, commit)
	})
}

// isMergedUpTo reports whether the commits up to a merged landing can be dropped. They cannot if the landing was
// amended after its push, or was cherry-picked without the work before it.
func (c cutSearch) isMergedUpTo(ctx context.Context, landing git.OID) (bool, error) {
	if !c.wasPublished(ctx, landing) {
		return c.isAbsorbed(ctx, "", landing)
	}
	taken, err := c.home.Commits().Touched(ctx, c.fork, c.onto)
	if err != nil {
		return false, err
	}
	// Once the remote's branch is deleted, a task's file that is missing from the base is assumed to have been removed
	// in review. A file that the user committed by hand is kept.
	isWanted := func(file string) bool { return c.byHand[file] }
	if theirs := c.branch.OnRemote; theirs != "" {
		isWanted = repo.Among(c.home.PathsBetween(ctx, c.fork, theirs))
	}
	isState, isTaken := c.merger.Repo.StateTest(), repo.Among(taken)
	isLeftBehind := func(file string) bool { return !isState(file) && !isTaken(file) && isWanted(file) }
	return !slices.ContainsFunc(c.home.PathsBetween(ctx, c.fork, landing), isLeftBehind), nil
}

// isAbsorbed reports whether the other branch contains, or once contained, every change between landing and commit.
// With no landing, it starts from their merge base.
func (c cutSearch) isAbsorbed(ctx context.Context, landing, commit git.OID) (bool, error) {
	from := landing
	if from == "" {
		var err error
		from, err = c.home.Commits().MergeBase(ctx, commit, c.onto)
		if err != nil {
			return false, err
		}
	}
	files := c.home.PathsBetween(ctx, from, commit)
	if len(files) == 0 {
		return landing != "", nil
	}
	candidates, err := c.home.Commits().Touching(ctx, c.fork, c.onto, files[:min(len(files), 200)])
	if err != nil || len(candidates) == 0 {
		return false, err
	}
	candidates = append(candidates[:min(len(candidates), mostTried)], c.onto)
	alwaysConflicts := true
	for _, candidate := range candidates {
		tree, clean, err := c.merger.transplant(ctx, from, commit, candidate)
		if err != nil || clean && c.home.Trees().Holds(ctx, candidate, tree) {
			return err == nil, err
		}
		alwaysConflicts = alwaysConflicts && !clean
	}
	// The branch was merged and deleted, and a reviewer had changed these lines again.
	return alwaysConflicts && landing != "" && c.branch.OnRemote == "", nil
}

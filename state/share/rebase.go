package share

import (
	"context"
	"slices"

	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/state/internal/message"
)

// takeIn builds, off to the side, the commit that holds ours and all the round's sources.
func (s *syncRun) takeIn(ctx context.Context, ours, theirs git.OID) (meeting, error) {
	branch := side{commit: theirs, name: s.Branch + " of " + s.Remote, ref: s.remote.Tracking(s.Branch)}
	b := s.bound
	if b == nil {
		return s.meet(ctx, ours, branch)
	}
	var others []side
	if earlier := b.note.Earlier; earlier != "" {
		others = append(others, side{commit: earlier, name: "the earlier " + s.Branch, ref: string(earlier)})
	}
	if theirs != "" && !b.superseded {
		others = append(others, branch)
	}
	result := meeting{ours: ours, commit: ours}
	var cuts []git.OID
	for _, other := range others {
		next, cut, err := s.takeBranch(ctx, result.commit, other)
		if err != nil {
			return result, err
		}
		result = result.then(next)
		cuts = append(cuts, cut)
	}
	if !b.takesBase {
		return result, nil
	}
	cut, err := s.findCut(ctx, result.commit, b.tip)
	if err != nil {
		return result, err
	}
	next, err := s.moveOnto(ctx, result.commit, s.baseSide(), append(cuts, cut)...)
	return result.then(next), err
}

// then returns the meeting that ends with the next one.
func (m meeting) then(next meeting) meeting {
	if next.commit == m.commit {
		return m
	}
	return meeting{ours: m.ours, commit: next.commit, with: next.with, settled: append(m.settled, next.settled...)}
}

func (s *syncRun) baseSide() side {
	b := s.bound
	return side{commit: b.tip, name: b.Branch + " of " + b.Remote, ref: b.tracking(s.snapshot.Repo.Home)}
}

// takeBranch takes in another copy of home's branch. It also returns the cut of that copy, if ours has yet to move
// to the base.
func (s *syncRun) takeBranch(ctx context.Context, ours git.OID, other side) (_ meeting, theirCut git.OID, err error) {
	b := s.bound
	if s.snapshot.Repo.Home.Commits().Contains(ctx, ours, other.commit) {
		return meeting{ours: ours, commit: ours}, "", nil
	}
	if b.takesBase {
		theirCut, err = s.findCut(ctx, other.commit, b.tip)
		if err != nil {
			return meeting{}, "", err
		}
	}
	if theirCut != "" && !s.snapshot.Repo.Home.Commits().Contains(ctx, ours, theirCut) && !b.merged {
		// It is left over from a merge that ours has nothing to do with, or has moved on from.
		moved, err := s.moveOnto(ctx, other.commit, s.baseSide(), theirCut)
		if err != nil {
			return meeting{}, "", err
		}
		other.commit, theirCut = moved.commit, ""
	}
	cut, err := s.findCut(ctx, ours, other.commit)
	if err != nil {
		return meeting{}, "", err
	}
	result, err := s.moveOnto(ctx, ours, other, cut)
	return result, theirCut, err
}

// moveOnto is meet for a side that has the work up to the cuts under other commits. Empty cuts count for nothing.
// A pull request's branch gets copies of its later commits. Where that cannot give the same code, and on any other
// branch, the side is merged.
func (s *syncRun) moveOnto(ctx context.Context, ours git.OID, other side, cuts ...git.OID) (meeting, error) {
	home := s.snapshot.Repo.Home
	cuts = slices.DeleteFunc(slices.Compact(cuts), func(cut git.OID) bool { return cut == "" })
	if len(cuts) == 0 {
		return s.meet(ctx, ours, other)
	}
	// This commit tells git what the squash does not: the side has all up to the cuts.
	text := message.Own("record that " + other.name + " has the work of " + s.Branch)
	parents := append([]git.OID{other.commit}, cuts...)
	told, err := home.Commits().WriteSigned(ctx, other.commit+"^{tree}", text, parents...)
	if err != nil {
		return meeting{}, err
	}
	merged, err := s.meet(ctx, ours, side{commit: told, name: other.name, ref: string(told)})
	if err != nil || !s.bound.mayRewrite() {
		return merged, err
	}
	copied, err := s.merger(ctx).Replay(ctx, ours, other.commit, append(cuts, other.commit, s.bound.tip))
	if err == nil && copied != "" && s.saySame(ctx, copied, merged.commit) {
		merged.commit = copied
	}
	return merged, err
}

// saySame reports whether two commits differ at most in files of records, whose lines may come in another order.
func (s *syncRun) saySame(ctx context.Context, a, b git.OID) bool {
	changes, err := s.snapshot.Repo.Home.Trees().Diff(ctx, a, b)
	locations, _ := s.snapshot.Repo.GovernedPlans()
	records := map[string]bool{}
	for _, location := range locations {
		records[location.Discoveries()] = true
		records[location.PlanJournal()] = true
	}
	return err == nil && !git.HoldsCode(changes, func(file string) bool { return records[file] })
}

// keepReplaced keeps under a ref the commits that home is about to leave, and records what replaces the remote's.
func (s *syncRun) keepReplaced(ctx context.Context, from, to git.OID) error {
	home := s.snapshot.Repo.Home
	if s.bound == nil || home.Commits().Contains(ctx, to, from) {
		return nil
	}
	ref := keptRef(from)
	if err := home.Refs().Pin(ctx, ref, from); err != nil {
		return err
	}
	s.snapshot.Note("The commits of %s as they were are kept as %s.", s.Branch, ref)
	s.bound.note.Replaced, s.bound.note.ReplacedBy = s.bound.theirs, to
	return s.saveNote()
}

func keptRef(commit git.OID) string { return "refs/notch/replaced/" + commit.Short() }

// countIncoming counts the commits of the round's sources that home lacks.
func (s *syncRun) countIncoming(ctx context.Context, ours, theirs git.OID) (int, error) {
	held := []git.OID{ours}
	count := 0
	for _, source := range s.sources(theirs) {
		if source == "" {
			continue
		}
		nodes, err := s.snapshot.Repo.Home.Commits().Beyond(ctx, source, held...)
		if err != nil {
			return 0, err
		}
		count += len(nodes)
		held = append(held, source)
	}
	return count, nil
}

package share

import (
	"context"
	"slices"

	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/state/internal/message"
)

// takeIn builds a commit that merges ours with all the round's sources. It moves no branch and changes no file.
func (s *syncRun) takeIn(ctx context.Context, ours, theirs git.OID) (mergeResult, error) {
	branch := side{commit: theirs, name: s.Branch + " of " + s.Remote, ref: s.remote.Tracking(s.Branch)}
	b := s.toBase
	if b == nil {
		return s.mergeSide(ctx, ours, branch)
	}
	var others []side
	if earlier := b.note.Earlier; earlier != "" {
		others = append(others, side{commit: earlier, name: "the earlier " + s.Branch, ref: string(earlier)})
	}
	if theirs != "" && !b.superseded {
		others = append(others, branch)
	}
	result := mergeResult{ours: ours, commit: ours}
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

// then combines this merge with the one that follows it.
func (m mergeResult) then(next mergeResult) mergeResult {
	if next.commit == m.commit {
		return m
	}
	return mergeResult{ours: m.ours, commit: next.commit, with: next.with, settled: append(m.settled, next.settled...)}
}

func (s *syncRun) baseSide() side {
	b := s.toBase
	return side{commit: b.tip, name: b.Branch + " of " + b.Remote, ref: b.tracking(s.snapshot.Repo.Home)}
}

// takeBranch merges another copy of home's branch. It also returns that copy's cut (see findCut), if ours has yet to
// move onto the base.
func (s *syncRun) takeBranch(
	ctx context.Context, ours git.OID, other side,
) (_ mergeResult, theirCut git.OID, err error) {
	b := s.toBase
	if s.snapshot.Repo.Home.Commits().Contains(ctx, ours, other.commit) {
		return mergeResult{ours: ours, commit: ours}, "", nil
	}
	if b.takesBase {
		theirCut, err = s.findCut(ctx, other.commit, b.tip)
		if err != nil {
			return mergeResult{}, "", err
		}
	}
	if theirCut != "" && !s.snapshot.Repo.Home.Commits().Contains(ctx, ours, theirCut) && !b.merged {
		// The other copy was already merged into the base, independently of ours, so move its remaining commits onto
		// the base first.
		moved, err := s.moveOnto(ctx, other.commit, s.baseSide(), theirCut)
		if err != nil {
			return mergeResult{}, "", err
		}
		other.commit, theirCut = moved.commit, ""
	}
	cut, err := s.findCut(ctx, ours, other.commit)
	if err != nil {
		return mergeResult{}, "", err
	}
	result, err := s.moveOnto(ctx, ours, other, cut)
	return result, theirCut, err
}

// moveOnto is mergeSide for a side that already has our work up to the cuts, squashed or rebased. Empty cuts are
// ignored. On a pull request's branch, the later commits are copied onto the side. On any other branch, or if the
// copies would give different code, the result is a merge.
func (s *syncRun) moveOnto(ctx context.Context, ours git.OID, other side, cuts ...git.OID) (mergeResult, error) {
	home := s.snapshot.Repo.Home
	cuts = slices.DeleteFunc(slices.Compact(cuts), func(cut git.OID) bool { return cut == "" })
	if len(cuts) == 0 {
		return s.mergeSide(ctx, ours, other)
	}
	// A squash records no ancestry, so this commit tells git that the side contains everything up to the cuts.
	text := message.Own("record that " + other.name + " has the work of " + s.Branch)
	parents := append([]git.OID{other.commit}, cuts...)
	told, err := home.Commits().WriteSigned(ctx, other.commit+"^{tree}", text, parents...)
	if err != nil {
		return mergeResult{}, err
	}
	merged, err := s.mergeSide(ctx, ours, side{commit: told, name: other.name, ref: string(told)})
	if err != nil || !s.toBase.mayRewrite() {
		return merged, err
	}
	copied, err := s.merger(ctx).Replay(ctx, ours, other.commit, append(cuts, other.commit, s.toBase.tip))
	if err == nil && copied != "" && s.differOnlyInRecords(ctx, copied, merged.commit) {
		merged.commit = copied
	}
	return merged, err
}

// differOnlyInRecords reports whether two commits differ at most in record files, whose lines may be reordered.
func (s *syncRun) differOnlyInRecords(ctx context.Context, a, b git.OID) bool {
	changes, err := s.snapshot.Repo.Home.Trees().Diff(ctx, a, b)
	locations, _ := s.snapshot.Repo.GovernedPlans()
	records := map[string]bool{}
	for _, location := range locations {
		records[location.Discoveries()] = true
		records[location.PlanJournal()] = true
	}
	return err == nil && !git.HoldsCode(changes, func(file string) bool { return records[file] })
}

// keepReplaced saves home's old commits under a ref before the branch is rewritten, and records which commit replaces
// the remote's.
func (s *syncRun) keepReplaced(ctx context.Context, from, to git.OID) error {
	home := s.snapshot.Repo.Home
	if s.toBase == nil || home.Commits().Contains(ctx, to, from) {
		return nil
	}
	ref := keptRef(from)
	if err := home.Refs().Pin(ctx, ref, from); err != nil {
		return err
	}
	s.snapshot.Note("The commits of %s as they were are kept as %s.", s.Branch, ref)
	s.toBase.note.Replaced, s.toBase.note.ReplacedBy = s.toBase.theirs, to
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

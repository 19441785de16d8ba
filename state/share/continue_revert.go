package share

import (
	"context"
	"maps"
	"slices"

	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/state/internal/plan"
)

// settleRevert settles the state files at which `git revert` has stopped, and returns the conflicts that are left.
// Unlike a merge, a revert deletes records, and git marks nothing in those.
func (s *settler) settleRevert(
	ctx context.Context, conflicts []string, undone, head, parent git.OID,
) (left []string, err error) {
	state, err := s.merger.RevertedState(ctx, undone, head, parent)
	if err != nil {
		return nil, err
	}
	r := s.snapshot.Repo
	shelter := r.Private("kept", "revert", head.Short()+"-"+undone.Short())
	settled := map[string][]byte{}
	var removed []string
	for _, file := range slices.Sorted(maps.Keys(state.Files)) {
		if !s.mayReplace(ctx, file, conflicts) {
			continue
		}
		if r.Exists(file) {
			if err := s.keepCopy(file, shelter); err != nil {
				return nil, err
			}
		}
		if state.Files[file] == nil {
			removed = append(removed, file)
		} else {
			settled[file] = state.Files[file]
		}
		if slices.Contains(conflicts, file) {
			s.settled = append(s.settled, file)
		}
	}
	if err := s.narrowConflicts(state.Conflicts, conflicts, shelter); err != nil {
		return nil, err
	}
	if err := r.Home.ResolvedAsDeleted(ctx, removed); err != nil {
		return nil, err
	}
	if err := r.Home.Resolved(ctx, settled); err != nil {
		return nil, err
	}
	return r.Home.Conflicts(ctx)
}

// mayReplace is false for a plan that a person has merged, and for a file with edits that are not staged.
func (s *settler) mayReplace(ctx context.Context, file string, conflicts []string) bool {
	r := s.snapshot.Repo
	if !slices.Contains(conflicts, file) {
		unstaged, err := r.Home.HasUnstaged(ctx, file)
		return err == nil && !unstaged && !s.isPlan(file)
	}
	text, _ := r.Read(file)
	return !s.isPlan(file) || git.MarkedConflicts(text) > 0
}

func (s *settler) isPlan(file string) bool {
	locations, _ := s.snapshot.Repo.GovernedPlans()
	return slices.ContainsFunc(locations, func(location plan.Location) bool { return location.File == file })
}

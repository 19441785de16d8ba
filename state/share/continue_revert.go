package share

import (
	"context"
	"maps"
	"slices"

	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/statemerge"
)

// settleRevert settles the state files at which `git revert` has stopped, and returns the conflicts that are left.
// Unlike a merge, a revert deletes records, and git marks nothing in those.
func (s *syncRun) settleRevert(
	ctx context.Context, conflicts []string, undone, head, parent git.OID,
) (left []string, err error) {
	state, err := s.revertState(ctx, undone, head, parent)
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
			s.Settled = append(s.Settled, file)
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
func (s *syncRun) mayReplace(ctx context.Context, file string, conflicts []string) bool {
	r := s.snapshot.Repo
	if !slices.Contains(conflicts, file) {
		unstaged, err := r.Home.HasUnstaged(ctx, file)
		return err == nil && !unstaged && !s.isPlan(file)
	}
	text, _ := r.Read(file)
	return !s.isPlan(file) || git.MarkedConflicts(text) > 0
}

func (s *syncRun) isPlan(file string) bool {
	locations, _ := s.snapshot.Repo.GovernedPlans()
	return slices.ContainsFunc(locations, func(location plan.Location) bool { return location.File == file })
}

func (s *syncRun) revertState(ctx context.Context, undone, head, parent git.OID) (statemerge.Result, error) {
	all := statemerge.Result{Files: map[string][]byte{}}
	blobs := s.snapshot.Repo.Home.Blobs(ctx)
	defer blobs.Close()
	inputs, err := s.mergeInputs(ctx, blobs, undone, head, parent)
	if err != nil {
		return all, err
	}
	locations, err := s.snapshot.Repo.GovernedPlans()
	if err != nil {
		return all, err
	}
	for _, location := range locations {
		one, err := statemerge.Revert(location, inputs)
		if err != nil {
			return all, err
		}
		maps.Copy(all.Files, one.Files)
		all.Conflicts = append(all.Conflicts, one.Conflicts...)
	}
	return all, nil
}

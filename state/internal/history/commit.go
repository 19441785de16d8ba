package history

import (
	"context"
	"io/fs"
	"path"
	"slices"
	"sync"

	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/internal/git/revisions"
	"github.com/notch/notch/internal/sets"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/invariant"
	"github.com/notch/notch/state/internal/journal"
	"github.com/notch/notch/state/internal/parsed"
	"github.com/notch/notch/state/internal/plan"
)

// parents returns the files of each parent. A first commit has one, which is empty.
func (w *walk) parents(commit *revisions.Revision) ([]revisions.Tree, error) {
	trees := make([]revisions.Tree, max(len(commit.Parents), 1))
	for i, id := range commit.Parents {
		parent, err := w.Objects.Commit(id)
		if err != nil {
			return nil, err
		}
		trees[i] = parent.Files
	}
	return trees, nil
}

func (w *walk) judge(ctx context.Context, id git.OID, memo *parsed.Memo) (*commitResult, error) {
	commit, err := w.Objects.Commit(id)
	if err != nil {
		return nil, err
	}
	parents, err := w.parents(commit)
	if err != nil {
		return nil, err
	}
	result := &commitResult{commit: commit}
	for _, files := range append(slices.Clip(parents), commit.Files) {
		patterns, err := w.patterns(files)
		if err != nil {
			return nil, err
		}
		if result.patterns == nil {
			result.patterns = patterns
		}
		result.patterns = sets.Union(result.patterns, patterns)
	}
	changes := make([]invariant.Change, len(parents))
	var paths []string
	for i, parent := range parents {
		changes[i] = invariant.Change{Before: parent.Read, After: commit.Files.Read, Memo: memo}
		if i < len(commit.Parents) {
			changes[i].LastStep = w.past(ctx, id).Behind(ctx, commit.Parents[i])
		}
		if i > 0 {
			changes[i].Fork = w.fork(ctx, commit.Parents[0], commit.Parents[i])
		}
		changes[i].Paths, err = commit.Files.ChangedFrom(parent, mayHoldState(result.patterns))
		if err != nil {
			return nil, err
		}
		paths = append(paths, changes[i].Paths...)
	}
	for _, location := range touchedPlans(commit.Files, paths, result.patterns) {
		if !w.Wanted(location) {
			continue
		}
		if err := w.judgePlan(ctx, result, location, parents, changes); err != nil {
			return nil, err
		}
	}
	return result, nil
}

// mergeBase returns the files of the newest commit that both have, which are empty if there is none.
func (w *walk) mergeBase(ctx context.Context, a, b git.OID) (revisions.Tree, error) {
	id, err := w.Checkout.Commits().MergeBase(ctx, a, b)
	if err != nil || id == "" {
		return revisions.Tree{}, err
	}
	base, err := w.Objects.Commit(id)
	if err != nil {
		return revisions.Tree{}, err
	}
	return base.Files, nil
}

// fork reads the merge base of two commits. Few merges need it, and finding it takes a process.
func (w *walk) fork(ctx context.Context, a, b git.OID) journal.ReadFile {
	mergeBase := sync.OnceValues(func() (revisions.Tree, error) { return w.mergeBase(ctx, a, b) })
	return func(name string) ([]byte, error) {
		files, err := mergeBase()
		if err != nil {
			return nil, err
		}
		return files.Read(name)
	}
}

// touchedPlans returns the plans that own one of the paths, or may have it among their documents.
func touchedPlans(files revisions.Tree, paths, patterns []string) []plan.Location {
	var plans []plan.Location
	add := func(candidates []plan.Location) {
		for _, location := range candidates {
			if !slices.Contains(plans, location) {
				plans = append(plans, location)
			}
		}
	}
	searched := map[string]bool{}
	for _, name := range paths {
		if slices.ContainsFunc(plans, func(l plan.Location) bool { return l.Owns(name) }) {
			continue
		}
		owners := plan.PossibleOwners(name, patterns)
		add(owners)
		for folder := path.Dir(name); len(owners) == 0 && !searched[folder]; folder = path.Dir(folder) {
			searched[folder] = true
			entries, _ := fs.ReadDir(files, folder) // the commit may have deleted it
			for _, entry := range entries {
				if !entry.IsDir() && path.Ext(entry.Name()) == ".md" {
					add(plan.PossibleOwners(path.Join(folder, entry.Name()), patterns))
				}
			}
		}
	}
	return plans
}

func (w *walk) judgePlan(ctx context.Context,
	result *commitResult, location plan.Location, parents []revisions.Tree, changes []invariant.Change,
) error {
	for _, name := range changes[0].Paths {
		if location.Owns(name) {
			result.changed = append(result.changed, name)
		}
	}
	version, err := result.commit.Files.Version(location.File)
	if err != nil {
		return err
	}
	if version == "" {
		return result.noteRemoval(location, parents)
	}
	violations, err := invariant.JudgeCommit(location, changes)
	if err != nil {
		return err
	}
	for _, v := range violations {
		inherited, err := w.inherited(ctx, result.commit, parents, location, v)
		if err != nil {
			return err
		}
		if !inherited {
			result.faults = append(result.faults, &Fault{Violation: v, Commit: result.commit, Plan: location})
		}
	}
	return nil
}

// noteRemoval remembers a plan that the commit moves or deletes. A merge that takes in the removal does neither.
func (result *commitResult) noteRemoval(location plan.Location, parents []revisions.Tree) error {
	for _, parent := range parents {
		if version, err := parent.Version(location.File); err != nil || version == "" {
			return err
		}
	}
	if result.removed == nil {
		result.removed = map[plan.Location]revisions.Tree{}
	}
	result.removed[location] = parents[0]
	return nil
}

// inherited reports whether a merge's violation comes from one of its sides, where it is already blamed on another
// commit.
func (w *walk) inherited(ctx context.Context,
	merge *revisions.Revision, parents []revisions.Tree, location plan.Location, v invariant.Violation,
) (bool, error) {
	if len(parents) != 2 || v.Code != errcode.RecordRewritten && v.Code != errcode.TaskInFlightRemoved {
		return false, nil
	}
	base, err := w.mergeBase(ctx, merge.Parents[0], merge.Parents[1])
	if err != nil {
		return false, err
	}
	for i, side := range parents {
		if v.Code == errcode.RecordRewritten {
			if same(side, merge.Files, v.File) && same(parents[1-i], base, v.File) {
				return true, nil
			}
			continue
		}
		there, err := judgeAsOneCommit(location, []revisions.Tree{base}, side, v.File)
		found := slices.ContainsFunc(there, func(other invariant.Violation) bool { return other.Message == v.Message })
		if found || err != nil {
			return found, err
		}
	}
	return false, nil
}

// same reports whether both have the file alike, or both lack it. A failed read is a difference.
func same(a, b revisions.Tree, file string) bool {
	ours, ourErr := a.Version(file)
	theirs, theirErr := b.Version(file)
	return ours == theirs && ourErr == nil && theirErr == nil
}

// judgeAsOneCommit judges one file as if a single commit had led from the parents to the later files.
func judgeAsOneCommit(
	location plan.Location, parents []revisions.Tree, later revisions.Tree, file string,
) ([]invariant.Violation, error) {
	changes := make([]invariant.Change, len(parents))
	for i, parent := range parents {
		changes[i] = invariant.Change{Paths: []string{file}, Before: parent.Read, After: later.Read}
	}
	return invariant.JudgeCommit(location, changes)
}

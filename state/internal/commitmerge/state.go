package commitmerge

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/journal"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/repo"
	"github.com/notch/notch/state/internal/statemerge"
)

// Merger merges commits of one repository.
type Merger struct {
	Repo *repo.Repo
	// Yield names the tasks whose journals give way to the other side's, where the two have diverged.
	Yield []plan.ID
	// Diverged returns the error for a task whose journals have diverged, and that is not in Yield.
	Diverged func(location plan.Location, ours flow.Task) error
}

// State merges the state files of every plan, for the merge of ours and theirs.
func (m Merger) State(ctx context.Context, base, ours, theirs git.OID) (statemerge.Result, error) {
	all := statemerge.Result{Files: map[string][]byte{}}
	blobs := m.Repo.Home.Blobs(ctx)
	defer blobs.Close()
	inputs, err := m.inputs(ctx, blobs, base, ours, theirs)
	if err != nil {
		return all, err
	}
	locations, err := m.Repo.GovernedPlans()
	if err != nil {
		return all, err
	}
	for _, location := range locations {
		// A landing cannot give way, since its code would stay.
		inputs.Yield = nil
		for _, id := range m.Yield {
			state, err := journal.NewReader(location, inputs.Ours.Read).Task(id)
			if err == nil && state.Status != flow.Done {
				inputs.Yield = append(inputs.Yield, id)
			}
		}
		one, err := statemerge.Plan(location, inputs)
		if err != nil {
			return all, err
		}
		maps.Copy(all.Files, one.Files)
		all.Yielded = append(all.Yielded, one.Yielded...)
		all.Conflicts = append(all.Conflicts, one.Conflicts...)
		if len(one.Diverged) > 0 {
			ourState, _ := journal.NewReader(location, inputs.Ours.Read).Task(one.Diverged[0])
			return all, m.Diverged(location, ourState)
		}
	}
	return all, nil
}

func (m Merger) inputs(
	ctx context.Context, blobs *git.Blobs, base, ours, theirs git.OID,
) (statemerge.Inputs, error) {
	home := m.Repo.Home
	actor, _ := m.Repo.Actor(ctx)
	mergeText := func(base, ours, theirs []byte) ([]byte, bool, error) {
		return home.Trees().MergeText(ctx, base, ours, theirs)
	}
	inputs := statemerge.Inputs{Base: blobs.At(base), MergeText: mergeText, Actor: actor, Now: time.Now()}
	for side, commit := range map[*statemerge.Side]git.OID{&inputs.Ours: ours, &inputs.Theirs: theirs} {
		changes, err := home.Trees().Diff(ctx, base, commit)
		if err != nil {
			return inputs, err
		}
		*side = statemerge.Side{Read: blobs.At(commit), Changed: slices.Sorted(slices.Values(git.Paths(changes)))}
	}
	return inputs, nil
}

// RevertedState returns the state files of every plan once the commit undone, whose parent is given, is reverted.
func (m Merger) RevertedState(ctx context.Context, undone, head, parent git.OID) (statemerge.Result, error) {
	all := statemerge.Result{Files: map[string][]byte{}}
	blobs := m.Repo.Home.Blobs(ctx)
	defer blobs.Close()
	inputs, err := m.inputs(ctx, blobs, undone, head, parent)
	if err != nil {
		return all, err
	}
	locations, err := m.Repo.GovernedPlans()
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

package guard

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"

	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/invariant"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/store"
	"github.com/notch/notch/state/internal/worktree"
)

// judgeState judges the commit's changes to plans, records and documents.
func (p *proposedCommit) judgeState(ctx context.Context, result *CheckResult) ([]invariant.Violation, error) {
	var violations []invariant.Violation
	for _, location := range p.touchedPlans(ctx) {
		if slices.ContainsFunc(p.paths, location.Owns) {
			if p.configErr != nil {
				return nil, p.configErr
			}
			result.Plans = append(result.Plans, location.File)
		}
		judge := p.judgeInHome
		if p.onTaskBranch(location) {
			judge = p.judgeOnTaskBranch
		}
		found, err := judge(ctx, location)
		if err != nil {
			return nil, err
		}
		violations = append(violations, found...)
	}
	// Under --amend, HEAD is the commit at fault.
	if p.parent != p.tip && p.parent != "" {
		for i, v := range violations {
			violations[i].Fix = strings.Replace(v.Fix, "--source=HEAD ", "--source="+p.parent.Short()+" ", 1)
		}
	}
	return violations, nil
}

// touchedPlans returns the governed plans that own a changed path, or have it as a document.
func (p *proposedCommit) touchedPlans(ctx context.Context) []plan.Location {
	paths := p.paths
	for _, parent := range p.others {
		// A merge can drop the other parent's records without differing from the first parent. judgeInHome reports a
		// failed read.
		differing, _ := p.changedPaths(ctx, parent)
		paths = slices.Concat(paths, differing)
	}
	var candidates []plan.Location
	for _, path := range paths {
		candidates = append(candidates, plan.PossibleOwners(path, p.patterns)...)
		if strings.HasSuffix(path, ".md") {
			folder := path[:strings.LastIndexByte(path, '/')+1]
			candidates = append(candidates, plan.PossibleOwners(folder+"tasks.md", p.patterns)...)
		}
	}
	for _, s := range p.plansUnderWay() {
		if slices.ContainsFunc(s.Documents(), func(name string) bool { return slices.Contains(p.paths, name) }) {
			candidates = append(candidates, s.Location)
		}
	}
	slices.SortFunc(candidates, func(a, b plan.Location) int { return strings.Compare(a.File, b.File) })
	return slices.DeleteFunc(slices.Compact(candidates), func(location plan.Location) bool {
		_, beforeErr := p.blobs.At(p.parent)(location.File)
		_, afterErr := p.read(location.File)
		return errors.Is(beforeErr, fs.ErrNotExist) && errors.Is(afterErr, fs.ErrNotExist)
	})
}

// judgeInHome judges rules 1 to 3, and 6.
func (p *proposedCommit) judgeInHome(ctx context.Context, location plan.Location) ([]invariant.Violation, error) {
	inFlight := store.Unread(p.repo, store.Choice{Location: location}).InFlightOn(p.branch)
	changes := []invariant.Change{p.change(ctx)}
	changes[0].InFlight = inFlight
	for _, parent := range p.others {
		differing, err := p.changedPaths(ctx, parent)
		if err != nil {
			return nil, err
		}
		base, err := p.repo.Here.Commits().MergeBase(ctx, p.parent, parent)
		if err != nil {
			return nil, err
		}
		changes = append(changes, invariant.Change{
			Paths: differing, Before: p.blobs.At(parent), After: p.read, Fork: p.blobs.At(base), InFlight: inFlight,
			LastStep: p.past(ctx).Behind(ctx, parent),
		})
	}
	violations, err := invariant.JudgeCommit(location, changes)
	if err != nil || len(violations) > 0 || len(p.others) == 0 {
		p.offerHere(ctx, location, violations)
		return violations, err
	}
	return p.judgeMergedDocuments(location, changes[0])
}

// offerHere changes the Fix of boxes ticked by hand to one with --here, where the commit also contains the work.
func (p *proposedCommit) offerHere(ctx context.Context, location plan.Location, violations []invariant.Violation) {
	isTick := func(v invariant.Violation) bool { return v.Task != "" }
	ordinary := p.checkedOut && !p.rebasing && len(p.others) == 0 && p.copying.Picked == "" && !p.copying.Reverts
	if !ordinary || !slices.ContainsFunc(violations, isTick) {
		return
	}
	governed, _ := p.repo.GovernedPlans()
	choice := store.Choice{Location: location, Governed: governed}
	if !slices.Equal(governed, []plan.Location{location}) {
		choice.PlanFlag = location.File
	}
	// A plan that cannot be read keeps the Fix that it has.
	if s, err := store.Load(p.repo, choice); err == nil {
		s.OfferHere(violations, func(state flow.Task) bool { return worktree.HoldsWork(ctx, s, state) })
	}
}

// judgeMergedDocuments applies rule 6 to documents that a merge takes unchanged from the other side, which could not
// know about the tasks in flight here.
func (p *proposedCommit) judgeMergedDocuments(
	location plan.Location, change invariant.Change,
) ([]invariant.Violation, error) {
	hasTaskHere := func(s *store.Snapshot) bool {
		startedHere := func(id plan.ID) bool { return s.Local.Tasks[id].HomeBranch == p.branch }
		return s.Location == location && slices.ContainsFunc(s.InProgress, startedHere)
	}
	if !slices.ContainsFunc(p.plansUnderWay(), hasTaskHere) {
		return nil, nil
	}
	violations, err := invariant.Judge(location, change)
	violations = slices.DeleteFunc(violations, func(v invariant.Violation) bool {
		return v.Rule != invariant.ApprovalsHold
	})
	for i := range violations {
		violations[i].Fix = "git reset --merge"
	}
	return violations, err
}

func (p *proposedCommit) onTaskBranch(location plan.Location) bool {
	name := git.RefName(location.Name)
	branch := flow.UsualBranch(p.branch)
	named := strings.HasPrefix(branch, "impl/"+name+"/") || strings.HasPrefix(branch, "review/"+name+"/phase-")
	return named || p.checkedOut && p.repo.Bound != nil
}

// judgeOnTaskBranch judges rule 4. A state file may be put back to what home's history has, or be merged in from there.
func (p *proposedCommit) judgeOnTaskBranch(ctx context.Context, location plan.Location) ([]invariant.Violation, error) {
	if p.rebasing {
		return nil, nil
	}
	base := p.parent
	if home, err := p.repo.Home.Head(ctx); err == nil && p.repo.Bound != nil && home.Commit != "" && p.tip != "" {
		if meeting, err := p.repo.Here.Commits().MergeBase(ctx, p.tip, home.Commit); err == nil && meeting != "" {
			base = meeting
		}
	}
	sources := append(slices.Clone(p.others), base)
	var violations []invariant.Violation
	for _, path := range p.paths {
		keptFrom := func(source git.OID) bool { return p.isSameAs(source, path) }
		if location.Owns(path) && !slices.ContainsFunc(sources, keptFrom) {
			fix := "git restore --source=HEAD --staged --worktree -- "
			if _, err := p.blobs.At(p.parent)(path); err != nil {
				fix = "git rm --cached -- "
			}
			violations = append(violations, invariant.OnTaskBranch(path, fix+shell.TopPathspec(path)))
		}
	}
	return violations, nil
}

// isSameAs reports whether the path is proposed as the commit has it.
func (p *proposedCommit) isSameAs(commit git.OID, path string) bool {
	theirs, theirErr := p.blobs.At(commit)(path)
	ours, ourErr := p.read(path)
	return bytes.Equal(theirs, ours) && (theirErr == nil) == (ourErr == nil) &&
		errors.Is(theirErr, fs.ErrNotExist) == errors.Is(ourErr, fs.ErrNotExist)
}

package guard

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"

	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/internal/limit"
	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state/internal/config"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/invariant"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/repo"
	"github.com/notch/notch/state/internal/store"
)

// proposal is a commit that a branch is about to get.
type proposal struct {
	repo  *repo.Repo
	blobs *git.Blobs

	branch     string
	tip        git.OID // where the branch is now
	checkedOut bool    // here
	rebasing   bool

	commit  git.OID // empty while it is only staged
	parent  git.OID // the first; empty for a first commit
	others  []git.OID
	copying git.Copying
	paths   []string // those that differ from parent

	hasConfig bool
	configErr error
	patterns  []string
	ledgers   []*store.Snapshot // nil until asked for
}

// follow gives the commit its parents, and reads what it changes and by which notch.toml.
func (p *proposal) follow(ctx context.Context, parents []git.OID) (err error) {
	if len(parents) > 0 {
		p.parent, p.others = parents[0], parents[1:]
	}
	if p.paths, err = p.differing(ctx, p.parent); err != nil {
		return err
	}
	return p.readConfigs()
}

func (p *proposal) read(path string) ([]byte, error) {
	if p.commit == "" {
		return p.blobs.Staged(path)
	}
	return p.blobs.At(p.commit)(path)
}

func (p *proposal) differing(ctx context.Context, from git.OID) ([]string, error) {
	if p.commit == "" {
		return p.repo.Here.Staged(ctx, from)
	}
	return p.repo.Here.Trees().Changed(ctx, from, p.commit)
}

// readConfigs has a plan governed if the parent's notch.toml, the commit's or the working one
// says so. An edit of that file then frees no tick until it has been committed by itself.
func (p *proposal) readConfigs() error {
	if p.hasConfig, p.configErr = p.repo.HasConfig, p.repo.ConfigErr; p.hasConfig {
		p.patterns = slices.Clone(p.repo.Patterns())
	}
	for i, read := range []func(string) ([]byte, error){p.blobs.At(p.parent), p.read} {
		data, err := read(config.FileName)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		var parsed *config.Config
		switch {
		case err == nil:
			parsed, err = config.Parse(data)
		case limit.Exceeded(err) != nil:
			err = config.TooLarge()
		default:
			return err
		}
		p.hasConfig = true
		if err == nil && parsed.Plans != nil {
			p.patterns = append(p.patterns, parsed.Plans...)
		} else if err == nil || !p.repo.HasConfig {
			p.patterns = append(p.patterns, plan.Patterns()...)
		}
		// A fault in the parent's is not this commit's.
		if own := i == 1; own && p.configErr == nil && slices.Contains(p.paths, config.FileName) {
			p.configErr = err
		}
	}
	slices.Sort(p.patterns)
	p.patterns = slices.Compact(p.patterns)
	return nil
}

// governs reports whether notch is in use. A rebase may pass through commits from before it was.
func (p *proposal) governs() bool { return p.hasConfig && (p.repo.HasConfig || !p.rebasing) }

// judge returns what the commit breaks of rules 1 to 6.
func (p *proposal) judge(ctx context.Context, result *CheckResult) ([]invariant.Violation, error) {
	violations, err := p.state(ctx, result)
	if err != nil {
		return nil, err
	}
	for _, s := range p.underWay() {
		found, err := p.code(ctx, s)
		if err != nil {
			return nil, err
		}
		violations = append(violations, found...)
	}
	return violations, nil
}

// state judges the commit's changes to plans, records and documents.
func (p *proposal) state(ctx context.Context, result *CheckResult) (violations []invariant.Violation, err error) {
	for _, location := range p.touchedPlans(ctx) {
		if slices.ContainsFunc(p.paths, location.Owns) {
			if p.configErr != nil {
				return nil, p.configErr
			}
			result.Plans = append(result.Plans, location.File)
		}
		judge := func(location plan.Location) ([]invariant.Violation, error) { return p.inHome(ctx, location) }
		if p.onTaskBranch(location) {
			judge = func(location plan.Location) ([]invariant.Violation, error) { return p.onBranch(ctx, location) }
		}
		found, err := judge(location)
		if err != nil {
			return nil, err
		}
		violations = append(violations, found...)
	}
	// Under --amend, HEAD is the commit at fault.
	for i := range violations {
		if p.parent != p.tip && p.parent != "" {
			violations[i].Fix = strings.Replace(violations[i].Fix, "--source=HEAD ", "--source="+p.parent.Short()+" ", 1)
		}
	}
	return violations, nil
}

// touchedPlans returns the governed plans that own a changed path, or have it as a document.
func (p *proposal) touchedPlans(ctx context.Context) []plan.Location {
	paths := p.paths
	for _, parent := range p.others {
		// A merge that takes nothing from this side loses its records. inHome reports a failed read.
		differing, _ := p.differing(ctx, parent)
		paths = slices.Concat(paths, differing)
	}
	var candidates []plan.Location
	for _, path := range paths {
		candidates = append(candidates, plan.PossibleOwners(path, p.patterns)...)
		if folder, isDocument := strings.CutSuffix(path, ".md"); isDocument {
			candidates = append(candidates, plan.PossibleOwners(folder[:strings.LastIndexByte(folder, '/')+1]+"tasks.md", p.patterns)...)
		}
	}
	for _, s := range p.underWay() {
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

// inHome judges rules 1 to 3, and 6.
func (p *proposal) inHome(ctx context.Context, location plan.Location) ([]invariant.Violation, error) {
	changes := []invariant.Change{{Paths: p.paths, Before: p.blobs.At(p.parent), After: p.read}}
	for _, parent := range p.others {
		differing, err := p.differing(ctx, parent)
		if err != nil {
			return nil, err
		}
		base, err := p.repo.Here.Commits().MergeBase(ctx, p.parent, parent)
		if err != nil {
			return nil, err
		}
		changes = append(changes, invariant.Change{Paths: differing, Before: p.blobs.At(parent), After: p.read, Fork: p.blobs.At(base)})
	}
	violations, err := invariant.JudgeCommit(location, changes)
	if err != nil || len(violations) > 0 || len(p.others) == 0 {
		return violations, err
	}
	return p.mergedDocuments(location, changes[0])
}

// mergedDocuments judges by rule 6 what a merge takes as it is from the other side, which could not know of the tasks in flight here.
func (p *proposal) mergedDocuments(location plan.Location, change invariant.Change) ([]invariant.Violation, error) {
	if !slices.ContainsFunc(p.underWay(), func(s *store.Snapshot) bool {
		return s.Location == location && slices.ContainsFunc(s.InProgress, func(id plan.ID) bool { return s.Local.Tasks[id].HomeBranch == p.branch })
	}) {
		return nil, nil
	}
	violations, err := invariant.Judge(location, change)
	violations = slices.DeleteFunc(violations, func(v invariant.Violation) bool { return v.Rule != invariant.ApprovalsHold })
	for i := range violations {
		violations[i].Fix = "git reset --merge"
	}
	return violations, err
}

func (p *proposal) onTaskBranch(location plan.Location) bool {
	name, branch := git.RefName(location.Name), flow.UsualBranch(p.branch)
	named := strings.HasPrefix(branch, "impl/"+name+"/") || strings.HasPrefix(branch, "review/"+name+"/phase-")
	return named || p.checkedOut && p.repo.Bound != nil
}

// onBranch judges rule 4. A state file may be put back to what home's history has, or be merged in from there.
func (p *proposal) onBranch(ctx context.Context, location plan.Location) ([]invariant.Violation, error) {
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
		if location.Owns(path) && !slices.ContainsFunc(sources, func(source git.OID) bool { return p.keeps(source, path) }) {
			fix := "git restore --source=HEAD --staged --worktree -- "
			if _, err := p.blobs.At(p.parent)(path); err != nil {
				fix = "git rm --cached -- "
			}
			violations = append(violations, invariant.OnTaskBranch(path, fix+shell.TopPathspec(path)))
		}
	}
	return violations, nil
}

// keeps reports whether the path is proposed as the commit has it.
func (p *proposal) keeps(commit git.OID, path string) bool {
	theirs, theirErr := p.blobs.At(commit)(path)
	ours, ourErr := p.read(path)
	return bytes.Equal(theirs, ours) && (theirErr == nil) == (ourErr == nil) && errors.Is(theirErr, fs.ErrNotExist) == errors.Is(ourErr, fs.ErrNotExist)
}

// staged returns the commit that is about to be made.
func staged(ctx context.Context, r *repo.Repo, blobs *git.Blobs, amend bool) (*proposal, error) {
	head, err := r.Here.Head(ctx)
	if err != nil {
		return nil, err
	}
	p := &proposal{repo: r, blobs: blobs, branch: head.Branch, tip: head.Commit, checkedOut: true, rebasing: r.Here.Operation(ctx) == git.Rebase}
	if amend && head.Commit != "" {
		replaced, err := r.Here.Commits().Node(ctx, head.Commit)
		if err != nil {
			return nil, err
		}
		return p, p.follow(ctx, replaced.Parents)
	}
	merging, err := r.Here.Merging(ctx)
	if err != nil {
		return nil, err
	}
	p.copying, err = r.Here.Copying(ctx)
	if err != nil {
		return nil, err
	}
	return p, p.follow(ctx, append([]git.OID{head.Commit}, merging...))
}

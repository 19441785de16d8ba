package guard

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"

	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/internal/limit"
	"github.com/notch/notch/state/internal/config"
	"github.com/notch/notch/state/internal/invariant"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/repo"
	"github.com/notch/notch/state/internal/store"
)

// proposedCommit is a commit that a branch is about to get.
type proposedCommit struct {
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
	snapshots []*store.Snapshot // those of plansUnderWay; nil until asked for
}

// setParents sets the commit's parents, and reads its changed paths and the notch.toml that governs it.
func (p *proposedCommit) setParents(ctx context.Context, parents []git.OID) (err error) {
	if len(parents) > 0 {
		p.parent, p.others = parents[0], parents[1:]
	}
	p.paths, err = p.changedPaths(ctx, p.parent)
	if err != nil {
		return err
	}
	return p.readConfigs()
}

func (p *proposedCommit) read(path string) ([]byte, error) {
	if p.commit == "" {
		return p.blobs.Staged(path)
	}
	return p.blobs.At(p.commit)(path)
}

func (p *proposedCommit) changedPaths(ctx context.Context, from git.OID) ([]string, error) {
	if p.commit == "" {
		return p.repo.Here.Staged(ctx, from)
	}
	return p.repo.Here.Trees().Changed(ctx, from, p.commit)
}

// readConfigs collects the plan patterns from three versions of notch.toml: the working file, the parent's and the
// commit's. So a commit cannot escape the rules by removing its plan from that file at the same time.
func (p *proposedCommit) readConfigs() error {
	p.hasConfig = p.repo.HasConfig
	p.configErr = p.repo.ConfigErr
	if p.hasConfig {
		p.patterns = slices.Clone(p.repo.Patterns())
	}
	const own = 1
	for i, read := range []func(string) ([]byte, error){p.blobs.At(p.parent), own: p.read} {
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
		// Only an error in the commit's own notch.toml counts, not one in the parent's.
		if i == own && p.configErr == nil && slices.Contains(p.paths, config.FileName) {
			p.configErr = err
		}
	}
	slices.Sort(p.patterns)
	p.patterns = slices.Compact(p.patterns)
	return nil
}

// governs reports whether notch is in use. A rebase may pass through commits from before it was.
func (p *proposedCommit) governs() bool { return p.hasConfig && (p.repo.HasConfig || !p.rebasing) }

// judge returns what the commit breaks of rules 1 to 6.
func (p *proposedCommit) judge(ctx context.Context, result *CheckResult) ([]invariant.Violation, error) {
	violations, err := p.judgeState(ctx, result)
	if err != nil {
		return nil, err
	}
	for _, s := range p.plansUnderWay() {
		found, err := p.judgeCode(ctx, s)
		if err != nil {
			return nil, err
		}
		violations = append(violations, found...)
	}
	return violations, nil
}

// plansUnderWay returns the plans that have a task on this machine, or in a task's worktree that task's plan. It skips
// unreadable plans, so that they do not block commits that leave them alone.
func (p *proposedCommit) plansUnderWay() []*store.Snapshot {
	r := p.repo
	if p.snapshots != nil {
		return p.snapshots
	}
	if r.ConfigErr != nil || r.Bound == nil && !hasLocalState(r) {
		return nil
	}
	governed, _ := r.Discover(p.patterns...)
	locations := governed
	if r.Bound != nil {
		locations = []plan.Location{plan.Locate(r.Bound.Plan)}
	}
	p.snapshots = []*store.Snapshot{}
	for _, location := range locations {
		unread := store.Unread(r, store.Choice{Location: location, PlanFlag: location.File, Governed: governed})
		unread.Local.Reread()
		if r.Bound == nil && len(unread.Local.Tasks) == 0 {
			continue
		}
		if s, err := store.Load(r, unread.Choice); err == nil {
			p.snapshots = append(p.snapshots, s)
		}
	}
	return p.snapshots
}

// hasLocalState reports whether any plan may have a task on this machine.
func hasLocalState(r *repo.Repo) bool {
	entries, _ := os.ReadDir(r.Private("sites"))
	return len(entries) > 0
}

package guard

import (
	"context"
	"fmt"
	"os"
	"slices"

	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/invariant"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/policy"
	"github.com/notch/notch/state/internal/repo"
	"github.com/notch/notch/state/internal/store"
)

func hasSites(r *repo.Repo) bool {
	entries, _ := os.ReadDir(r.Private("sites"))
	return len(entries) > 0
}

// underWay returns the plans that have a task on this machine, or the one whose
// worktree this is. A plan that cannot be read stops no commit that leaves it alone.
func (p *proposal) underWay() []*store.Snapshot {
	r := p.repo
	if p.ledgers != nil || !hasSites(r) && r.Bound == nil || r.ConfigErr != nil {
		return p.ledgers
	}
	governed, _ := r.Discover(p.patterns...)
	locations := governed
	if r.Bound != nil {
		locations = []plan.Location{plan.Locate(r.Bound.Plan)}
	}
	p.ledgers = []*store.Snapshot{}
	for _, location := range locations {
		s := store.Unread(r, store.Choice{Location: location, PlanFlag: location.File, Governed: governed})
		s.Local.Reread()
		if r.Bound == nil && len(s.Local.Tasks) == 0 {
			continue
		}
		if s, err := store.Load(r, s.Choice); err == nil {
			p.ledgers = append(p.ledgers, s)
		}
	}
	return p.ledgers
}

// code judges rule 5, and rule 6 on a task's branch, for the tasks in flight.
func (p *proposal) code(ctx context.Context, s *store.Snapshot) ([]invariant.Violation, error) {
	isState := repo.StateOf(s.AllPlans())
	work := slices.DeleteFunc(slices.Clone(p.paths), isState)
	if len(work) == 0 || p.rebasing || p.merges(ctx) {
		return nil, nil
	}
	for _, id := range s.InProgress {
		state, bound := s.Replayed[id], p.repo.Bound
		own := bound != nil && bound.Task == id || bound == nil && state.Claim.Branch == "" && state.Claim.Home == p.branch
		if i := slices.IndexFunc(work, func(name string) bool { return slices.Contains(s.Documents(), name) }); own && bound != nil && i >= 0 && state.Workflow.Approval {
			return []invariant.Violation{invariant.ApprovedChanged(work[i])}, nil
		}
		switch {
		case !state.Workflow.Uses(flow.Commit):
		case own:
			return p.reviewed(ctx, s, state, work[0], isState)
		case bound == nil && state.Status == flow.InProgress && state.Claim.Home == p.branch && !s.Settings.HomeCommits:
			// notch.toml holds the setting, and a changed document is rule 6's to name.
			if code := slices.DeleteFunc(slices.Clone(work), func(name string) bool { return slices.Contains(s.InputFiles(), name) }); len(code) > 0 {
				return []invariant.Violation{invariant.CodeInHome(code[0], policy.ListHolders(s, s.InProgress), s.Runnable("notch next"))}, nil
			}
		}
	}
	return nil, nil
}

// merges reports whether the commit joins history that was made elsewhere. That is no code committed
// by hand: a landing runs the checks on it, and `commit` folds a task's branch into the reviewed tree.
func (p *proposal) merges(ctx context.Context) bool {
	if len(p.others) == 0 || p.repo.Bound == nil {
		return len(p.others) > 0
	}
	home, err := p.repo.Home.Head(ctx)
	return err == nil && !slices.ContainsFunc(p.others, func(parent git.OID) bool { return !p.repo.Here.Commits().Contains(ctx, home.Commit, parent) })
}

// reviewed refuses a commit in a task's tree of anything but the code that its review accepted.
func (p *proposal) reviewed(ctx context.Context, s *store.Snapshot, state flow.Task, first string, isState func(string) bool) ([]invariant.Violation, error) {
	if state.Status != flow.InProgress || !state.At().Accepted() {
		why := fmt.Sprintf("task %s is at stage %s. Leave its files uncommitted", state.ID, state.Stage)
		return []invariant.Violation{invariant.Unreviewed(first, why, s.Runnable(state.Next()))}, nil
	}
	if state.Evidence == nil {
		return nil, nil
	}
	differing, err := p.differing(ctx, git.OID(state.Evidence.Code.Snapshot))
	if differing = slices.DeleteFunc(differing, isState); err != nil || len(differing) == 0 {
		return nil, err
	}
	why := "this file is staged other than the review of task " + state.ID + " saw it"
	return []invariant.Violation{invariant.Unreviewed(differing[0], why, s.Runnable(state.Next()))}, nil
}

package state

import (
	"fmt"
	"os"
	"slices"

	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/invariant"
	"github.com/notch/notch/state/internal/plan"
)

func (r *Repo) hasSites() bool {
	entries, _ := os.ReadDir(r.private("sites"))
	return len(entries) > 0
}

// underWay returns the plans that have a task on this machine, or the one whose
// worktree this is. A plan that cannot be read stops no commit that leaves it alone.
func (p *proposal) underWay() []*ledger {
	r := p.repo
	if p.ledgers != nil || !r.hasSites() && r.bound == nil || r.configErr != nil {
		return p.ledgers
	}
	governed, _ := r.discover(p.patterns...)
	locations := governed
	if r.bound != nil {
		locations = []plan.Location{plan.Locate(r.bound.Plan)}
	}
	p.ledgers = []*ledger{}
	for _, location := range locations {
		l := &ledger{choice: choice{Location: location, flag: location.File, governed: governed}, repo: r}
		if r.bound == nil && len(l.readSites()) == 0 {
			continue
		}
		if l, err := r.load(l.choice); err == nil {
			p.ledgers = append(p.ledgers, l)
		}
	}
	return p.ledgers
}

// code judges rule 5, and rule 6 on a task's branch, for the tasks in flight.
func (p *proposal) code(l *ledger) ([]invariant.Violation, error) {
	isState := stateOf(l.allPlans())
	work := slices.DeleteFunc(slices.Clone(p.paths), isState)
	if len(work) == 0 || p.rebasing || p.merges() {
		return nil, nil
	}
	for _, id := range l.flying {
		state, bound := l.replayed[id], p.repo.bound
		own := bound != nil && bound.Task == id || bound == nil && state.Claim.Branch == "" && state.Claim.Home == p.branch
		if i := slices.IndexFunc(work, func(name string) bool { return slices.Contains(l.documents(), name) }); own && bound != nil && i >= 0 && state.Workflow.Approval {
			return []invariant.Violation{invariant.ApprovedChanged(work[i])}, nil
		}
		switch {
		case !state.Workflow.Uses(flow.Commit):
		case own:
			return p.reviewed(l, state, work[0], isState)
		case bound == nil && state.Status == flow.InProgress && state.Claim.Home == p.branch && !l.settings.HomeCommits:
			// notch.toml holds the setting, and a changed document is rule 6's to name.
			if code := slices.DeleteFunc(slices.Clone(work), func(name string) bool { return slices.Contains(l.inputs(), name) }); len(code) > 0 {
				return []invariant.Violation{invariant.CodeInHome(code[0], l.holders(l.flying), l.address("notch next"))}, nil
			}
		}
	}
	return nil, nil
}

// merges reports whether the commit joins history that was made elsewhere. That is no code committed
// by hand: a landing runs the checks on it, and `commit` folds a task's branch into the reviewed tree.
func (p *proposal) merges() bool {
	if len(p.others) == 0 || p.repo.bound == nil {
		return len(p.others) > 0
	}
	home, err := p.repo.home.Head()
	return err == nil && !slices.ContainsFunc(p.others, func(parent git.OID) bool { return !p.repo.here.Contains(home.Commit, parent) })
}

// reviewed refuses a commit in a task's tree of anything but the code that its review accepted.
func (p *proposal) reviewed(l *ledger, state flow.Task, first string, isState func(string) bool) ([]invariant.Violation, error) {
	if state.Status != flow.InProgress || !state.At().Accepted() {
		why := fmt.Sprintf("task %s is at stage %s. Leave its files uncommitted", state.ID, state.Stage)
		return []invariant.Violation{invariant.Unreviewed(first, why, l.address(state.Next()))}, nil
	}
	if state.Evidence == nil {
		return nil, nil
	}
	differing, err := p.differing(git.OID(state.Evidence.Code.Snapshot))
	if differing = slices.DeleteFunc(differing, isState); err != nil || len(differing) == 0 {
		return nil, err
	}
	why := "this file is staged other than the review of task " + state.ID + " saw it"
	return []invariant.Violation{invariant.Unreviewed(differing[0], why, l.address(state.Next()))}, nil
}

package guard

import (
	"context"
	"maps"
	"slices"

	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/invariant"
	"github.com/notch/notch/state/internal/repo"
)

// taskBranches match the usual and the spare names of tasks' branches.
var taskBranches = []string{"impl/*", "review/*", "notch*-impl/*", "notch*-review/*"}

// judgeHandLanding enforces rule 7: a task's commits must not reach its home branch through a merge, a squash, a
// cherry-pick or a move of the branch. For a move, gained holds the commits that the branch gains.
func (p *proposedCommit) judgeHandLanding(ctx context.Context, gained []git.Node) ([]invariant.Violation, error) {
	if p.tip == "" || len(gained) == 0 && !p.mergesOrCopies() {
		return nil, nil
	}
	for _, parent := range p.others {
		merged, err := p.repo.Here.Commits().Gained(ctx, p.tip, parent)
		if err != nil {
			return nil, err
		}
		gained = slices.Concat(gained, merged)
	}
	arriving := map[git.OID]bool{p.copying.Picked: true}
	for _, node := range gained {
		arriving[node.Commit] = true
	}
	var violations []invariant.Violation
	for _, s := range p.plansUnderWay() {
		ids := slices.AppendSeq(slices.Clone(s.InProgress), maps.Keys(s.Local.Tasks))
		slices.Sort(ids)
		for _, id := range slices.Compact(ids) {
			task, state := s.Plan.Task(id), s.Replayed[id]
			claim := state.Claim
			if task == nil || state.Status == flow.Done || claim.Branch == "" || claim.Home != p.branch {
				continue
			}
			made, err := p.repo.Here.Commits().MadeOn(ctx, claim.Branch, p.branch, git.OID(claim.Base), taskBranches...)
			if err != nil {
				return nil, err
			}
			if slices.ContainsFunc(made, func(n git.Node) bool { return arriving[n.Commit] || p.isCopyOf(ctx, n) }) {
				fix := p.undoCommand() + s.Runnable(state.Next())
				violations = append(violations, invariant.BranchMergedByHand(s.File, task, claim.Branch, fix))
			}
		}
	}
	return violations, nil
}

// mergesOrCopies reports whether the commit brings in other commits, by a merge, a squash or a cherry-pick.
func (p *proposedCommit) mergesOrCopies() bool {
	return len(p.others) > 0 || len(p.copying.Squashed) > 0 || p.copying.Subject != ""
}

// isCopyOf reports whether git's record of the squash or cherry-pick names the node, and both commits change a common
// file. The record alone is not enough, because it survives a squash that was undone by hand.
func (p *proposedCommit) isCopyOf(ctx context.Context, node git.Node) bool {
	sameSubject := p.copying.Subject != "" && p.copying.Subject == node.Subject
	named := sameSubject || slices.Contains(p.copying.Squashed, node.Commit)
	if !named || len(node.Parents) == 0 {
		return false
	}
	changed, _ := p.repo.Here.Trees().Changed(ctx, node.Parents[0], node.Commit)
	return slices.ContainsFunc(changed, repo.Among(p.paths))
}

// undoCommand returns the start of a fix, which takes back what git has already done to the index and the files.
func (p *proposedCommit) undoCommand() string {
	switch {
	case !p.checkedOut:
		return ""
	case p.rebasing:
		return "git rebase --abort && "
	case p.copying.Picked != "":
		return "git cherry-pick --abort && "
	case p.commit != "" && !p.mergesOrCopies():
		// The exact reverse of a fast-forward, which keeps whatever else is staged.
		return "git read-tree -m -u " + p.commit.Short() + " HEAD && "
	}
	return "git reset --merge && "
}

package guard

import (
	"context"
	"fmt"
	"os"
	"slices"

	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/internal/git/caller"
	"github.com/notch/notch/state/internal/reply"
	"github.com/notch/notch/state/internal/repo"
)

// BranchMove is a branch that git is about to point at a commit.
type BranchMove struct{ Branch, To string }

// CheckMoves judges the commits that the branches would gain, as Check would have before they were made.
// Except for rule 7, it leaves alone history that is fetched, rebased or already held.
// It never judges notch's own landing, or a new branch.
func CheckMoves(ctx context.Context, r *repo.Repo, moves []BranchMove) (*CheckResult, error) {
	result := &CheckResult{Plans: []string{}}
	// A bare repository has no checkout, and so no plan.
	if !r.InGit || len(moves) == 0 {
		return result, nil
	}
	tips, err := r.Here.Refs().Branches(ctx)
	if err != nil {
		return nil, reply.Explain(err)
	}
	blobs := r.Here.Blobs(ctx)
	defer blobs.Close()
	for _, move := range moves {
		// Look up the old commit, because git reports it as zeros when it packs refs and for `branch -f`.
		tip, exists := tips[move.Branch]
		if !exists || tip == git.OID(move.To) || move.To == os.Getenv(git.LandingVariable) {
			continue
		}
		p := proposedCommit{repo: r, blobs: blobs, branch: move.Branch, tip: tip, commit: git.OID(move.To)}
		if err := checkMove(ctx, p, result); err != nil {
			return nil, reply.Explain(err)
		}
	}
	return result, nil
}

func checkMove(ctx context.Context, move proposedCommit, result *CheckResult) error {
	here := move.repo.Here
	head, err := here.Head(ctx)
	if err != nil {
		return err
	}
	move.rebasing = here.Operation(ctx) == git.Rebase
	move.checkedOut = head.Branch == move.branch || move.rebasing
	if err := move.refuseHandLanding(ctx); err != nil {
		return err
	}
	if move.rebasing || caller.Find(ctx).Imports() {
		return nil
	}
	nodes, err := here.Commits().Unheld(ctx, move.commit)
	if err != nil {
		return err
	}
	for _, node := range nodes {
		p := move
		p.commit = node.Commit
		if err := p.setParents(ctx, node.Parents); err != nil {
			return err
		}
		if !p.governs() {
			continue
		}
		// Rule 5 goes by the tasks' stages as they are now, which say nothing of earlier commits.
		judge := p.judgeState
		if len(nodes) == 1 && p.checkedOut {
			judge = p.judge
		}
		violations, err := judge(ctx, result)
		if err != nil {
			return err
		}
		if len(violations) > 0 {
			const headline = "%s does not move, since commit %s breaks the plan's rules"
			return reply.RefuseViolations(fmt.Sprintf(headline, p.branch, p.commit.Short()), violations)
		}
	}
	return nil
}

// refuseHandLanding judges the move as a whole by rule 7.
func (p proposedCommit) refuseHandLanding(ctx context.Context) error {
	here := p.repo.Here
	if !hasLocalState(p.repo) {
		return nil
	}
	gained, err := here.Commits().Gained(ctx, p.tip, p.commit)
	if err != nil || len(gained) == 0 {
		return err
	}
	if p.checkedOut && slices.Contains(gained[0].Parents, p.tip) {
		p.copying, err = here.Copying(ctx)
		if err != nil {
			return err
		}
	}
	if err := p.setParents(ctx, []git.OID{p.tip}); err != nil || !p.governs() {
		return err
	}
	violations, err := p.judgeHandLanding(ctx, gained)
	if err != nil || len(violations) == 0 {
		return err
	}
	return reply.RefuseViolations(p.branch+" does not move, since that breaks the plan's rules", violations)
}

package guard

import (
	"context"
	"fmt"
	"os"
	"slices"

	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/internal/git/caller"
	"github.com/notch/notch/state/internal/invariant"
	"github.com/notch/notch/state/internal/reply"
	"github.com/notch/notch/state/internal/repo"
)

// BranchMove is a branch that git is about to point at a commit.
type BranchMove struct{ Branch, To string }

// CheckMoves judges the commits that the branches would gain, as Check would have before they were made.
// It leaves alone notch's own landing, a new branch, and history that is fetched, rebased or already held; rule 7 aside.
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
		// git's own word for the old commit is zeros when it packs refs, and for `branch -f`.
		tip, exists := tips[move.Branch]
		if !exists || tip == git.OID(move.To) || move.To == os.Getenv(git.LandingVariable) {
			continue
		}
		if err := checkMove(ctx, r, proposal{repo: r, blobs: blobs, branch: move.Branch, tip: tip, commit: git.OID(move.To)}, result); err != nil {
			return nil, reply.Explain(err)
		}
	}
	return result, nil
}

func checkMove(ctx context.Context, r *repo.Repo, move proposal, result *CheckResult) error {
	head, err := r.Here.Head(ctx)
	if err != nil {
		return err
	}
	move.rebasing = r.Here.Operation(ctx) == git.Rebase
	move.checkedOut = head.Branch == move.branch || move.rebasing
	if err := move.refuseHandLanding(ctx); err != nil || move.rebasing || caller.Find(ctx).Imports() {
		return err
	}
	nodes, err := r.Here.Commits().Unheld(ctx, move.commit)
	if err != nil {
		return err
	}
	for _, node := range nodes {
		p := move
		p.commit = node.Commit
		if err := p.follow(ctx, node.Parents); err != nil {
			return err
		}
		if !p.governs() {
			continue
		}
		// Rule 5 goes by the tasks' stages as they are now, which say nothing of earlier commits.
		judge := func(result *CheckResult) ([]invariant.Violation, error) { return p.state(ctx, result) }
		if len(nodes) == 1 && p.checkedOut {
			judge = func(result *CheckResult) ([]invariant.Violation, error) { return p.judge(ctx, result) }
		}
		violations, err := judge(result)
		if err != nil {
			return err
		}
		if len(violations) > 0 {
			return reply.RefuseViolations(fmt.Sprintf("%s does not move, since commit %s breaks the plan's rules", p.branch, p.commit.Short()), violations)
		}
	}
	return nil
}

// refuseHandLanding judges the move as a whole by rule 7.
func (p proposal) refuseHandLanding(ctx context.Context) error {
	here := p.repo.Here
	if !hasSites(p.repo) {
		return nil
	}
	gained, err := here.Commits().Gained(ctx, p.tip, p.commit)
	if err != nil || len(gained) == 0 {
		return err
	}
	if p.checkedOut && slices.Contains(gained[0].Parents, p.tip) {
		if p.copying, err = here.Copying(ctx); err != nil {
			return err
		}
	}
	if err := p.follow(ctx, []git.OID{p.tip}); err != nil || !p.governs() {
		return err
	}
	violations, err := p.handLanded(ctx, gained)
	if err != nil || len(violations) == 0 {
		return err
	}
	return reply.RefuseViolations(p.branch+" does not move, since that breaks the plan's rules", violations)
}

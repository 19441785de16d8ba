package guard

import (
	"context"

	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/internal/git/caller"
	"github.com/notch/notch/state/internal/invariant"
	"github.com/notch/notch/state/internal/reply"
	"github.com/notch/notch/state/internal/repo"
	"github.com/notch/notch/state/internal/store"
)

// CheckRequest says how what is staged will be committed.
type CheckRequest struct {
	// Amend has it judged against HEAD's parents. A hook finds that out by itself.
	Amend bool
	// OnlyPickOrRevert lets any commit pass but those of a cherry-pick or a revert.
	OnlyPickOrRevert bool
}

// CheckResult says that what is staged breaks no invariant.
type CheckResult struct {
	reply.Reply
	// Plans holds the files of the plans whose state the commit changes.
	Plans []string `json:"plans"`
}

// Check judges what is staged, in the index that GIT_INDEX_FILE names if it is
// set. It runs nothing from the repository and writes nothing. A broken
// invariant is an error, with every violation in its details.
func Check(ctx context.Context, r *repo.Repo, request CheckRequest) (*CheckResult, error) {
	result := &CheckResult{Reply: reply.Reply{Next: []string{"git commit"}}, Plans: []string{}}
	if request.Amend {
		result.Next[0] += " --amend"
	}
	if err := r.RequireRepository(); err != nil {
		return nil, reply.Explain(err)
	}
	if git.InTrial() {
		return result, nil
	}
	blobs := r.Here.Blobs(ctx)
	defer blobs.Close()
	p, err := stagedCommit(ctx, r, blobs, request.Amend || caller.Find(ctx).Amends())
	if err != nil {
		return nil, reply.Explain(err)
	}
	if request.OnlyPickOrRevert && (p.copying.Picked == "" && !p.copying.Reverts || p.rebasing) {
		return result, nil
	}
	if !p.governs() {
		result.Notes = []string{"There is no notch.toml, so no plan is governed."}
		return result, nil
	}
	if err := store.RequireNoLanding(r, p.tip); err != nil {
		return nil, reply.Explain(err)
	}
	violations, err := p.judgeHandLanding(ctx, nil)
	if err == nil && len(violations) == 0 {
		violations, err = p.judge(ctx, result)
	}
	if err != nil {
		return nil, reply.Explain(err)
	}
	if len(violations) == 0 {
		return result, nil
	}
	return nil, p.refuse(violations)
}

func (p *proposedCommit) refuse(violations []invariant.Violation) error {
	if !p.copying.Reverts {
		return reply.RefuseViolations("this commit breaks the plan's rules", violations)
	}
	// git has staged the revert by now, and keeps nothing that `git revert --abort` needs.
	violations[0].Fix = "git reset --merge"
	headline := "this revert breaks the plan's rules"
	if violations[0].Rule == invariant.RecordsOnlyGrow {
		headline += " (to undo a task, run `notch reopen TASK --revert`)"
	}
	return reply.RefuseViolations(headline, violations)
}

// stagedCommit returns the commit that is about to be made.
func stagedCommit(ctx context.Context, r *repo.Repo, blobs *git.Blobs, amend bool) (*proposedCommit, error) {
	head, err := r.Here.Head(ctx)
	if err != nil {
		return nil, err
	}
	p := &proposedCommit{repo: r, blobs: blobs, branch: head.Branch, tip: head.Commit, checkedOut: true}
	p.rebasing = r.Here.Operation(ctx) == git.Rebase
	if amend && head.Commit != "" {
		replaced, err := r.Here.Commits().Node(ctx, head.Commit)
		if err != nil {
			return nil, err
		}
		return p, p.setParents(ctx, replaced.Parents)
	}
	merging, err := r.Here.Merging(ctx)
	if err != nil {
		return nil, err
	}
	p.copying, err = r.Here.Copying(ctx)
	if err != nil {
		return nil, err
	}
	return p, p.setParents(ctx, append([]git.OID{head.Commit}, merging...))
}

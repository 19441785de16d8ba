package guard

import (
	"context"
	"fmt"
	"slices"

	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/flow/workflow"
	"github.com/notch/notch/state/internal/invariant"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/policy"
	"github.com/notch/notch/state/internal/repo"
	"github.com/notch/notch/state/internal/store"
)

// judgeCode judges rule 5, and rule 6 on a task's branch, for the tasks in flight.
func (p *proposedCommit) judgeCode(ctx context.Context, s *store.Snapshot) ([]invariant.Violation, error) {
	isState := repo.StateOf(s.AllPlans())
	work := slices.DeleteFunc(slices.Clone(p.paths), isState)
	if p.repo.Bound == nil {
		work = p.withoutUndone(ctx, s.AllPlans(), work)
	}
	if len(work) == 0 || p.rebasing || p.isMergeOfOthers(ctx) {
		return nil, nil
	}
	bound := p.repo.Bound
	for _, id := range s.InProgress {
		state := s.Replayed[id]
		inItsWorktree := bound != nil && bound.Task == id
		inItsHome := bound == nil && state.Claim.Home == p.branch
		if inItsWorktree && state.Workflow.Approval {
			if i := slices.IndexFunc(work, repo.Among(s.Documents())); i >= 0 {
				return []invariant.Violation{invariant.ApprovedChanged(work[i])}, nil
			}
		}
		if inItsHome && state.Claim.Branch == "" && state.Track.DocumentsOnly {
			if found := judgeDocuments(s, s.Plan.Task(id), work); found != nil {
				return found, nil
			}
		}
		switch {
		case !state.Workflow.Uses(workflow.Commit):
		case inItsWorktree, inItsHome && state.Claim.Branch == "":
			return p.judgeReviewed(ctx, s, state, work[0], isState)
		case inItsHome && state.Status == flow.InProgress && !s.Settings.HomeCommits && len(s.InHome()) == 0:
			// Input files are exempt: notch.toml must be committable to set home_commits, and rule 6 covers the
			// documents.
			inputs := s.InputFiles()
			if i := slices.IndexFunc(work, func(name string) bool { return !slices.Contains(inputs, name) }); i >= 0 {
				holders := policy.ListHolders(s, s.InProgress)
				return []invariant.Violation{invariant.CodeInHome(work[i], holders, s.Runnable("notch next"))}, nil
			}
		}
	}
	return nil, nil
}

// judgeDocuments refuses a commit that mixes code with the output of a documents-only task. A commit with only code is
// allowed, since it may have nothing to do with the task.
func judgeDocuments(s *store.Snapshot, task *plan.Task, work []string) []invariant.Violation {
	product := slices.IndexFunc(work, func(name string) bool { return policy.IsProduct(s, task, name) })
	code := slices.IndexFunc(work, func(name string) bool { return !policy.MayWrite(s, task, name) })
	if product < 0 || code < 0 {
		return nil
	}
	next := s.Runnable(policy.NextCommand(s, task))
	return []invariant.Violation{invariant.CodeWithDocument(work[code], work[product], string(task.ID), next)}
}

// isMergeOfOthers reports whether the commit merges history that was made elsewhere. That does not count as code
// committed by hand: a landing runs the checks on it, and `commit` squashes a task's branch into the reviewed tree.
func (p *proposedCommit) isMergeOfOthers(ctx context.Context) bool {
	if len(p.others) == 0 || p.repo.Bound == nil {
		return len(p.others) > 0
	}
	home, err := p.repo.Home.Head(ctx)
	if err != nil {
		return false
	}
	return !slices.ContainsFunc(p.others, func(parent git.OID) bool {
		return !p.repo.Here.Commits().Contains(ctx, home.Commit, parent)
	})
}

// judgeReviewed refuses a commit in a task's tree of anything but the code that its review accepted.
func (p *proposedCommit) judgeReviewed(
	ctx context.Context, s *store.Snapshot, state flow.Task, first string, isState func(string) bool,
) ([]invariant.Violation, error) {
	if state.Status != flow.InProgress || !state.At().Accepted() {
		why := fmt.Sprintf("task %s is at stage %s. Leave its files uncommitted", state.ID, state.Stage)
		return []invariant.Violation{invariant.Unreviewed(first, why, s.Runnable(state.Next()))}, nil
	}
	if state.Evidence == nil {
		return nil, nil
	}
	differing, err := p.changedPaths(ctx, git.OID(state.Evidence.Code.Snapshot))
	differing = slices.DeleteFunc(differing, isState)
	if err != nil || len(differing) == 0 {
		return nil, err
	}
	why := "this file is staged other than the review of task " + state.ID + " saw it"
	return []invariant.Violation{invariant.Unreviewed(differing[0], why, s.Runnable(state.Next()))}, nil
}

package state

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/plan"
)

// handBranch returns the branch that carries a task's work to other clones.
func (l *ledger) handBranch(state flow.Task) string {
	if state.Claim.Branch != "" {
		return state.Claim.Branch
	}
	usual := "impl/" + git.RefName(l.slug()) + "/" + state.ID
	free, err := l.repo.freeBranch(usual, "")
	if err != nil {
		return usual
	}
	return free
}

func (l *ledger) handoverMessage(state flow.Task) string {
	return fmt.Sprintf("%shand over %s %s", ownSubject, l.Name, state.ID)
}

// handedWork is a task's branch, as a push would publish it.
type handedWork struct {
	// tip is empty where there is nothing to push. base is the commit after which the task's own begin.
	tip, base git.OID
	// beneath and mergedIn hold the commits that the remote lacks, and that are neither the task's nor state commits.
	// The first are in the history of base, and the others came onto the branch after it.
	beneath, mergedIn []git.Outgoing
}

// workOf looks at the branch of a task that has stepped aside, or is about to.
func (l *ledger) workOf(state flow.Task) (handedWork, error) {
	home, branch := l.repo.home, l.handBranch(state)
	head, err := l.repo.homeHead()
	if err != nil {
		return handedWork{}, err
	}
	tip, exists, err := home.Branch(branch)
	if err != nil {
		return handedWork{}, err
	}
	if !exists || home.Contains(head.Commit, tip) {
		if state.Claim.Branch != "" {
			return handedWork{}, nil
		}
		// Without a worktree, the task's commits are home's.
		beneath, err := l.unoffered(head.Commit)
		return handedWork{beneath: beneath}, err
	}
	work := handedWork{tip: tip}
	work.base, err = l.handedBase(state, git.Head{Branch: branch, Commit: tip}, head)
	if err != nil {
		return work, err
	}
	work.beneath, err = l.unoffered(work.base)
	if err != nil {
		return work, err
	}
	all, err := l.unoffered(tip)
	if err != nil {
		return work, err
	}
	own, err := home.OnlyOn(branch, work.base)
	work.mergedIn = slices.DeleteFunc(all, func(commit git.Outgoing) bool {
		isSame := func(other git.Outgoing) bool { return other.ID == commit.ID }
		return slices.Contains(own, commit.ID) || slices.ContainsFunc(work.beneath, isSame)
	})
	return work, err
}

func (l *ledger) handedBase(state flow.Task, branch, head git.Head) (git.OID, error) {
	if state.Claim.Branch == "" {
		parent, _, err := l.repo.home.Resolve(string(branch.Commit) + "^")
		return parent, err
	}
	known := []git.OID{git.OID(state.Claim.Base)}
	if tree, found := l.worktree(plan.ID(state.ID)); found {
		known = append(known, notedBase(tree))
	}
	return forkPoint(l.repo.home, branch, head, known...)
}

// unoffered returns the commits in the history of tip that the remote lacks, less notch's own state commits.
func (l *ledger) unoffered(tip git.OID) ([]git.Outgoing, error) {
	commits, err := l.link().Unpublished(tip)
	isState := stateOf(l.allPlans())
	return slices.DeleteFunc(commits, func(commit git.Outgoing) bool {
		addsOnlyState := func(parent git.OID) bool {
			changes, err := l.repo.home.Diff(parent, commit.ID)
			return err == nil && !holdsCode(changes, isState)
		}
		return strings.HasPrefix(commit.Subject, ownSubject) && slices.ContainsFunc(commit.Parents, addsOnlyState)
	}), err
}

func nameCommits(commits []git.Outgoing) string {
	names := make([]string, len(commits))
	for i, commit := range commits {
		names[i] = fmt.Sprintf("%s %.50q", commit.ID.Short(), commit.Subject)
	}
	return someOf(names)
}

// shareWork pushes the work of a task that has stepped aside, once home's branch is on the remote.
func (l *ledger) shareWork(ctx context.Context, state flow.Task) error {
	work, err := l.workOf(state)
	if err != nil {
		return err
	}
	if len(work.mergedIn) > 0 {
		l.note("The work on task %s stays here, on branch %s, since that has commits from another branch "+
			"which %s lacks: %s.", state.ID, l.handBranch(state), l.settings.Remote, nameCommits(work.mergedIn))
		return nil
	}
	return l.pushWork(ctx, state, work)
}

// pushWork pushes a task's own change. It leaves out the risky files, and any base that the remote is not to have.
func (l *ledger) pushWork(ctx context.Context, state flow.Task, work handedWork) error {
	if work.tip == "" {
		return nil
	}
	tip, err := l.withoutRisks(state, work)
	if err != nil {
		return err
	}
	if len(work.beneath) > 0 {
		tip, err = l.onRemoteBranch(state, work.base, tip)
	}
	if err != nil || tip == "" {
		return err
	}
	return l.link().pushBranch(ctx, l.handBranch(state), tip)
}

// onRemoteBranch returns the change from base to tip as one commit on the remote's branch, or "" if it does not fit.
func (l *ledger) onRemoteBranch(state flow.Task, base, tip git.OID) (git.OID, error) {
	home := l.repo.home
	head, err := l.repo.homeHead()
	if err != nil {
		return "", err
	}
	onto, err := l.link().tip(head.Branch)
	if err != nil {
		return "", err
	}
	tree, clean, err := home.Transplant(base, tip+"^{tree}", onto)
	if err != nil {
		return "", err
	}
	if !clean {
		l.note("The work on task %s stays here, on branch %s: it was made on commits that %s no longer has, "+
			"and does not fit without them.", state.ID, l.handBranch(state), head.Branch)
		return "", nil
	}
	return home.CommitOn(tree, l.handoverMessage(state), onto)
}

// handoverMark joins a branch's name and a number.
// A branch that has been rebased since it was last pushed goes under the next.
const handoverMark = "--"

// remoteNames returns the names under which a task's branch is pushed. The second serves where a branch of the
// remote's, such as impl, is in the way of the first.
func remoteNames(branch string) (usual, spare string) {
	usual = flow.UsualBranch(branch)
	return usual, flow.SpareBranch(usual, 1)
}

func (k *link) pushBranch(ctx context.Context, branch string, tip git.OID) error {
	const most = 50
	name, spare := remoteNames(branch)
	for n := 1; ; n++ {
		ref := "refs/heads/" + name
		if n > 1 {
			ref += handoverMark + strconv.Itoa(n)
		}
		rejections, err := k.Push(ctx, false, git.Update{Ref: ref, To: tip})
		rejection, rejected := rejections[ref]
		switch {
		case err != nil || !rejected:
			return err
		case rejection.Obstructed && name != spare:
			name, n = spare, 0
		case !rejection.Raced || n > most:
			return k.branchRefused(ref, rejection)
		}
	}
}

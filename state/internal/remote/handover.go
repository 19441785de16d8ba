package remote

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/internal/git/remotes"
	"github.com/notch/notch/internal/prose"
	"github.com/notch/notch/state/internal/claims"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/message"
	"github.com/notch/notch/state/internal/repo"
	"github.com/notch/notch/state/internal/store"
	"github.com/notch/notch/state/internal/worktree"
)

// handoverBranch returns the branch that carries a task's work to other clones.
func handoverBranch(ctx context.Context, s *store.Snapshot, state flow.Task) string {
	if state.Claim.Branch != "" {
		return state.Claim.Branch
	}
	usual := "impl/" + git.RefName(s.Slug()) + "/" + state.ID
	free, err := worktree.FreeBranch(ctx, s.Repo, usual, "")
	if err != nil {
		return usual
	}
	return free
}

func handoverMessage(s *store.Snapshot, state flow.Task) string {
	return message.Own(fmt.Sprintf("hand over %s %s", s.Name, state.ID))
}

// HandoverWork is a task's branch, as a push would publish it.
type HandoverWork struct {
	// tip is empty where there is nothing to push. base is the commit after which the task's own begin.
	tip, base git.OID
	// Beneath and MergedIn hold unpublished commits that are neither the task's own nor state commits. Beneath are
	// ancestors of base, and MergedIn were merged into the branch later.
	Beneath, MergedIn []remotes.Outgoing
}

// WorkOf describes the branch of a task that has been, or is about to be, released or blocked.
func WorkOf(ctx context.Context, s *store.Snapshot, state flow.Task) (HandoverWork, error) {
	home, branch := s.Repo.Home, handoverBranch(ctx, s, state)
	head, err := s.Repo.HomeHead(ctx)
	if err != nil {
		return HandoverWork{}, err
	}
	tip, exists, err := home.Refs().Branch(ctx, branch)
	if err != nil {
		return HandoverWork{}, err
	}
	if !exists || home.Commits().Contains(ctx, head.Commit, tip) {
		if state.Claim.Branch != "" {
			return HandoverWork{}, nil
		}
		// Without a worktree, the task's commits are home's.
		beneath, err := unpublishedWork(ctx, s, head.Commit)
		return HandoverWork{Beneath: beneath}, err
	}
	work := HandoverWork{tip: tip}
	work.base, err = handoverBase(ctx, s, state, git.Head{Branch: branch, Commit: tip}, head)
	if err != nil {
		return work, err
	}
	work.Beneath, err = unpublishedWork(ctx, s, work.base)
	if err != nil {
		return work, err
	}
	all, err := unpublishedWork(ctx, s, tip)
	if err != nil {
		return work, err
	}
	own, err := home.Commits().OnlyOn(ctx, branch, work.base)
	work.MergedIn = slices.DeleteFunc(all, func(commit remotes.Outgoing) bool {
		isSame := func(other remotes.Outgoing) bool { return other.ID == commit.ID }
		return slices.Contains(own, commit.ID) || slices.ContainsFunc(work.Beneath, isSame)
	})
	return work, err
}

func handoverBase(ctx context.Context, s *store.Snapshot, state flow.Task, branch, head git.Head) (git.OID, error) {
	if state.Claim.Branch == "" {
		parent, _, err := s.Repo.Home.Refs().Resolve(ctx, string(branch.Commit)+"^")
		return parent, err
	}
	return worktree.ForkOfTask(ctx, s, state, branch, head)
}

// unpublishedWork returns the commits in the history of tip that the remote lacks, less notch's own state commits.
func unpublishedWork(ctx context.Context, s *store.Snapshot, tip git.OID) ([]remotes.Outgoing, error) {
	commits, err := s.Link().Unpublished(ctx, tip)
	isState := repo.StateOf(s.AllPlans())
	return slices.DeleteFunc(commits, func(commit remotes.Outgoing) bool {
		addsOnlyState := func(parent git.OID) bool {
			changes, err := s.Repo.Home.Trees().Diff(ctx, parent, commit.ID)
			return err == nil && !git.HoldsCode(changes, isState)
		}
		isOwn := strings.HasPrefix(commit.Subject, message.OwnPrefix)
		return isOwn && slices.ContainsFunc(commit.Parents, addsOnlyState)
	}), err
}

// NameCommits lists commits for a message.
func NameCommits(commits []remotes.Outgoing) string {
	names := make([]string, len(commits))
	for i, commit := range commits {
		names[i] = fmt.Sprintf("%s %.50q", commit.ID.Short(), commit.Subject)
	}
	return prose.SomeOf(names)
}

// shareWork pushes the work of a task that has stepped aside, once home's branch is on the remote.
func shareWork(ctx context.Context, s *store.Snapshot, state flow.Task) error {
	work, err := WorkOf(ctx, s, state)
	if err != nil {
		return err
	}
	if len(work.MergedIn) > 0 {
		s.Note("The work on task %s stays here, on branch %s, since that has commits from another branch "+
			"which %s lacks: %s.",
			state.ID, handoverBranch(ctx, s, state), s.Settings.Remote, NameCommits(work.MergedIn))
		return nil
	}
	return PushWork(ctx, s, state, work)
}

// PushWork pushes a task's own change. It leaves out the risky files, and any base that the remote is not to have.
func PushWork(ctx context.Context, s *store.Snapshot, state flow.Task, work HandoverWork) error {
	if work.tip == "" {
		return nil
	}
	tip, err := withoutRisks(ctx, s, state, work)
	if err != nil {
		return err
	}
	if len(work.Beneath) > 0 {
		tip, err = onRemoteBranch(ctx, s, state, work.base, tip)
	}
	if err != nil || tip == "" {
		return err
	}
	return pushBranch(ctx, s.Link(), handoverBranch(ctx, s, state), tip)
}

// onRemoteBranch returns the change from base to tip as one commit on the remote's branch, or "" if it does not fit.
func onRemoteBranch(ctx context.Context, s *store.Snapshot, state flow.Task, base, tip git.OID) (git.OID, error) {
	home := s.Repo.Home
	head, err := s.Repo.HomeHead(ctx)
	if err != nil {
		return "", err
	}
	onto, err := s.Link().SeenTip(ctx, head.Branch)
	if err != nil {
		return "", err
	}
	tree, clean, err := home.Trees().Transplant(ctx, base, tip+"^{tree}", onto)
	if err != nil {
		return "", err
	}
	if !clean {
		s.Note("The work on task %s stays here, on branch %s: it was made on commits that %s no longer has, "+
			"and does not fit without them.", state.ID, handoverBranch(ctx, s, state), head.Branch)
		return "", nil
	}
	return home.Commits().Write(ctx, tree, handoverMessage(s, state), onto)
}

// numberSeparator joins a branch's name and a number. A branch that was rebased since its last push is pushed under the
// next number, so no force is needed.
const numberSeparator = "--"

// remoteNames returns the names under which a task's branch is pushed. The second serves where a branch of the
// remote's, such as impl, is in the way of the first.
func remoteNames(branch string) (usual, spare string) {
	usual = flow.UsualBranch(branch)
	return usual, flow.SpareBranch(usual, 1)
}

// pushBranch goes through the user's pre-push hook, which may scan the code, and is how LFS sends its files.
func pushBranch(ctx context.Context, k *claims.Link, branch string, tip git.OID) error {
	const most = 50
	name, spare := remoteNames(branch)
	for n := 1; ; n++ {
		ref := "refs/heads/" + name
		if n > 1 {
			ref += numberSeparator + strconv.Itoa(n)
		}
		rejections, err := k.Push(ctx, true, remotes.Update{Ref: ref, To: tip})
		rejection, rejected := rejections[ref]
		switch {
		case err != nil || !rejected:
			return err
		case rejection.Obstructed && name != spare:
			name, n = spare, 0
		case !rejection.Raced || n > most:
			return k.BranchRefused(ref, rejection)
		}
	}
}

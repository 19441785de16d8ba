package worktree

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/notch/notch/internal/background"
	"github.com/notch/notch/internal/disk"
	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/store"
)

// basePath is where a worktree stores its base. The journal has it too, but a `reset --hard` in home can roll that
// back.
func basePath(tree git.Checkout) string { return filepath.Join(tree.GitDir, "notch-base") }

// NoteBase keeps the base of a worktree's task.
func NoteBase(tree git.Checkout, base git.OID) error { return disk.WriteNote(basePath(tree), base) }

// NotedBase returns what NoteBase kept, or "".
func NotedBase(tree git.Checkout) git.OID {
	base, _ := disk.ReadNote[git.OID](basePath(tree))
	return base
}

// NoteFirstBase gives a worktree the base of its task's claim, unless it has one.
func NoteFirstBase(s *store.Snapshot, id plan.ID) error {
	claim := s.Replayed[id].Claim
	tree, found := Of(s, id)
	if claim.Branch == "" || !found || NotedBase(tree) != "" {
		return nil
	}
	return NoteBase(tree, git.OID(claim.Base))
}

// ForkPoint returns the commit after which a task's own commits begin: the newest in its history that is in home, or
// was until the user dropped it. known lists the recorded bases, the journal's first.
func ForkPoint(ctx context.Context, repo git.Checkout, task, home git.Head, known ...git.OID) (git.OID, error) {
	if task.Commit == known[0] {
		return task.Commit, nil
	}
	findDropped := background.Start(func() ([]git.OID, error) { return droppedFromHome(ctx, repo, task, home, known) })
	base, err := repo.Commits().MergeBase(ctx, task.Commit, home.Commit)
	if err != nil {
		return "", err
	}
	dropped, err := findDropped()
	if err != nil {
		return "", err
	}
	for _, commit := range dropped {
		if base == "" || repo.Commits().Contains(ctx, commit, base) {
			base = commit
			continue
		}
		base, err = joined(ctx, repo, base, commit)
		if err != nil {
			return "", err
		}
	}
	if base == "" {
		return "", fault.Refused(errcode.UnrelatedBranch, "the task's branch shares no history with home").
			WithFix("git log --oneline %s", shell.Quote(task.Branch))
	}
	return base, nil
}

// droppedFromHome returns the commits in a task's history that home once had and no longer has, without their
// ancestors. It never returns work made on the task's branch, even if that was merged into home by hand and then
// removed.
func droppedFromHome(ctx context.Context, repo git.Checkout, task, home git.Head, known []git.OID) ([]git.OID, error) {
	findFormer := background.Start(func() ([]git.OID, error) { return repo.Refs().Formerly(ctx, home) })
	lacking, err := repo.Commits().After(ctx, home.Commit, task.Commit)
	if err != nil {
		return nil, err
	}
	former, err := findFormer()
	if err != nil {
		return nil, err
	}
	// An agent's own rebase replays the dropped commits along with its work.
	copies, err := repo.Commits().CopiesOf(ctx, lacking, former)
	if err != nil {
		return nil, err
	}
	homes := slices.Concat(former, known, copies)
	suspects := slices.DeleteFunc(lacking, func(commit git.OID) bool { return !slices.Contains(homes, commit) })
	if len(suspects) == 0 {
		return nil, nil
	}
	own, err := ownCommits(ctx, repo, task.Branch, copies, former)
	if err != nil {
		return nil, err
	}
	var dropped, covered []git.OID
	for _, commit := range suspects {
		if slices.Contains(covered, commit) {
			continue
		}
		history, err := repo.Commits().After(ctx, home.Commit, commit)
		if err != nil {
			return nil, err
		}
		isWork := func(earlier git.OID) bool {
			// Beneath a copy, the task's own commits are copies too, which no reflog names.
			unknown := !slices.Contains(former, commit) && slices.Contains(copies, commit) &&
				!slices.Contains(homes, earlier)
			return unknown || slices.Contains(own, earlier)
		}
		if !slices.ContainsFunc(history, isWork) {
			dropped = append(dropped, commit)
			covered = append(covered, history...)
		}
	}
	return dropped, nil
}

// ownCommits returns the commits that hold work made on a task's branch. copies are the branch's commits with the same
// patch as a former commit of home, which may itself have been cherry-picked from the branch.
func ownCommits(ctx context.Context, repo git.Checkout, branch string, copies, former []git.OID) ([]git.OID, error) {
	authored, err := repo.Refs().Authored(ctx, branch)
	if err != nil {
		return nil, err
	}
	picked, err := repo.Commits().CopiesOf(ctx, copies, authored.Made)
	if err != nil {
		return nil, err
	}
	replayed := slices.DeleteFunc(authored.Replayed, func(commit git.OID) bool {
		return slices.Contains(copies, commit) && !slices.Contains(former, commit)
	})
	return slices.Concat(authored.Made, picked, replayed), nil
}

// joined returns a merge of a and b, on no branch. It is the base of a task that has merged home both before and after
// home was rewritten.
func joined(ctx context.Context, repo git.Checkout, a, b git.OID) (git.OID, error) {
	tree, _, err := repo.Trees().MergeWithConflicts(ctx, a, b)
	if err != nil {
		return "", err
	}
	return repo.Commits().Write(ctx, tree, "What the task has from home", a, b)
}

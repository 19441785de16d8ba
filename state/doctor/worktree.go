package doctor

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/internal/git/worktrees"
	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/local"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/reply"
	"github.com/notch/notch/state/internal/repo"
	"github.com/notch/notch/state/internal/store"
	"github.com/notch/notch/state/internal/worktree"
)

// examineWorktrees looks for worktrees that notch made and that nothing uses. The user's own are left alone.
func (e *examination) examineWorktrees(ctx context.Context, snapshots []*store.Snapshot) {
	trees, err := worktrees.List(ctx, e.repo.Home)
	e.failOn(err)
	for _, tree := range trees {
		checkout, there := git.At(tree.Path)
		switch {
		case tree.Foreign:
		case there:
			home, bound := repo.HomeOf(checkout)
			if bound != nil && home == e.repo.Home && e.covers(bound.Plan, snapshots) {
				e.examineTaskTree(ctx, checkout, *bound)
			}
		case !e.repo.Exists(tree.Path) && abandoned(tree, snapshots):
			const message = "git still lists the deleted worktree %s. Its branch, %s, is kept"
			e.addOrphan(ctx, tree, fmt.Sprintf(message, tree.Path, tree.Branch))
		}
	}
}

// covers reports whether the plan is among those asked about. Without --plan, one that is gone counts too.
func (e *examination) covers(file string, snapshots []*store.Snapshot) bool {
	return e.repo.Options.Plan == "" ||
		slices.ContainsFunc(snapshots, func(s *store.Snapshot) bool { return s.File == file })
}

// abandoned reports whether the worktree is that of a task which is not in flight, here or on another branch.
func abandoned(tree worktrees.Worktree, snapshots []*store.Snapshot) bool {
	return tree.Branch != "" && slices.ContainsFunc(snapshots, func(s *store.Snapshot) bool {
		for id := range s.Journalled() {
			if state, err := s.Peek(id); err == nil && state.Claim.Branch == tree.Branch {
				return !state.InFlight() && s.Local.Tasks[id].HomeBranch == ""
			}
		}
		return false
	})
}

// addOrphan adds the record of a deleted worktree, whose repair is to remove it.
func (e *examination) addOrphan(ctx context.Context, tree worktrees.Worktree, message string) {
	e.addFixable(warning(errcode.WorktreeOrphaned, message, ""), func() error {
		unlock, err := e.repo.Lock(ctx, repo.WorktreesLock)
		if err != nil {
			return err
		}
		defer unlock()
		return worktrees.Remove(ctx, e.repo.Home, tree.Path)
	})
}

// examineTaskTree checks one task's worktree. It reads only the journals, since the plan may have been archived or
// deleted.
func (e *examination) examineTaskTree(ctx context.Context, tree git.Checkout, bound repo.Binding) {
	s := store.Unread(e.repo, store.Choice{Location: plan.Locate(bound.Plan)})
	s.Local.Reread()
	localState := s.Local.Tasks[bound.Task]
	state, err := s.Journals.Task(bound.Task)
	if err != nil {
		return // examinePlans names the journal
	}
	if err := s.RequireHome(ctx, state, e.head); err != nil {
		e.warnOn(err)
		return
	}
	landing := state.Status == flow.Done && localState.HomeBranch != ""
	if state.InFlight() || localState.Readiness == local.Starting || landing {
		return
	}
	localState.Home = e.repo.Home.Root
	localState.Worktree = tree.Root
	s.Local.Tasks[bound.Task] = localState
	// Older bindings do not record the branch. If the plan is gone too, assume the default name.
	branch := cmp.Or(state.Claim.Branch, bound.Branch, "impl/"+git.RefName(s.Name)+"/"+string(bound.Task))
	// Treat the task as not landed, so that ignored files count as unsaved work.
	e.examineIdleTree(ctx, s, tree, flow.Task{ID: string(bound.Task), Claim: flow.Claim{Branch: branch}})
}

// examineIdleTree reports the worktree of a task that is not in flight. --fix removes it only if it has no unsaved
// work.
func (e *examination) examineIdleTree(ctx context.Context, s *store.Snapshot, tree git.Checkout, idle flow.Task) {
	work, err := describeUnsavedWork(ctx, s, tree, idle)
	if err != nil {
		e.warnOn(err)
		return
	}
	message := fmt.Sprintf("task %s of %s is not in flight, and still has a worktree, %s", idle.ID, s.Name, tree.Root)
	problem := warning(errcode.WorktreeOrphaned, message, "git -C "+shell.Quote(tree.Root)+" status --ignored")
	problem.Plan = s.Name
	problem.Task = reply.TaskID(idle.ID)
	if work != "" {
		problem.Message += ". It is kept for its work: " + work
		e.add(problem)
		return
	}
	e.addFixable(problem, func() error {
		err := worktree.Remove(ctx, s, idle)
		if err == nil && e.repo.Exists(filepath.Join(tree.Root, ".git")) {
			why := cmp.Or(strings.Join(s.Notes.List, " "), "it is in use again")
			return fault.Refused(errcode.WorktreeOrphaned, "%s", why).WithFix("git worktree list")
		}
		e.Notes = append(e.Notes, s.Notes.List...)
		return err
	})
}

// describeUnsavedWork describes what removing the worktree and its branch would lose, or returns "".
func describeUnsavedWork(ctx context.Context, s *store.Snapshot, tree git.Checkout, state flow.Task) (string, error) {
	head, err := tree.Head(ctx)
	switch {
	case err != nil:
		return "", err
	case head.Branch != state.Claim.Branch:
		return "it is not on the task's branch", nil
	case !s.Repo.Home.Commits().Contains(ctx, "HEAD", head.Commit):
		return "unmerged commits on " + head.Branch, nil
	}
	work, _, err := worktree.WorkLeftIn(ctx, s, tree, state)
	return work, err
}

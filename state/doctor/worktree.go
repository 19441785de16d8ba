package doctor

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/notch/notch/internal/disk"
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
func (e *examination) examineWorktrees(ctx context.Context, ledgers []*store.Snapshot) {
	trees, err := worktrees.List(ctx, e.repo.Home)
	e.addError(reply.SeverityError, err)
	for _, tree := range trees {
		checkout, there := git.At(tree.Path)
		gate := slices.IndexFunc(ledgers, func(s *store.Snapshot) bool {
			return tree.Branch == "" && disk.SameFolder(tree.Path, new(worktree.GateTree(s)).Path())
		})
		switch {
		case tree.Foreign:
		case worktree.IsRerunTree(tree):
			e.examineLeftover(ctx, tree, "`audit --rerun`", worktree.RerunLock)
		case gate >= 0:
			e.examineLeftover(ctx, tree, "`gate`", ledgers[gate].Local.GateLock())
		case there:
			if home, bound := repo.HomeOf(checkout); bound != nil && home == e.repo.Home && e.covers(bound.Plan, ledgers) {
				e.examineTaskTree(ctx, checkout, *bound)
			}
		case !e.repo.Exists(tree.Path) && slices.ContainsFunc(ledgers, func(s *store.Snapshot) bool { return abandoned(s, tree) }):
			problem := Problem{Severity: reply.SeverityWarning, Code: errcode.WorktreeOrphaned, Message: fmt.Sprintf("git still lists the deleted worktree %s. Its branch, %s, is kept", tree.Path, tree.Branch)}
			e.addFixable(problem, func() error { return e.discard(ctx, tree) })
		}
	}
}

// covers reports whether the plan is among those asked about. Without --plan, one that is gone counts too.
func (e *examination) covers(file string, ledgers []*store.Snapshot) bool {
	return e.repo.Options.Plan == "" || slices.ContainsFunc(ledgers, func(s *store.Snapshot) bool { return s.File == file })
}

// abandoned reports whether the worktree is that of one of the plan's tasks, which is not in flight here or on another branch.
func abandoned(s *store.Snapshot, tree worktrees.Worktree) bool {
	for id, state := range s.Replayed {
		if tree.Branch != "" && state.Claim.Branch == tree.Branch {
			return !state.InFlight() && s.Local.Tasks[id].HomeBranch == ""
		}
	}
	return false
}

// examineLeftover looks at a worktree that a command makes for its checks, and has only while it holds the lock.
func (e *examination) examineLeftover(ctx context.Context, tree worktrees.Worktree, command string, held repo.LockName) {
	unlock, free, _ := e.repo.TryLock(held)
	defer unlock()
	if free {
		problem := Problem{Severity: reply.SeverityWarning, Code: errcode.WorktreeOrphaned, Message: fmt.Sprintf("%s was killed, and left its worktree, %s", command, tree.Path)}
		e.addFixable(problem, func() error { return e.discard(ctx, tree) })
	}
}

func (e *examination) discard(ctx context.Context, tree worktrees.Worktree) error {
	unlock, err := e.repo.Lock(ctx, repo.WorktreesLock)
	if err != nil {
		return err
	}
	defer unlock()
	notes, err := worktree.DiscardLeftover(ctx, e.repo, tree, local.State{})
	e.Notes = append(e.Notes, notes...)
	return err
}

// examineTaskTree needs no more of the plan than its journals, since it may have been archived or deleted.
func (e *examination) examineTaskTree(ctx context.Context, tree git.Checkout, bound repo.Binding) {
	r, location := e.repo, plan.Locate(bound.Plan)
	s := store.Unread(r, store.Choice{Location: location})
	s.Local.Reread()
	place := s.Local.Tasks[bound.Task]
	state, err := s.Journals.Task(bound.Task)
	if err != nil {
		return // examinePlans names the journal
	}
	problem := Problem{Severity: reply.SeverityWarning, Code: errcode.WorktreeOrphaned, Plan: location.Name, Task: reply.TaskID(bound.Task)}
	if elsewhere := s.RequireHome(ctx, state, e.head); elsewhere != nil {
		e.addError(reply.SeverityWarning, elsewhere)
		return
	} else if state.InFlight() || place.Readiness == local.Starting || state.Status == flow.Done && place.HomeBranch != "" {
		return
	}
	place.Home, place.Worktree = r.Home.Root, tree.Root
	s.Local.Tasks[bound.Task] = place
	// Only a worktree from before bindings held the branch, of a plan that is gone, needs the usual name.
	branch := cmp.Or(state.Claim.Branch, bound.Branch, "impl/"+git.RefName(location.Name)+"/"+string(bound.Task))
	// As a task that has not landed, so that ignored files count as work.
	idle := flow.Task{ID: string(bound.Task), Claim: flow.Claim{Branch: branch}}
	problem.Message = fmt.Sprintf("task %s of %s is not in flight, and still has a worktree, %s", bound.Task, location.Name, tree.Root)
	work, err := workAtStake(ctx, s, tree, idle)
	switch {
	case e.addError(reply.SeverityWarning, err):
	case work != "":
		problem.Message, problem.Fix = problem.Message+". It is kept for its work: "+work, "git -C "+shell.Quote(tree.Root)+" status --ignored"
		e.add(problem)
	default:
		e.addFixable(problem, func() error {
			if err := worktree.Remove(ctx, s, idle); err != nil || !r.Exists(filepath.Join(tree.Root, ".git")) {
				e.Notes = append(e.Notes, s.Notes.List...)
				return err
			}
			return fault.Refused(errcode.WorktreeOrphaned, "%s", cmp.Or(strings.Join(s.Notes.List, " "), "it is in use again")).WithFix("git worktree list")
		})
	}
}

// workAtStake describes what removing the worktree and its branch would lose, or returns "".
func workAtStake(ctx context.Context, s *store.Snapshot, tree git.Checkout, state flow.Task) (string, error) {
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

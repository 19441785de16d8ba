package state

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/journal"
	"github.com/notch/notch/state/internal/plan"
)

const orphanedWorktree Code = "worktree_orphaned"

// examineWorktrees looks for worktrees that notch made and that nothing uses. The user's own are left alone.
func (e *examination) examineWorktrees(ctx context.Context, ledgers []*ledger) {
	trees, err := e.repo.home.Worktrees()
	e.addError(SeverityError, err)
	for _, tree := range trees {
		checkout, there := git.At(tree.Path)
		gate := slices.IndexFunc(ledgers, func(l *ledger) bool {
			return tree.Branch == "" && sameFolder(tree.Path, new(l.gateTree()).path())
		})
		switch {
		case tree.Foreign:
		case isRerunTree(tree):
			e.examineLeftover(ctx, tree, "`audit --rerun`", rerunLock)
		case gate >= 0:
			e.examineLeftover(ctx, tree, "`gate`", ledgers[gate].gateLock())
		case there:
			if home, bound := homeOf(checkout); bound != nil && home == e.repo.home && e.covers(bound.Plan, ledgers) {
				e.examineTaskTree(ctx, checkout, *bound)
			}
		case !e.repo.exists(tree.Path) && slices.ContainsFunc(ledgers, func(l *ledger) bool { return l.abandoned(tree) }):
			problem := Problem{Severity: SeverityWarning, Code: orphanedWorktree, Message: fmt.Sprintf("git still lists the deleted worktree %s. Its branch, %s, is kept", tree.Path, tree.Branch)}
			e.addFixable(problem, func() error { return e.discard(ctx, tree) })
		}
	}
}

// covers reports whether the plan is among those asked about. Without --plan, one that is gone counts too.
func (e *examination) covers(file string, ledgers []*ledger) bool {
	return e.repo.options.Plan == "" || slices.ContainsFunc(ledgers, func(l *ledger) bool { return l.File == file })
}

// abandoned reports whether the worktree is that of one of the plan's tasks, which is not in flight here or on another branch.
func (l *ledger) abandoned(tree git.Worktree) bool {
	for id, state := range l.replayed {
		if tree.Branch != "" && state.Claim.Branch == tree.Branch {
			return !state.InFlight() && l.sites[id].HomeBranch == ""
		}
	}
	return false
}

// examineLeftover looks at a worktree that a command makes for its checks, and has only while it holds the lock.
func (e *examination) examineLeftover(ctx context.Context, tree git.Worktree, command string, held lockName) {
	unlock, free, _ := e.repo.tryLock(held)
	defer unlock()
	if free {
		problem := Problem{Severity: SeverityWarning, Code: orphanedWorktree, Message: fmt.Sprintf("%s was killed, and left its worktree, %s", command, tree.Path)}
		e.addFixable(problem, func() error { return e.discard(ctx, tree) })
	}
}

func (e *examination) discard(ctx context.Context, tree git.Worktree) error {
	unlock, err := e.repo.lock(ctx, worktreesLock)
	if err != nil {
		return err
	}
	defer unlock()
	notes, err := e.repo.discardLeftover(tree, site{})
	e.Notes = append(e.Notes, notes...)
	return err
}

// examineTaskTree needs no more of the plan than its journals, since it may have been archived or deleted.
func (e *examination) examineTaskTree(ctx context.Context, tree git.Checkout, bound binding) {
	r, location := e.repo, plan.Locate(bound.Plan)
	l := &ledger{choice: choice{Location: location}, repo: r, settings: r.config.For(location.Name), journals: journal.NewReader(location, r.read), said: &remarks{}}
	l.sites = l.readSites()
	place := l.sites[bound.Task]
	state, err := l.journals.Task(bound.Task)
	if err != nil {
		return // examinePlans names the journal
	}
	problem := Problem{Severity: SeverityWarning, Code: orphanedWorktree, Plan: location.Name, Task: TaskID(bound.Task)}
	if elsewhere := l.requireHome(state, e.head); elsewhere != nil {
		e.addError(SeverityWarning, elsewhere)
		return
	} else if state.InFlight() || place.Readiness == starting || state.Status == flow.Done && place.HomeBranch != "" {
		return
	}
	place.Home, place.Worktree = r.home.Root, tree.Root
	l.sites[bound.Task] = place
	// Only a worktree from before bindings held the branch, of a plan that is gone, needs the usual name.
	branch := cmp.Or(state.Claim.Branch, bound.Branch, "impl/"+git.RefName(location.Name)+"/"+string(bound.Task))
	// As a task that has not landed, so that ignored files count as work.
	idle := flow.Task{ID: string(bound.Task), Claim: flow.Claim{Branch: branch}}
	problem.Message = fmt.Sprintf("task %s of %s is not in flight, and still has a worktree, %s", bound.Task, location.Name, tree.Root)
	work, err := l.workAtStake(tree, idle)
	switch {
	case e.addError(SeverityWarning, err):
	case work != "":
		problem.Message, problem.Fix = problem.Message+". It is kept for its work: "+work, "git -C "+shell.Quote(tree.Root)+" status --ignored"
		e.add(problem)
	default:
		e.addFixable(problem, func() error {
			if err := l.clearSite(ctx, idle); err != nil || !r.exists(filepath.Join(tree.Root, ".git")) {
				e.Notes = append(e.Notes, l.said.notes...)
				return err
			}
			return fault.New(fault.Refused, orphanedWorktree, "%s", cmp.Or(strings.Join(l.said.notes, " "), "it is in use again")).WithFix("git worktree list")
		})
	}
}

// workAtStake describes what removing the worktree and its branch would lose, or returns "".
func (l *ledger) workAtStake(tree git.Checkout, state flow.Task) (string, error) {
	head, err := tree.Head()
	switch {
	case err != nil:
		return "", err
	case head.Branch != state.Claim.Branch:
		return "it is not on the task's branch", nil
	case !l.repo.home.Contains("HEAD", head.Commit):
		return "unmerged commits on " + head.Branch, nil
	}
	work, _, err := l.workLeftIn(tree, state)
	return work, err
}

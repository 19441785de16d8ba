package doctor

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/internal/git/worktrees"
	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/local"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/reply"
	"github.com/notch/notch/state/internal/store"
	"github.com/notch/notch/state/internal/transition"
	"github.com/notch/notch/state/internal/worktree"
)

// taskExamination is the part of an examination that is about one task with a journal.
type taskExamination struct {
	*planExamination
	task  *plan.Task
	state flow.Task
}

// own attributes a problem to this task, and prefixes its message with the task's file and line.
func (t *taskExamination) own(problem Problem) Problem {
	s := t.snapshot
	t.named[t.task.Line] = true
	problem.Plan = s.Name
	problem.Task = reply.TaskID(t.task.ID)
	problem.Message = fmt.Sprintf("%s:%d: task %s %s", s.File, t.task.Line, t.task.ID, problem.Message)
	problem.Fix = s.Runnable(problem.Fix)
	return problem
}

func (t *taskExamination) warn(code errcode.Code, message, fix string) {
	t.add(t.own(warning(code, message, fix)))
}

func (t *taskExamination) fail(code errcode.Code, message, fix string) {
	t.add(t.own(errorProblem(code, message, fix)))
}

// examineMark looks at the box of a task in flight.
func (t *taskExamination) examineMark(ctx context.Context) {
	needsMark := t.snapshot.Marks() && t.state.Claim.Home == t.head.Branch
	if t.task.Mark == plan.InProgress || t.task.Blocked || t.task.Mark != plan.Done && !needsMark {
		return
	}
	box := "[ ]"
	if t.snapshot.Marks() {
		box = "[-]"
	}
	problem := t.own(warning(errcode.MarkDisagrees, "is in flight by its journal, so its box must be "+box, ""))
	if t.task.Mark == plan.Done {
		problem.Severity = reply.SeverityError
	}
	t.addFixable(problem, func() error {
		_, err := transition.Run(ctx, t.snapshot, func(tx *store.Transaction) error {
			now, state, err := tx.Snapshot.Find(reply.TaskID(t.task.ID))
			if err != nil || !state.InFlight() || now.Blocked {
				return err
			}
			return tx.OpenBox(now.ID)
		})
		return err
	})
}

// examineEnded looks at a task that is not in flight.
func (t *taskExamination) examineEnded(ctx context.Context) {
	s, task := t.snapshot, t.task
	id := string(task.ID)
	proven := t.state.Status == flow.Done
	switch {
	case slices.Contains(s.Landing, task.ID):
		t.fail(errcode.LandingUnfinished, "has landed, and its `done` has not finished", "notch done "+id)
	case proven && s.Local.Tasks[task.ID].Lingers && task.Mark == plan.Done:
		t.warn(errcode.LandingUnfinished, "has landed, and still has its worktree", "notch done "+id)
	case proven && task.Mark != plan.Done:
		t.warn(errcode.MarkDisagrees, "has landed by its journal, and its box is open. Tick it again, or reopen it",
			"notch reopen "+id+" --reason REASON")
	case proven && !t.repo.Exists(store.LogPath(s.Location, t.state)):
		t.warn(errcode.LogMissing, "is unproven, since its implementation log is missing", t.restoreLogFix(ctx))
	case task.Mark == plan.Done && !proven && !task.IsParent() && !s.PlanState.Adopted(t.state, task.Digest()):
		t.warn(errcode.MarkDisagrees,
			"is ticked, and its journal does not prove it. Open its box, or have a person adopt it", "notch adopt")
	}
}

func (t *taskExamination) restoreLogFix(ctx context.Context) string {
	log := store.LogPath(t.snapshot.Location, t.state)
	if _, committed, _ := t.repo.Home.Refs().Resolve(ctx, "HEAD:"+log); committed {
		const restore = "git -C %s restore --source=HEAD --staged --worktree -- %s"
		return fmt.Sprintf(restore, shell.Quote(t.repo.Home.Root), shell.Pathspecs(log))
	}
	return "git log --diff-filter=D -- " + shell.TopPathspec(log)
}

// examineTree checks the worktree of a task in flight, and whether anybody is still working on it.
func (t *taskExamination) examineTree(ctx context.Context) {
	s, id := t.snapshot, t.task.ID
	if err := s.RequireHome(ctx, t.state, t.head); err != nil {
		return // its own home answers for it
	}
	localState, known := s.Local.Tasks[id]
	path := worktree.PathOf(s, id)
	_, hasBranch, _ := t.repo.Home.Refs().Branch(ctx, t.state.Claim.Branch)
	lost := t.state.Claim.Branch != "" && !worktrees.Populated(path)
	start := "notch start " + string(id)
	switch {
	case localState.Readiness == local.Starting:
		unlock, free, _ := t.repo.TryLock(s.Local.StartLock(id))
		unlock()
		if free {
			t.warn(errcode.StartUnfinished, "was claimed by a `start` that did not finish", start)
		}
	case lost && t.repo.Exists(filepath.Join(path, ".git")):
		message := "has a worktree that git has lost track of, as after a move: " + path
		t.addFixable(t.own(errorProblem(errcode.WorktreeUnlinked, message, "")), func() error {
			t.repo.Home.Repair(path)
			if worktrees.Populated(path) {
				return nil
			}
			return fault.Refused(errcode.WorktreeUnlinked, "git has no record of it").
				WithFix("mv %s %s && %s", shell.Quote(path), shell.Quote(path+".old"), s.Runnable(start))
		})
	case lost && (known || hasBranch):
		t.fail(errcode.WorktreeLost, "has lost its worktree, "+path+". `start` restores it from its branch", start)
	case lost:
		t.warn(errcode.ClaimedElsewhere,
			"is in flight, and its work is not in this clone. If its holder has given up, release it",
			"notch release "+string(id)+" --reason REASON")
	default:
		t.examineIdleness(ctx)
	}
}

func (t *taskExamination) examineIdleness(ctx context.Context) {
	state := t.state
	if time.Since(state.Last.Time) < t.request.Idle || t.task.Blocked {
		return
	}
	since := "since " + state.Last.Time.Local().Format("2006-01-02 15:04")
	if state.Status == flow.NeedsHuman {
		t.warn(errcode.NeedsHuman, "has waited for a person "+since, "notch show "+state.ID)
		return
	}
	tree := t.repo.Home
	if state.Claim.Branch != "" {
		tree, _ = worktree.Of(t.snapshot, t.task.ID)
	}
	if !t.workedOn(ctx, tree) {
		const idle = "is held by %s at stage %s, and has not moved %s. Resume it, or release it, which keeps its work"
		message := fmt.Sprintf(idle, cmp.Or(state.Holder, "nobody"), state.Stage, since)
		t.warn(errcode.IdleClaim, message, "notch release "+state.ID+" --reason REASON")
	}
}

// workedOn reports whether the tree has had a commit or an edit lately.
func (t *taskExamination) workedOn(ctx context.Context, tree git.Checkout) bool {
	if committed, err := tree.Commits().LastTime(ctx); err == nil && time.Since(committed) < t.request.Idle {
		return true
	}
	names, _ := worktree.Uncommitted(ctx, tree)
	return slices.ContainsFunc(names, func(name string) bool {
		info, err := os.Lstat(filepath.Join(tree.Root, name))
		return err == nil && !t.snapshot.Owns(name) && time.Since(info.ModTime()) < t.request.Idle
	})
}

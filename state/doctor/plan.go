package doctor

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/internal/git/worktrees"
	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/local"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/policy"
	"github.com/notch/notch/state/internal/reply"
	"github.com/notch/notch/state/internal/repo"
	"github.com/notch/notch/state/internal/store"
	"github.com/notch/notch/state/internal/transition"
	"github.com/notch/notch/state/internal/worktree"
)

// planExamination is the part of an examination that is about one plan.
type planExamination struct {
	*examination
	l *store.Snapshot
	// named holds the lines of the plan that have a problem.
	named map[int]bool
	// lostTask is true once a task in flight has been named as missing from the plan.
	lostTask bool
}

// examinePlans returns the plans that can be read.
func (e *examination) examinePlans(ctx context.Context) []*store.Snapshot {
	choices, err := store.Choices(e.repo)
	if err != nil && reply.Explain(err).Code == errcode.NoPlan {
		e.addError(reply.SeverityWarning, err)
	} else {
		e.addError(reply.SeverityError, err)
	}
	var ledgers []*store.Snapshot
	for _, c := range choices {
		s, err := store.Load(e.repo, c)
		if e.addError(reply.SeverityError, err) {
			continue
		}
		e.Plans, ledgers = e.Plans+1, append(ledgers, s)
		p := &planExamination{examination: e, l: s, named: map[int]bool{}}
		p.addError(reply.SeverityError, s.RequireStateCheckedOut(ctx))
		p.examineText()
		p.examineJournals(ctx)
		p.examineEdits(ctx)
	}
	return ledgers
}

// problem is about a task. Its message opens with the task's line.
func (p *planExamination) problem(severity reply.Severity, code errcode.Code, task *plan.Task, message, fix string) Problem {
	p.named[task.Line] = true
	return Problem{
		Severity: severity, Code: code, Plan: p.l.Name, Task: reply.TaskID(task.ID), Fix: p.l.Runnable(fix),
		Message: fmt.Sprintf("%s:%d: task %s %s", p.l.File, task.Line, task.ID, message),
	}
}

func (p *planExamination) examineText() {
	if errs := policy.PlanErrors(p.l); len(errs) > 0 && p.l.IsOpen() && !p.l.PredatesNotch() {
		p.named[errs[0].Line] = true
		p.add(Problem{
			Severity: reply.SeverityError, Code: errcode.PlanError, Plan: p.l.Name, Fix: p.l.Runnable("notch lint"),
			Message: fmt.Sprintf("%s:%d: no task starts while the plan has an error: %s", p.l.File, errs[0].Line, errs[0].Message),
		})
	}
}

// examineJournals replays every journal, where other commands trust the marks. A [-] without one is legal.
func (p *planExamination) examineJournals(ctx context.Context) {
	written, err := plan.Parse(p.l.OnDisk)
	if p.addError(reply.SeverityError, err) {
		return
	}
	entries, _ := os.ReadDir(p.repo.Path(p.l.JournalDir()))
	journalled := map[plan.ID]bool{}
	for _, entry := range entries {
		name, isJournal := strings.CutSuffix(entry.Name(), ".ndjson")
		if !isJournal || strings.HasPrefix(name, "_") {
			continue
		}
		journalled[plan.ID(name)] = true
		state, err := p.l.TaskState(plan.ID(name))
		switch task := written.Task(plan.ID(name)); {
		case p.addError(reply.SeverityError, err):
		case task != nil && state.InFlight():
			p.InFlight++
			p.examineMark(ctx, task)
			p.examinePlace(ctx, task, state)
		case task != nil:
			p.examineEnded(ctx, task, state)
		case state.InFlight():
			p.InFlight, p.lostTask = p.InFlight+1, true
			p.add(Problem{
				Severity: reply.SeverityError, Code: errcode.TaskInFlightRemoved, Plan: p.l.Name, Task: reply.TaskID(name),
				Message: fmt.Sprintf("task %s is in flight, and %s no longer has it. Put its line back", name, p.l.File),
				Fix:     "git log -p -- " + shell.TopPathspec(p.l.File),
			})
		}
	}
	for _, task := range written.Tasks {
		if task.Mark == plan.Done && !task.IsParent() && !journalled[task.ID] && !p.l.PlanState.Adopted(flow.New(string(task.ID))) {
			p.unproven++
		}
	}
}

func (p *planExamination) examineMark(ctx context.Context, task *plan.Task) {
	if task.Mark == plan.InProgress || task.Blocked {
		return
	}
	problem := p.problem(reply.SeverityWarning, errcode.MarkDisagrees, task, "is in flight by its journal, so its box must be [-]", "")
	if task.Mark == plan.Done {
		problem.Severity = reply.SeverityError
	}
	p.addFixable(problem, func() error {
		_, err := transition.Run(ctx, p.l, func(tx *store.Transaction) error {
			now, state, err := tx.Snapshot.Find(reply.TaskID(task.ID))
			if err != nil || !state.InFlight() || now.Blocked {
				return err
			}
			return tx.Edit(tx.Snapshot.Plan.SetMark(now.ID, plan.InProgress))
		})
		return err
	})
}

// examineEnded looks at a task that has a journal and is not in flight.
func (p *planExamination) examineEnded(ctx context.Context, task *plan.Task, state flow.Task) {
	id := string(task.ID)
	switch proven := store.Proves(p.l.Plan, state, task); {
	case slices.Contains(p.l.Landing, task.ID):
		p.add(p.problem(reply.SeverityError, errcode.LandingUnfinished, task, "has landed, and its `done` has not finished", "notch done "+id))
	case proven && task.Mark != plan.Done:
		p.add(p.problem(reply.SeverityWarning, errcode.MarkDisagrees, task, "has landed by its journal, and its box is open. Tick it again, or reopen it", "notch reopen "+id+" --reason REASON"))
	case proven && !p.repo.Exists(store.LogPath(p.l.Location, state)):
		p.add(p.problem(reply.SeverityWarning, errcode.LogMissing, task, "is unproven, since its implementation log is missing", p.restoreLog(ctx, state)))
	case task.Mark == plan.Done && !proven && !task.IsParent() && !p.l.PlanState.Adopted(state):
		p.add(p.problem(reply.SeverityWarning, errcode.MarkDisagrees, task, "is ticked, and its journal does not prove it. Open its box, or have a person adopt it", "notch adopt"))
	}
}

func (p *planExamination) restoreLog(ctx context.Context, state flow.Task) string {
	log := store.LogPath(p.l.Location, state)
	if _, committed, _ := p.repo.Home.Refs().Resolve(ctx, "HEAD:"+log); committed {
		return fmt.Sprintf("git -C %s restore --source=HEAD --staged --worktree -- %s", shell.Quote(p.repo.Home.Root), shell.Pathspecs(log))
	}
	return "git log --diff-filter=D -- " + shell.TopPathspec(log)
}

// examinePlace looks at where a task in flight is worked on, and at whether anybody still does.
func (p *planExamination) examinePlace(ctx context.Context, task *plan.Task, state flow.Task) {
	s, id := p.l, string(task.ID)
	place, known := s.Local.Tasks[task.ID]
	if err := s.RequireHome(ctx, state, p.head); err != nil {
		return // its own home answers for it
	}
	path := worktree.PathOf(s, task.ID)
	_, hasBranch, _ := p.repo.Home.Refs().Branch(ctx, state.Claim.Branch)
	switch lost := state.Claim.Branch != "" && !worktrees.Populated(path); {
	case place.Readiness == local.Starting:
		unlock, free, _ := p.repo.TryLock(s.Local.StartLock(task.ID))
		if unlock(); free {
			p.add(p.problem(reply.SeverityWarning, errcode.StartUnfinished, task, "was claimed by a `start` that did not finish", "notch start "+id))
		}
	case lost && p.repo.Exists(filepath.Join(path, ".git")):
		p.addFixable(p.problem(reply.SeverityError, errcode.WorktreeUnlinked, task, "has a worktree that git has lost track of, as after a move: "+path, ""), func() error {
			if p.repo.Home.Repair(path); !worktrees.Populated(path) {
				return fault.Refused(errcode.WorktreeUnlinked, "git has no record of it").WithFix("mv %s %s && %s", shell.Quote(path), shell.Quote(path+".old"), s.Runnable("notch start "+id))
			}
			return nil
		})
	case lost && (known || hasBranch):
		p.add(p.problem(reply.SeverityError, errcode.WorktreeLost, task, "has lost its worktree, "+path+". `start` restores it from its branch", "notch start "+id))
	case lost:
		p.add(p.problem(reply.SeverityWarning, errcode.ClaimedElsewhere, task, "is in flight, and its work is not in this clone. If its holder has given up, release it", "notch release "+id+" --reason REASON"))
	default:
		p.examineIdleness(ctx, task, state)
	}
}

func (p *planExamination) examineIdleness(ctx context.Context, task *plan.Task, state flow.Task) {
	if time.Since(state.Last.Time) < p.request.Idle || task.Blocked {
		return
	}
	since := "since " + state.Last.Time.Local().Format("2006-01-02 15:04")
	if state.Status == flow.NeedsHuman {
		p.add(p.problem(reply.SeverityWarning, errcode.NeedsHuman, task, "has waited for a person "+since, "notch show "+state.ID))
		return
	}
	tree := p.repo.Home
	if state.Claim.Branch != "" {
		tree, _ = worktree.Of(p.l, task.ID)
	}
	if !p.workedOn(ctx, tree) {
		message := fmt.Sprintf("is held by %s at stage %s, and has not moved %s. Resume it, or release it, which keeps its work", cmp.Or(state.Holder, "nobody"), state.Stage, since)
		p.add(p.problem(reply.SeverityWarning, errcode.IdleClaim, task, message, "notch release "+state.ID+" --reason REASON"))
	}
}

// workedOn reports whether the tree has had a commit or an edit lately.
func (p *planExamination) workedOn(ctx context.Context, tree git.Checkout) bool {
	if committed, err := tree.Commits().LastTime(ctx); err == nil && time.Since(committed) < p.request.Idle {
		return true
	}
	names, _ := worktree.Uncommitted(ctx, tree)
	return slices.ContainsFunc(names, func(name string) bool {
		info, err := os.Lstat(filepath.Join(tree.Root, name))
		return err == nil && !p.l.Owns(name) && time.Since(info.ModTime()) < p.request.Idle
	})
}

// examineEdits names the uncommitted edits that would stop the plan's next state commit.
func (p *planExamination) examineEdits(ctx context.Context) {
	if !p.repo.HasConfig || p.head.Commit == "" || repo.OutsideHome(p.l.File) {
		return
	}
	violations, err := p.l.DryRun(p.head).Violations(ctx)
	p.addError(reply.SeverityError, err)
	for _, v := range violations {
		named := v.Code == errcode.BadJournal || v.Code == errcode.TaskInFlightRemoved && p.lostTask || v.File == p.l.File && p.named[v.Line]
		if named || v.Code == errcode.EarlyStep {
			continue
		}
		p.add(Problem{Severity: reply.SeverityError, Code: v.Code, Plan: p.l.Name, Message: v.String(), Fix: v.Fix})
	}
}

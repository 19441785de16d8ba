package state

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
	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/invariant"
	"github.com/notch/notch/state/internal/plan"
)

// planExamination is the part of an examination that is about one plan.
type planExamination struct {
	*examination
	l *ledger
	// named holds the lines of the plan that have a problem.
	named map[int]bool
	// lostTask is true once a task in flight has been named as missing from the plan.
	lostTask bool
}

// examinePlans returns the plans that can be read.
func (e *examination) examinePlans(ctx context.Context) []*ledger {
	choices, err := e.repo.choices()
	if err != nil && explain(err).Code == "no_plan" {
		e.addError(SeverityWarning, err)
	} else {
		e.addError(SeverityError, err)
	}
	var ledgers []*ledger
	for _, c := range choices {
		l, err := e.repo.load(c)
		if e.addError(SeverityError, err) {
			continue
		}
		e.Plans, ledgers = e.Plans+1, append(ledgers, l)
		p := &planExamination{examination: e, l: l, named: map[int]bool{}}
		p.addError(SeverityError, l.requireStateCheckedOut())
		p.examineText()
		p.examineJournals(ctx)
		p.examineEdits()
	}
	return ledgers
}

// problem is about a task. Its message opens with the task's line.
func (p *planExamination) problem(severity Severity, code Code, task *plan.Task, message, fix string) Problem {
	p.named[task.Line] = true
	return Problem{
		Severity: severity, Code: code, Plan: p.l.Name, Task: TaskID(task.ID), Fix: p.l.address(fix),
		Message: fmt.Sprintf("%s:%d: task %s %s", p.l.File, task.Line, task.ID, message),
	}
}

func (p *planExamination) examineText() {
	if errs := p.l.planErrors(); len(errs) > 0 && p.l.open() && !p.l.dormant() {
		p.named[errs[0].Line] = true
		p.add(Problem{
			Severity: SeverityError, Code: "plan_error", Plan: p.l.Name, Fix: p.l.address("notch lint"),
			Message: fmt.Sprintf("%s:%d: no task starts while the plan has an error: %s", p.l.File, errs[0].Line, errs[0].Message),
		})
	}
}

// examineJournals replays every journal, where other commands trust the marks. A [-] without one is legal.
func (p *planExamination) examineJournals(ctx context.Context) {
	written, err := plan.Parse(p.l.onDisk)
	if p.addError(SeverityError, err) {
		return
	}
	entries, _ := os.ReadDir(p.repo.path(p.l.JournalDir()))
	journalled := map[plan.ID]bool{}
	for _, entry := range entries {
		name, isJournal := strings.CutSuffix(entry.Name(), ".ndjson")
		if !isJournal || strings.HasPrefix(name, "_") {
			continue
		}
		journalled[plan.ID(name)] = true
		state, err := p.l.state(plan.ID(name))
		switch task := written.Task(plan.ID(name)); {
		case p.addError(SeverityError, err):
		case task != nil && state.InFlight():
			p.InFlight++
			p.examineMark(ctx, task)
			p.examinePlace(task, state)
		case task != nil:
			p.examineEnded(task, state)
		case state.InFlight():
			p.InFlight, p.lostTask = p.InFlight+1, true
			p.add(Problem{
				Severity: SeverityError, Code: invariant.TaskRemoved, Plan: p.l.Name, Task: TaskID(name),
				Message: fmt.Sprintf("task %s is in flight, and %s no longer has it. Put its line back", name, p.l.File),
				Fix:     "git log -p -- " + shell.TopPathspec(p.l.File),
			})
		}
	}
	for _, task := range written.Tasks {
		if task.Mark == plan.Done && !task.IsParent() && !journalled[task.ID] && !p.l.course.Adopted(flow.New(string(task.ID))) {
			p.unproven++
		}
	}
}

func (p *planExamination) examineMark(ctx context.Context, task *plan.Task) {
	if task.Mark == plan.InProgress || task.Blocked {
		return
	}
	problem := p.problem(SeverityWarning, "mark_disagrees", task, "is in flight by its journal, so its box must be [-]", "")
	if task.Mark == plan.Done {
		problem.Severity = SeverityError
	}
	p.addFixable(problem, func() error {
		_, err := p.l.transact(ctx, func(tx *transaction) error {
			now, state, err := tx.find(TaskID(task.ID))
			if err != nil || !state.InFlight() || now.Blocked {
				return err
			}
			return tx.edit(tx.plan.SetMark(now.ID, plan.InProgress))
		})
		return err
	})
}

// examineEnded looks at a task that has a journal and is not in flight.
func (p *planExamination) examineEnded(task *plan.Task, state flow.Task) {
	id := string(task.ID)
	switch proven := p.l.proves(state, task); {
	case slices.Contains(p.l.landing, task.ID):
		p.add(p.problem(SeverityError, "landing_unfinished", task, "has landed, and its `done` has not finished", "notch done "+id))
	case proven && task.Mark != plan.Done:
		p.add(p.problem(SeverityWarning, "mark_disagrees", task, "has landed by its journal, and its box is open. Tick it again, or reopen it", "notch reopen "+id+" --reason REASON"))
	case proven && !p.repo.exists(p.l.logPath(state)):
		p.add(p.problem(SeverityWarning, "log_missing", task, "is unproven, since its implementation log is missing", p.restoreLog(state)))
	case task.Mark == plan.Done && !proven && !task.IsParent() && !p.l.course.Adopted(state):
		p.add(p.problem(SeverityWarning, "mark_disagrees", task, "is ticked, and its journal does not prove it. Open its box, or have a person adopt it", "notch adopt"))
	}
}

func (p *planExamination) restoreLog(state flow.Task) string {
	log := p.l.logPath(state)
	if _, committed, _ := p.repo.home.Resolve("HEAD:" + log); committed {
		return fmt.Sprintf("git -C %s restore --source=HEAD --staged --worktree -- %s", shell.Quote(p.repo.home.Root), shell.Pathspecs(log))
	}
	return "git log --diff-filter=D -- " + shell.TopPathspec(log)
}

// examinePlace looks at where a task in flight is worked on, and at whether anybody still does.
func (p *planExamination) examinePlace(task *plan.Task, state flow.Task) {
	l, id := p.l, string(task.ID)
	place, known := l.sites[task.ID]
	if err := l.requireHome(state, p.head); err != nil {
		return // its own home answers for it
	}
	path := l.worktreePath(task.ID)
	_, hasBranch, _ := p.repo.home.Branch(state.Claim.Branch)
	switch lost := state.Claim.Branch != "" && !git.Populated(path); {
	case place.Readiness == starting:
		unlock, free, _ := p.repo.tryLock(l.startLock(task.ID))
		if unlock(); free {
			p.add(p.problem(SeverityWarning, "start_unfinished", task, "was claimed by a `start` that did not finish", "notch start "+id))
		}
	case lost && p.repo.exists(filepath.Join(path, ".git")):
		p.addFixable(p.problem(SeverityError, "worktree_unlinked", task, "has a worktree that git has lost track of, as after a move: "+path, ""), func() error {
			if p.repo.home.Repair(path); !git.Populated(path) {
				return fault.New(fault.Refused, "worktree_unlinked", "git has no record of it").WithFix("mv %s %s && %s", shell.Quote(path), shell.Quote(path+".old"), l.address("notch start "+id))
			}
			return nil
		})
	case lost && (known || hasBranch):
		p.add(p.problem(SeverityError, "worktree_lost", task, "has lost its worktree, "+path+". `start` restores it from its branch", "notch start "+id))
	case lost:
		p.add(p.problem(SeverityWarning, "claimed_elsewhere", task, "is in flight, and its work is not in this clone. If its holder has given up, release it", "notch release "+id+" --reason REASON"))
	default:
		p.examineIdleness(task, state)
	}
}

func (p *planExamination) examineIdleness(task *plan.Task, state flow.Task) {
	if time.Since(state.Last.Time) < p.request.Idle || task.Blocked {
		return
	}
	since := "since " + state.Last.Time.Local().Format("2006-01-02 15:04")
	if state.Status == flow.NeedsHuman {
		p.add(p.problem(SeverityWarning, "needs_human", task, "has waited for a person "+since, "notch show "+state.ID))
		return
	}
	tree := p.repo.home
	if state.Claim.Branch != "" {
		tree, _ = p.l.worktree(task.ID)
	}
	if !p.workedOn(tree) {
		message := fmt.Sprintf("is held by %s at stage %s, and has not moved %s. Resume it, or release it, which keeps its work", cmp.Or(state.Holder, "nobody"), state.Stage, since)
		p.add(p.problem(SeverityWarning, "idle_claim", task, message, "notch release "+state.ID+" --reason REASON"))
	}
}

// workedOn reports whether the tree has had a commit or an edit lately.
func (p *planExamination) workedOn(tree git.Checkout) bool {
	if committed, err := tree.LastCommitTime(); err == nil && time.Since(committed) < p.request.Idle {
		return true
	}
	names, _ := uncommitted(tree)
	return slices.ContainsFunc(names, func(name string) bool {
		info, err := os.Lstat(filepath.Join(tree.Root, name))
		return err == nil && !p.l.Owns(name) && time.Since(info.ModTime()) < p.request.Idle
	})
}

// examineEdits names the uncommitted edits that would stop the plan's next state commit.
func (p *planExamination) examineEdits() {
	if !p.repo.hasConfig || p.head.Commit == "" || outsideHome(p.l.File) {
		return
	}
	violations, err := (&transaction{ledger: p.l, head: p.head}).violations()
	p.addError(SeverityError, err)
	for _, v := range violations {
		named := v.Code == invariant.BadJournal || v.Code == invariant.TaskRemoved && p.lostTask || v.File == p.l.File && p.named[v.Line]
		if named || v.Code == invariant.EarlyStep {
			continue
		}
		p.add(Problem{Severity: SeverityError, Code: v.Code, Plan: p.l.Name, Message: v.String(), Fix: v.Fix})
	}
}

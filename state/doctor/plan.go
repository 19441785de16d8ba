package doctor

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/policy"
	"github.com/notch/notch/state/internal/reply"
	"github.com/notch/notch/state/internal/repo"
	"github.com/notch/notch/state/internal/store"
	"github.com/notch/notch/state/internal/store/lookup"
)

// planExamination is the part of an examination that is about one plan.
type planExamination struct {
	*examination
	snapshot *store.Snapshot
	// named holds the plan's lines for which a problem has been reported.
	named map[int]bool
	// lostTask is true once a task in flight has been named as missing from the plan.
	lostTask bool
}

// examinePlans returns the plans that can be read.
func (e *examination) examinePlans(ctx context.Context) []*store.Snapshot {
	choices, err := lookup.Choices(e.repo)
	if err != nil && reply.Explain(err).Code == errcode.NoPlan {
		e.warnOn(err)
	} else {
		e.failOn(err)
	}
	var snapshots []*store.Snapshot
	for _, c := range choices {
		s, err := store.Load(e.repo, c)
		if err != nil {
			e.failOn(err)
			continue
		}
		e.Plans++
		snapshots = append(snapshots, s)
		p := &planExamination{examination: e, snapshot: s, named: map[int]bool{}}
		p.failOn(s.RequireStateCheckedOut(ctx))
		p.examineText()
		p.examineJournals(ctx)
		p.examineEdits(ctx)
	}
	return snapshots
}

// addOwn adds a problem, attributed to this plan.
func (p *planExamination) addOwn(problem Problem) {
	problem.Plan = p.snapshot.Name
	p.add(problem)
}

func (p *planExamination) examineText() {
	s := p.snapshot
	errs := policy.PlanErrors(s)
	if len(errs) == 0 || !s.IsOpen() || s.PredatesNotch() {
		return
	}
	first := errs[0]
	p.named[first.Line] = true
	message := fmt.Sprintf("%s:%d: no task starts while the plan has an error: %s", s.File, first.Line, first.Message)
	p.addOwn(errorProblem(errcode.PlanError, message, s.Runnable("notch lint")))
}

// examineJournals replays every journal, whereas other commands trust the marks. A [-] with no journal is allowed.
func (p *planExamination) examineJournals(ctx context.Context) {
	s := p.snapshot
	written, err := s.Dialect().Parse(s.OnDisk)
	if err != nil {
		p.failOn(err)
		return
	}
	journalled := s.Journalled()
	for _, id := range slices.Sorted(maps.Keys(journalled)) {
		p.examineJournal(ctx, id, written.Task(id))
	}
	for _, task := range written.Tasks {
		ticked := task.Mark == plan.Done && !task.IsParent()
		if !ticked || journalled[task.ID] {
			continue
		}
		if state, _ := s.Peek(task.ID); state.Status != flow.Done && !s.PlanState.Adopted(state, task.Digest()) {
			p.unproven++
		}
	}
}

// examineJournal compares a journal with its task, which is nil if the plan no longer has it.
func (p *planExamination) examineJournal(ctx context.Context, id plan.ID, task *plan.Task) {
	s := p.snapshot
	state, err := s.Peek(id)
	t := &taskExamination{planExamination: p, task: task, state: state}
	switch {
	case err != nil:
		p.failOn(err)
	case task != nil && state.InFlight():
		p.InFlight++
		s.Remember(id, state)
		t.examineMark(ctx)
		t.examineTree(ctx)
	case task != nil:
		t.examineEnded(ctx)
	case state.InFlight():
		p.InFlight++
		p.lostTask = true
		message := fmt.Sprintf("task %s is in flight, and %s no longer has it. Put its line back", id, s.File)
		problem := errorProblem(errcode.TaskInFlightRemoved, message, "git log -p -- "+shell.TopPathspec(s.File))
		problem.Task = reply.TaskID(id)
		p.addOwn(problem)
	}
}

// examineEdits names the uncommitted edits that would stop the plan's next state commit.
func (p *planExamination) examineEdits(ctx context.Context) {
	if !p.repo.HasConfig || p.head.Commit == "" || repo.OutsideHome(p.snapshot.File) {
		return
	}
	violations, err := p.snapshot.DryRun(p.head).Violations(ctx)
	p.failOn(err)
	for _, v := range violations {
		named := v.Code == errcode.BadJournal ||
			v.Code == errcode.TaskInFlightRemoved && p.lostTask ||
			v.File == p.snapshot.File && p.named[v.Line]
		if !named && v.Code != errcode.EarlyStep {
			p.addOwn(errorProblem(v.Code, v.String(), v.Fix))
		}
	}
}

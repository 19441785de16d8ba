package state

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/rubric"
)

// StartRequest claims a task.
type StartRequest struct {
	// Task is the task to claim. Empty means the first that is ready.
	Task  TaskID
	Stage Stage
	// KeepDirty lets a task start in home beside uncommitted files, which stay out of its commit.
	KeepDirty bool
	// Rubric replaces the items that the task's reviews score. Its JSON may be YAML, or lines of text.
	Rubric Input
	// TakeOver replaces another clone's claim, which is a person's decision. Its Reason goes on record.
	TakeOver bool
	Reason   string
}

func (r *Repo) terms(request StartRequest) (terms, error) {
	t := terms{keepDirty: request.KeepDirty}
	if request.Rubric.JSON == nil {
		return t, nil
	}
	scale, err := rubric.Parse(string(request.Rubric.JSON))
	if err != nil {
		return t, inFile(cmp.Or(request.Rubric.File, "--rubric"), err)
	}
	t.scale = &scale
	t.rubricFile, _ = within(r.home.Root, request.Rubric.File)
	return t, nil
}

// Start claims a task, commits the claim, and prepares the place to work in. On
// a claimed task it finishes an interrupted start or restores a lost worktree, and otherwise refuses.
func (r *Repo) Start(ctx context.Context, request StartRequest) (*Transition, error) {
	// git answers these while the plan is being read.
	meanwhile(r.actor)
	meanwhile(r.gitVersion)
	return onPlan(r, func(l *ledger) (*Transition, error) { return l.start(ctx, request) })
}

func (l *ledger) start(ctx context.Context, request StartRequest) (*Transition, error) {
	switch {
	case request.TakeOver:
		return l.takeOver(ctx, request)
	case request.Reason != "":
		return nil, fault.New(fault.BadInput, "usage", "--reason goes with --take-over").
			WithFix("%s", strings.TrimSuffix(shell.Join("notch", "start", strings.TrimLeft(string(request.Task), "-")), " ''"))
	case l.shared():
		return l.startShared(ctx, request)
	}
	return l.startOne(ctx, request)
}

func (l *ledger) startOne(ctx context.Context, request StartRequest) (*Transition, error) {
	if l.unplanned() {
		return nil, fault.New(fault.Refused, "unplanned", "%s has no tasks yet, and a planner must write them", l.File).WithFix("notch brief --planner")
	}
	var held starter
	defer held.release()
	l, err := l.transact(ctx, func(tx *transaction) error {
		task, err := tx.pick(request.Task, &held)
		if err != nil {
			return err
		}
		return tx.startTask(task, request, &held)
	})
	if err != nil {
		return nil, held.failed(err)
	}
	if err := l.makeSite(ctx, held.task); err != nil {
		return nil, err
	}
	if err := l.noteFirstBase(held.task); err != nil {
		return nil, err
	}
	checks, err := l.finishStart(ctx, held.task)
	if err != nil {
		return nil, err
	}
	l.noteUnrun(l.plan.Task(held.task))
	result := l.transition(held.task)
	result.Text, result.Checks = l.plan.Text(l.plan.Task(held.task)), checks
	if state := l.replayed[held.task]; state.Status == flow.NeedsHuman {
		return nil, detailed(state.RequireActive(), ErrorDetails{Task: &result.Task})
	}
	return result, nil
}

// pick returns the task to start. With none named, a start that was killed or
// a task that was reopened comes before the first ready task.
func (tx *transaction) pick(typed TaskID, held *starter) (*plan.Task, error) {
	if typed != "" {
		return tx.named(typed)
	}
	for _, id := range tx.flying {
		task, state := tx.plan.Task(id), tx.replayed[id]
		unfinished := func() bool { return state.Holder == "" || tx.sites[id].Readiness == starting }
		if state.Status != flow.InProgress || task.Blocked || !unfinished() {
			continue
		}
		if taken, err := held.take(tx.ledger, id); err != nil || taken && unfinished() {
			return task, err
		}
		held.release()
	}
	if err := tx.requireSound(); err != nil {
		return nil, err
	}
	for _, task := range tx.ready() {
		if state, err := tx.state(task.ID); err != nil || !state.InFlight() && held.mayClaim(tx.ledger, task.ID) {
			return task, err
		}
	}
	if i := slices.IndexFunc(tx.flying, func(id plan.ID) bool { return tx.replayed[id].Status == flow.InProgress }); i < 0 && len(tx.flying) > 0 {
		return nil, tx.replayed[tx.flying[0]].RequireActive()
	}
	switch {
	case len(tx.abroad) > 0:
		return nil, fault.New(fault.Busy, "nothing_ready", "no task is ready until one of those in flight lands: %s", tx.holders(tx.underWay())).WithFix("notch sync")
	case len(tx.flying) > 0:
		return nil, fault.New(fault.Busy, "nothing_ready", "no task is ready until one of those in flight lands: %s", tx.holders(tx.flying)).WithFix("notch next")
	case tx.complete():
		return nil, fault.New(fault.Refused, "nothing_ready", "no task is ready: the plan is complete").WithFix("notch status")
	}
	return nil, fault.New(fault.Refused, "nothing_ready", "no task is ready").WithFix("%s", tx.next().Next[0])
}

func (tx *transaction) startTask(task *plan.Task, request StartRequest, held *starter) error {
	terms, err := tx.repo.terms(request)
	if err != nil {
		return err
	}
	_, state, err := tx.task(TaskID(task.ID), "")
	if err != nil {
		return err
	}
	if err := tx.requireWorkable(task); err != nil {
		return err
	}
	if state.InFlight() {
		return tx.resume(task, state, request.Stage, held)
	}
	// The last fetch may be old, so the remote decides whether the task is still claimed.
	tx.abroad = slices.DeleteFunc(tx.abroad, func(id plan.ID) bool { return id == task.ID })
	if err := tx.requireStartable(task, state, request.Stage); err != nil {
		return err
	}
	events := []flow.Event{{Kind: flow.Started, Reason: request.Reason}}
	if state.Proves(task.Title) && len(tx.phaseReviews(task)) > 0 {
		return fault.New(fault.Refused, "already_done", "task %s has landed, and its box was opened by hand. Reopening it also resets its phase's review", task.ID).
			WithFix("notch reopen %s --reason REASON", task.ID)
	}
	if err := tx.outdateReviews(task); err != nil {
		return err
	}
	if state.Proves(task.Title) {
		events = slices.Insert(events, 0, flow.Event{Kind: flow.Reopened, Reason: "its box was opened by hand"})
	} else if state.Status == flow.Done {
		events = slices.Insert(events, 0, flow.Event{Kind: flow.Restarted, Reason: "another task now has its ID"})
	}
	return tx.claim(task, events, terms, held)
}

// resume takes up a task in flight, where there is something left for `start` to do.
func (tx *transaction) resume(task *plan.Task, state flow.Task, stage Stage, held *starter) error {
	if err := held.require(tx.ledger, state); err != nil {
		return err
	}
	if state.Holder != "" && tx.sites[task.ID].Readiness == "" && !tx.describe(task).WorktreeLost {
		if state.Status == flow.NeedsHuman {
			return state.RequireActive()
		}
		return state.Claimed()
	}
	if err := state.RequireStage(flow.StageName(stage)); err != nil {
		return err
	}
	if err := tx.edit(tx.plan.SetMark(task.ID, plan.InProgress)); err != nil {
		return err
	}
	if state.Holder == "" {
		if err := tx.record(task.ID, flow.Event{Kind: flow.Started, Claim: &state.Claim}); err != nil {
			return err
		}
	}
	if tx.replayed[task.ID].Last.Kind == flow.Started {
		if err := tx.commitEvents("start", task); err != nil {
			return err
		}
	}
	return held.begin(tx, state.Claim)
}

// requireWorkable refuses a task that no command can work on, whatever its journal says.
func (l *ledger) requireWorkable(task *plan.Task) error {
	switch {
	case task.Blocked:
		return fault.New(fault.Refused, "blocked", "task %s is blocked%s", task.ID, because(task.BlockedReason)).WithFix("%s", l.command(task))
	case task.IsParent() && !slices.Contains(l.flying, task.ID):
		return l.isParent(task)
	}
	return nil
}

func (l *ledger) isParent(task *plan.Task) error {
	return fault.New(fault.Refused, "is_parent", "task %s is a parent, and follows its subtasks: %s", task.ID, someOf(ids(task.Children))).
		WithFix("%s", l.command(task))
}

// requireSound refuses a plan whose order cannot be trusted.
func (l *ledger) requireSound() error {
	errs := l.planErrors()
	if len(errs) == 0 {
		return nil
	}
	return detailed(fault.New(fault.Refused, "plan_error", "no task starts while the plan has an error, as it has at %s:%d", l.File, errs[0].Line).WithFix("notch lint"),
		ErrorDetails{Diagnostics: l.diagnostics(errs)})
}

func (tx *transaction) requireStartable(task *plan.Task, state flow.Task, stage Stage) error {
	for _, require := range []func() error{tx.requireSound, tx.requireNewWork, tx.requireReviewsKept} {
		if err := require(); err != nil {
			return err
		}
	}
	if err := tx.requireUnpaused(tx.pausedBy(), task); err != nil {
		return err
	}
	first := Stage(cmp.Or(state.Stage, state.Entry(tx.track(task))))
	ticked, err := tx.ticked(task)
	switch {
	case err != nil:
		return err
	case slices.Contains(tx.landing, task.ID):
		return fault.New(fault.Refused, "already_done", "task %s has landed, and its `done` did not finish", task.ID).WithFix("notch done %s", task.ID)
	case ticked:
		return fault.New(fault.Refused, "already_done", "task %s is done", task.ID).WithFix("notch reopen %s --reason REASON", task.ID)
	case stage != "" && stage != first:
		return fault.New(fault.Refused, "wrong_stage", "task %s would start at stage %s, not %s", task.ID, first, stage).WithFix("notch start %s", task.ID)
	}
	if why := tx.whyWaiting(task); why != "" {
		return fault.New(fault.Refused, "not_ready", "task %s is not ready: %s", task.ID, why).WithFix("notch next")
	}
	return nil
}

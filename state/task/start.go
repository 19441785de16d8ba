package task

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/notch/notch/internal/disk"
	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/describe"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/flow/workflow"
	"github.com/notch/notch/state/internal/followup"
	"github.com/notch/notch/state/internal/local"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/policy"
	"github.com/notch/notch/state/internal/reply"
	"github.com/notch/notch/state/internal/repo"
	"github.com/notch/notch/state/internal/rubric"
	"github.com/notch/notch/state/internal/store"
	"github.com/notch/notch/state/internal/submission"
	"github.com/notch/notch/state/internal/transition"
	"github.com/notch/notch/state/internal/verdict"
	"github.com/notch/notch/state/internal/worktree"
)

// StartRequest claims a task.
type StartRequest struct {
	// Task is the task to claim. Empty means the first that is ready.
	Task  reply.TaskID
	Stage reply.Stage
	// KeepDirty lets a task start in home beside uncommitted files, which stay out of its commit.
	KeepDirty bool
	// Here makes no worktree. The checkout's uncommitted changes, and its commits after Since, are the task's work.
	Here  bool
	Since string
	// Rubric replaces the items that the task's reviews score. Its JSON may be YAML, or lines of text.
	Rubric submission.Input
	// TakeOver replaces another clone's claim, which is a person's decision. Its Reason goes on record.
	TakeOver bool
	Reason   string
}

func termsOf(r *repo.Repo, request StartRequest) (terms, error) {
	t := terms{keepDirty: request.KeepDirty}
	if request.Rubric.JSON == nil {
		return t, nil
	}
	scale, err := rubric.Parse(string(request.Rubric.JSON))
	if err != nil {
		return t, reply.InFile(cmp.Or(request.Rubric.File, "--rubric"), err)
	}
	t.scale = &scale
	t.rubricFile, _ = disk.Within(r.Home.Root, request.Rubric.File)
	return t, nil
}

// Start claims a task of the plan, in this clone or among several. Programs call it as state.Repo.Start.
func Start(ctx context.Context, s *store.Snapshot, request StartRequest) (*reply.Transition, error) {
	switch {
	case request.Since != "" && !request.Here:
		return nil, fault.BadInput(errcode.Usage, "--since goes with --here").WithFix("notch start --help")
	case request.TakeOver:
		return takeOver(ctx, s, request)
	case request.Reason != "":
		again := shell.Join("notch", "start", strings.TrimLeft(string(request.Task), "-"))
		return nil, fault.BadInput(errcode.Usage, "--reason goes with --take-over").
			WithFix("%s", strings.TrimSuffix(again, " ''"))
	case s.Shared():
		return startShared(ctx, s, request)
	}
	return startOne(ctx, s, request)
}

func startOne(ctx context.Context, s *store.Snapshot, request StartRequest) (*reply.Transition, error) {
	if s.Unplanned() {
		return nil, fault.Refused(errcode.Unplanned, "%s has no tasks yet, and a planner must write them", s.File).
			WithFix("notch brief --planner")
	}
	var held startLock
	defer held.release()
	before := s
	s, err := transition.Run(ctx, s, func(tx *store.Transaction) error {
		task, err := taskToStart(tx, request.Task, &held)
		if err != nil {
			return err
		}
		return startTask(ctx, tx, task, request, &held)
	})
	if err != nil {
		return nil, held.undoAfter(err)
	}
	if err := vacateWorktrees(ctx, before, s); err != nil {
		return nil, err
	}
	if err := worktree.Prepare(ctx, s, held.task); err != nil {
		return nil, err
	}
	if err := worktree.NoteFirstBase(s, held.task); err != nil {
		return nil, err
	}
	checks, err := finishStart(ctx, s, held.task)
	if err != nil {
		return nil, err
	}
	describe.NoteUnrun(s, s.Plan.Task(held.task))
	result := describe.Transition(s, held.task)
	result.Text, result.Checks = s.Plan.Text(s.Plan.Task(held.task)), checks
	if state := s.Replayed[held.task]; state.Status == flow.NeedsHuman {
		return nil, reply.Detailed(state.RequireActive(), reply.ErrorDetails{Task: &result.Task})
	}
	return result, nil
}

// taskToStart returns the task to start. With none named, a start that was killed or
// a task that was reopened comes before the first ready task.
func taskToStart(tx *store.Transaction, typed reply.TaskID, held *startLock) (*plan.Task, error) {
	s := tx.Snapshot
	if typed != "" {
		return s.Named(typed)
	}
	for _, id := range s.InProgress {
		task, state := s.Plan.Task(id), s.Replayed[id]
		unfinished := func() bool { return state.Holder == "" || s.Local.Tasks[id].Readiness == local.Starting }
		if state.Status != flow.InProgress || task.Blocked || task.Manual() || !unfinished() {
			continue
		}
		// tryLock reads the local state again, so the start may turn out to have finished.
		taken, err := held.tryLock(s, id)
		if err != nil || taken && unfinished() {
			return task, err
		}
		held.release()
	}
	if err := policy.RequireSound(s); err != nil {
		return nil, err
	}
	for _, task := range policy.ReadyTasks(s) {
		if state, err := s.TaskState(task.ID); err != nil || !state.InFlight() && held.mayClaim(s, task.ID) {
			return task, err
		}
	}
	return nil, refuseNothingReady(s)
}

// refuseNothingReady explains why no task can start.
func refuseNothingReady(s *store.Snapshot) error {
	isActive := func(id plan.ID) bool { return s.Replayed[id].Status == flow.InProgress }
	if len(s.InProgress) > 0 && !slices.ContainsFunc(s.InProgress, isActive) {
		return s.Replayed[s.InProgress[0]].RequireActive()
	}
	switch {
	case len(s.ClaimedElsewhere) > 0:
		return fault.Busy(errcode.NothingReady, "no task is ready until one of those in flight lands: %s",
			policy.ListHolders(s, s.UnderWay())).
			WithFix("notch sync")
	case len(s.InProgress) > 0:
		return fault.Busy(errcode.NothingReady, "no task is ready until one of those in flight lands: %s",
			policy.ListHolders(s, s.InProgress)).
			WithFix("notch next")
	case s.Complete():
		return fault.Refused(errcode.NothingReady, "no task is ready: the plan is complete").
			WithFix("notch status")
	}
	next := describe.Next(s)
	if len(next.Manual) > 0 && next.NeedsPerson {
		return next.Refusal()
	}
	return fault.Refused(errcode.NothingReady, "no task is ready").WithFix("%s", next.Next[0])
}

func startTask(
	ctx context.Context, tx *store.Transaction, task *plan.Task, request StartRequest, held *startLock,
) error {
	s := tx.Snapshot
	terms, err := termsOf(s.Repo, request)
	if err != nil {
		return err
	}
	_, state, err := tx.Task(ctx, reply.TaskID(task.ID), "")
	if err != nil {
		return err
	}
	if err := policy.RequireWorkable(s, task); err != nil {
		return err
	}
	if request.Here {
		return startHere(ctx, tx, task, request, terms, held)
	}
	if state.InFlight() {
		return resume(ctx, tx, task, state, request.Stage, held)
	}
	if err := requireStartable(ctx, tx, task, request.Stage, terms); err != nil {
		return err
	}
	return claimAnew(ctx, tx, task, flow.Event{Kind: flow.Started, Reason: request.Reason}, terms, held)
}

// claimAnew puts a task in flight, with all that new work means for other tasks.
func claimAnew(
	ctx context.Context, tx *store.Transaction, task *plan.Task, started flow.Event, terms terms, held *startLock,
) error {
	s := tx.Snapshot
	state := s.Replayed[task.ID]
	events := []flow.Event{started}
	if state.Status == flow.Done && verdict.Facts(s).MayOutdate(task, workflow.Reopening) {
		return fault.Refused(errcode.AlreadyDone, "task %s has landed, and its box was opened by hand. "+
			"Reopening it also resets its phase's review", task.ID).
			WithFix("notch reopen %s --reason REASON", task.ID)
	}
	if _, err := verdict.Follow(ctx, tx, followup.Cause{Change: workflow.NewWork, Task: task.ID}); err != nil {
		return err
	}
	if state.Status == flow.Done {
		events = slices.Insert(events, 0, flow.Event{Kind: flow.Reopened, Reason: "its box was opened by hand"})
	}
	return claim(ctx, tx, task, events, terms, held)
}

// resume takes up a task in flight, where there is something left for `start` to do.
func resume(
	ctx context.Context, tx *store.Transaction, task *plan.Task, state flow.Task, stage reply.Stage, held *startLock,
) error {
	s := tx.Snapshot
	if err := held.require(s, state); err != nil {
		return err
	}
	if state.Holder != "" && s.Local.Tasks[task.ID].Readiness == "" && !describe.Task(s, task).WorktreeLost {
		if state.Status == flow.NeedsHuman {
			return state.RequireActive()
		}
		return state.Claimed()
	}
	if err := state.RequireStage(workflow.StageName(stage)); err != nil {
		return err
	}
	if err := tx.OpenBox(task.ID); err != nil {
		return err
	}
	if state.Holder == "" {
		if err := tx.Record(task.ID, flow.Event{Kind: flow.Started, Claim: &state.Claim}); err != nil {
			return err
		}
	}
	// A killed start may not have made its commit. A reopened task was already committed by `reopen`.
	if state.Last.Kind == flow.Started && s.Local.Tasks[task.ID].Readiness == local.Starting {
		if err := commitClaim(ctx, tx, task, []flow.Event{state.Last}); err != nil {
			return err
		}
	}
	return held.saveLocalState(tx, state.Claim)
}

func requireStartable(
	ctx context.Context, tx *store.Transaction, task *plan.Task, stage reply.Stage, terms terms,
) error {
	s := tx.Snapshot
	state := s.Replayed[task.ID]
	// The last fetch may be old, so the remote decides whether the task is still claimed.
	tx.IgnoreSeenClaim(task.ID)
	requirements := []func(*store.Snapshot) error{policy.RequireSound, policy.RequireNewWork, policy.RequireReviewsKept}
	for _, require := range requirements {
		if err := require(s); err != nil {
			return err
		}
	}
	if err := policy.RequireUnpaused(s, policy.PausedBy(s), task); err != nil {
		return err
	}
	first := reply.Stage(cmp.Or(state.Stage, state.Entry(s.Track(task))))
	ticked, err := tx.Ticked(ctx, task)
	switch {
	case err != nil:
		return err
	case slices.Contains(s.Landing, task.ID):
		return fault.Refused(errcode.AlreadyDone, "task %s has landed, and its `done` did not finish", task.ID).
			WithFix("notch done %s", task.ID)
	case ticked && (terms.here == nil || state.Status == flow.Done):
		return fault.Refused(errcode.AlreadyDone, "task %s is done", task.ID).
			WithFix("notch reopen %s --reason REASON", task.ID)
	case stage != "" && stage != first:
		return fault.Refused(errcode.WrongStage, "task %s would start at stage %s, not %s", task.ID, first, stage).
			WithFix("notch start %s", task.ID)
	}
	if why := policy.WhyWaiting(s, task); why != "" && !terms.landsAtOnce() {
		return fault.Refused(errcode.NotReady, "task %s is not ready: %s", task.ID, why).WithFix("notch next")
	}
	return nil
}

// finishStart runs setup, after which the task is ready to be worked on.
func finishStart(ctx context.Context, s *store.Snapshot, id plan.ID) ([]reply.Check, error) {
	tree := s.Repo.Home
	if s.Replayed[id].Claim.Branch != "" {
		tree, _ = worktree.Of(s, id)
	}
	checks, err := worktree.SetUp(ctx, s, tree, id)
	if err != nil {
		return nil, err
	}
	if reply.AnyFailed(checks) {
		refusal := describe.CheckFailed(s, s.Replayed[id], checks, tree)
		refusal.Message += " The task is claimed, and `start` runs setup again."
		refusal.Fix = "notch start " + string(id)
		return nil, errors.Join(refusal, s.Local.SetReadiness(id, local.SetupOwed))
	}
	if tree != s.Repo.Home {
		worktree.NoteEmptySubmodules(ctx, s, tree)
	}
	return checks, s.Local.SetReadiness(id, "")
}

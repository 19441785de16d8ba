package task

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/prose"
	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/flow/workflow"
	"github.com/notch/notch/state/internal/land"
	"github.com/notch/notch/state/internal/local"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/policy"
	"github.com/notch/notch/state/internal/reply"
	"github.com/notch/notch/state/internal/store"
	"github.com/notch/notch/state/internal/submission"
	"github.com/notch/notch/state/internal/transition"
	"github.com/notch/notch/state/internal/work"
	"github.com/notch/notch/state/internal/workspace"
	"github.com/notch/notch/state/internal/worktree"
)

// DoneHere starts, verifies and lands tasks whose work is in the checkout: all of them in one commit, or none.
// After a refusal they stay in flight, and it goes on from there when run again. Programs call it as state.Repo.Done.
func DoneHere(ctx context.Context, s *store.Snapshot, request land.DoneRequest) (*reply.Transition, error) {
	if err := validateHere(request); err != nil {
		return nil, err
	}
	if err := s.Repo.RequireWriter(ctx); err != nil {
		return nil, err
	}
	named, err := namedTasks(s, request)
	if err != nil {
		return nil, err
	}
	d := &doneHere{snapshot: s, request: request, named: named}
	result, err := d.run(ctx)
	if err != nil {
		return nil, d.pointFixHere(err)
	}
	return result, nil
}

func validateHere(request land.DoneRequest) error {
	var problem string
	switch {
	case request.Manual || request.Reason != "":
		problem = "--manual and --reason sign one task off and land no code, so they take no --here or --since"
	case request.Onto != "":
		problem = "--onto moves a task that is in flight, so it takes no --here or --since"
	case !request.Here && request.Since != "":
		problem = "--since goes with --here"
	case !request.Here:
		problem = "several tasks land at once only with --here, for work that you have done in this checkout"
	default:
		return nil
	}
	return fault.BadInput(errcode.Usage, "%s", problem).WithFix("notch done --help")
}

// namedTasks returns the requested tasks in plan order. It drops a parent of another requested task, since a parent is
// ticked with its subtasks.
func namedTasks(s *store.Snapshot, request land.DoneRequest) ([]plan.ID, error) {
	named, follows := map[*plan.Task]bool{}, map[*plan.Task]bool{}
	for _, typed := range append([]reply.TaskID{request.Task}, request.With...) {
		task, err := s.Named(typed)
		if err != nil {
			return nil, err
		}
		named[task] = true
		for up := task.Parent; up != nil; up = up.Parent {
			follows[up] = up.IsParent()
		}
	}
	var ids []plan.ID
	for _, task := range s.Plan.Tasks {
		if named[task] && !follows[task] {
			ids = append(ids, task.ID)
		}
	}
	return ids, nil
}

// doneHere is one run of `done --here`.
type doneHere struct {
	snapshot *store.Snapshot
	request  land.DoneRequest
	named    []plan.ID
	// open holds the named tasks that have work to land. The others have landed, or are parents.
	open []plan.ID
}

func (d *doneHere) run(ctx context.Context) (*reply.Transition, error) {
	if err := d.start(ctx); err != nil {
		return nil, err
	}
	for _, id := range d.open {
		if err := d.verify(ctx, id); err != nil {
			d.snapshot.Note("Task %s has not passed, so nothing has landed. Until then these are in flight, "+
				"with their boxes open: %s.", id, prose.SomeOf(d.open))
			return nil, err
		}
	}
	var result *reply.Transition
	if len(d.open) > 0 {
		landed, err := d.land(ctx, d.open)
		if err != nil {
			return nil, err
		}
		result = landed
	}
	for _, id := range d.named {
		if slices.Contains(d.open, id) {
			continue
		}
		rest, err := d.land(ctx, []plan.ID{id})
		if err != nil {
			return nil, err
		}
		if result == nil {
			result = rest
			continue
		}
		result.With = append(result.With, rest.Task)
		result.Next = rest.Next
	}
	return result, nil
}

// start puts every open task in flight, in one transaction, and runs setup once.
func (d *doneHere) start(ctx context.Context) error {
	before := d.snapshot
	starters := map[plan.ID]*startLock{}
	for _, id := range d.named {
		starters[id] = &startLock{}
		defer starters[id].release()
	}
	s, err := transition.Run(ctx, before, func(tx *store.Transaction) error { return d.claim(ctx, tx, starters) })
	if err != nil {
		for _, held := range starters {
			err = held.undoAfter(err)
		}
		return err
	}
	d.snapshot = s
	if err := vacateWorktrees(ctx, before, s); err != nil {
		return err
	}
	return d.setUp(ctx)
}

func (d *doneHere) claim(ctx context.Context, tx *store.Transaction, starters map[plan.ID]*startLock) error {
	s := tx.Snapshot
	if err := d.findOpen(ctx, tx); err != nil {
		return err
	}
	if len(d.open) == 0 {
		return noteUnlanded(ctx, tx)
	}
	here, err := workOfCheckout(ctx, tx, d.open, d.request.Since)
	if err != nil {
		return err
	}
	here.landsAtOnce = true
	unclaimed := slices.DeleteFunc(slices.Clone(d.open), func(id plan.ID) bool {
		state := s.Replayed[id]
		return here.isHeldBy(state) && state.Holder != "" && (state.Claim.Here || len(d.open) == 1)
	})
	if err := d.requireNoReview(s, unclaimed, here); err != nil {
		return err
	}
	if err := requireDependencies(ctx, tx, d.open, here); err != nil {
		return err
	}
	for _, id := range unclaimed {
		// Making a remote claim reruns the transaction, so ask for all the claims before changing any local state.
		if err := s.RequireClaim(id); err != nil {
			return err
		}
	}
	for _, id := range unclaimed {
		err := takeOverWork(ctx, tx, s.Plan.Task(id), d.request.Stage, "", terms{here: here}, starters[id])
		if err != nil {
			return err
		}
	}
	return nil
}

func (d *doneHere) findOpen(ctx context.Context, tx *store.Transaction) error {
	d.open = nil
	for _, id := range d.named {
		task, state, err := tx.Task(ctx, reply.TaskID(id), "")
		if err != nil {
			return err
		}
		if state.Status == flow.Done || task.IsParent() && task.ChildrenDone() {
			continue
		}
		if err := policy.RequireWorkable(tx.Snapshot, task); err != nil {
			return err
		}
		d.open = append(d.open, id)
	}
	return nil
}

// noteUnlanded notes the files that stay uncommitted because no named task is left to land.
func noteUnlanded(ctx context.Context, tx *store.Transaction) error {
	dirty, err := worktree.UncommittedCode(ctx, tx.Snapshot, tx.Head)
	if len(dirty) > 0 {
		tx.Snapshot.Note("These stay uncommitted: %s. To add them to a task that has landed, reopen it first.",
			prose.SomeOf(dirty))
	}
	return err
}

// requireNoReview refuses to bypass a review. A task in home that has passed its reviews may land.
func (d *doneHere) requireNoReview(s *store.Snapshot, unclaimed []plan.ID, here *checkoutWork) error {
	for _, id := range d.open {
		state, definition := s.Replayed[id], s.Workflow
		goesOn := !slices.Contains(unclaimed, id)
		if goesOn {
			definition = state.Workflow
		}
		if !definition.Reviews() || goesOn && state.At().Command == workflow.Land {
			continue
		}
		refusal := fault.Refused(errcode.WrongStage, "workflow %s has a review, so task %s cannot land at once. ",
			definition.Name, id)
		if goesOn {
			refusal.Message += "It is at stage " + string(state.Stage)
			return refusal.WithFix("%s", policy.NextCommand(s, s.Plan.Task(id)))
		}
		refusal.Message += "`start --here` takes this checkout's work for one task, which then goes through its stages"
		return refusal.WithFix("%s", shell.Join(here.command("start", []plan.ID{id})...))
	}
	return nil
}

// setUp finishes the starts. The tasks share one tree, so setup runs at most once.
func (d *doneHere) setUp(ctx context.Context) error {
	s := d.snapshot
	isReady := func(id plan.ID) bool { return s.Local.Tasks[id].Readiness == "" }
	if len(d.open) > 0 && !slices.ContainsFunc(d.open, isReady) {
		if _, err := finishStart(ctx, s, d.open[0]); err != nil {
			return err
		}
	}
	for _, id := range d.open {
		if err := shareScratch(s, id); err != nil {
			return err
		}
		if err := s.Local.SetReadiness(id, ""); err != nil {
			return err
		}
	}
	return nil
}

// shareScratch tells a task which files setup has made for its companions, so that all see the same work.
func shareScratch(s *store.Snapshot, id plan.ID) error {
	place := s.Local.Tasks[id]
	scratch := map[string]local.Stamp{}
	for _, other := range append(s.Companions(id), id) {
		for name, stamp := range s.Local.Tasks[other].Scratch {
			if _, known := scratch[name]; !known || s.Local.Tasks[other].IsScratch(place.Home, name) {
				scratch[name] = stamp
			}
		}
	}
	if maps.Equal(scratch, place.Scratch) {
		return nil
	}
	place.Scratch = scratch
	return s.Local.Save(id, place)
}

// verify takes a task through each stage that waits for `verify`.
func (d *doneHere) verify(ctx context.Context, id plan.ID) error {
	if err := shareScratch(d.snapshot, id); err != nil {
		return err
	}
	for {
		w, err := workspace.Enter(ctx, d.snapshot, reply.TaskID(id), submission.Input{})
		if err != nil {
			return err
		}
		err = d.verifyStage(ctx, w)
		w.Close()
		d.snapshot = w.Snapshot
		if err != nil || w.State.At().Command != workflow.Verify {
			return err
		}
	}
}

// verifyStage runs one verify stage. The tasks share one change, so it first applies to this task what is recorded
// about that change for the others.
func (d *doneHere) verifyStage(ctx context.Context, w *workspace.Workspace) error {
	request := work.VerifyRequest{Summary: d.request.Summary}
	for _, id := range w.Snapshot.Companions(w.Task.ID) {
		other := w.Snapshot.Replayed[id]
		request.ExpectFail = cmp.Or(request.ExpectFail, other.ExpectFail)
		if other.Evidence != nil {
			request.NoChange = cmp.Or(request.NoChange, other.Evidence.NoChange)
		}
		events := w.State.SharedFrom(other)
		if len(events) == 0 {
			continue
		}
		err := w.Transact(ctx, func(tx *store.Transaction) error { return tx.Record(w.Task.ID, events...) })
		if err != nil {
			return err
		}
		if err := w.TakeSnapshot(ctx); err != nil {
			return err
		}
	}
	_, err := work.Verify(ctx, w, request)
	return err
}

func (d *doneHere) land(ctx context.Context, ids []plan.ID) (*reply.Transition, error) {
	request := d.request
	request.Task, request.With, request.Stage = reply.TaskID(ids[0]), nil, ""
	for _, id := range ids[1:] {
		request.With = append(request.With, reply.TaskID(id))
	}
	s, err := d.snapshot.Reload()
	if err != nil {
		return nil, err
	}
	return land.Done(ctx, s, request)
}

// pointFixHere replaces a start, verify or done of a single task in the error's Fix with this whole command.
func (d *doneHere) pointFixHere(err error) error {
	refusal := reply.Explain(err)
	steps := shell.Steps(refusal.Fix)
	for _, id := range d.open {
		if !slices.Contains(d.snapshot.InHome(), id) {
			continue
		}
		for i, step := range steps {
			verb, ours := strings.CutSuffix(step, " "+string(id))
			if ours && slices.Contains([]string{"notch start", "notch verify", "notch done"}, verb) {
				steps[i] = d.again()
				refusal.Fix = strings.Join(steps, " && ")
			}
		}
	}
	if d.request.Message == "" && strings.HasSuffix(refusal.Fix, " --message MESSAGE") {
		refusal.Fix = d.again() + " --message MESSAGE"
	}
	return refusal
}

// again returns this command. It needs no --since, which the tasks in flight have on record.
func (d *doneHere) again() string {
	words := new(checkoutWork).command("done", d.named)
	if d.request.Summary != "" {
		words = append(words, "--summary", d.request.Summary)
	}
	if d.request.Message != "" {
		words = append(words, "--message", d.request.Message)
	}
	return shell.Join(words...)
}

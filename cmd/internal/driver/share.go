package driver

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/share"
	"github.com/notch/notch/state/task"
)

// How long a run that waits for other clones leaves between two fetches: it begins short, and doubles.
const (
	firstPause = 200 * time.Millisecond
	lastPause  = 15 * time.Second
)

// syncIfShared syncs if clones share the plan, and reports whether any commit came in. A one_at_a_time refusal is left
// for a later sync. Any other failure ends the run once the work in hand is done.
func (d *driver) syncIfShared(ctx context.Context, request share.SyncRequest) bool {
	if !d.session.Shared || ctx.Err() != nil {
		return false
	}
	var result *share.SyncResult
	err := d.retryIfBusy(ctx, func() (err error) {
		result, err = share.Sync(ctx, d.repo.Core, request)
		return err
	})
	switch {
	case err == nil && result.Pulled+result.Pushed > 0:
		d.emit(Event{Kind: Synced, Text: fmt.Sprintf("pulled %d, pushed %d", result.Pulled, result.Pushed)})
	case err != nil && ctx.Err() == nil && !hasCode(err, errcode.OneAtATime):
		d.halt(err)
	}
	return err == nil && result.Pulled > 0
}

// poll returns a timer for the next fetch of other clones' work. It never fires if the plan is not shared.
func (d *driver) poll() <-chan time.Time {
	if !d.session.Shared {
		return nil
	}
	return time.After(lastPause)
}

// shuffleReady mixes the first of the ready tasks, so that clones seldom ask for the same one.
func (d *driver) shuffleReady(ready []state.Task) {
	if d.session.Shared {
		rand.Shuffle(min(len(ready), 32), func(i, j int) { ready[i], ready[j] = ready[j], ready[i] })
	}
}

// handOver publishes how a task has ended here. One that needs a person, or an agent that this run
// cannot give it, is released: this machine may be gone before anybody comes back to it.
func (r *taskRun) handOver(ctx context.Context) {
	r.notifyQuestions()
	r.notifyIfBlocked()
	if !r.session.Shared || ctx.Err() != nil {
		return
	}
	release := func(reason string) bool {
		_, err := task.Release(ctx, r.repo.Core, state.ReasonRequest{Task: r.id, Reason: reason})
		if err != nil {
			r.halt(err)
			return false
		}
		r.syncIfShared(ctx, share.SyncRequest{})
		return true
	}
	a, err := r.session.Assign(r.id)
	ours := err == nil && !a.Task.Elsewhere
	noAgentLeft := r.endsAgents(r.lastRefusal) && r.lastRefusal.Code != errcode.DesignEdited
	switch {
	case ours && a.Task.Status == state.StatusNeedsHuman:
		if release("it needs a person") {
			r.addRecordedQuestion(a.Task.Reason)
		}
	case ours && a.Task.Status == state.StatusInProgress && noAgentLeft:
		release("the run has no agent left for it")
	default:
		r.syncIfShared(ctx, share.SyncRequest{})
	}
}

func (r *taskRun) addRecordedQuestion(question string) {
	fix := "notch start " + string(r.id) + " --plan " + shell.Quote(r.session.Options.Plan)
	r.keepQuestion(r.id, &state.Error{Message: question, Fix: fix})
}

// claimPlanStep claims the planning or the gate for this clone, and reports whether it got the claim and the step is
// still due.
func (d *driver) claimPlanStep(ctx context.Context, owed state.PlanStep) bool {
	if !d.session.Shared {
		return true
	}
	_, err := d.session.ClaimPlanStep(ctx)
	d.planStepElsewhere = hasCode(err, errcode.Claimed, errcode.Moved)
	if err != nil {
		if !d.planStepElsewhere {
			d.halt(err)
		}
		return false
	}
	d.syncIfShared(ctx, share.SyncRequest{NoPush: true})
	next, err := d.repo.Next()
	return err == nil && next.Owed == owed && d.mayContinue(ctx)
}

// awaitOthers waits until other clones have changed something, and reports whether they did. It gives up if they hold
// no claim, or after --timeout.
func (d *driver) awaitOthers(ctx context.Context) bool {
	if !d.session.Shared {
		return false
	}
	before, since := d.tasksElsewhere(), time.Now()
	for pause := firstPause; d.mayContinue(ctx); pause = min(2*pause, lastPause) {
		if d.syncIfShared(ctx, share.SyncRequest{}) || !slices.Equal(before, d.tasksElsewhere()) {
			return true
		}
		nothingHeld := len(before) == 0 && !d.planStepElsewhere
		timedOut := d.Timeout > 0 && time.Since(since) > d.Timeout
		if nothingHeld || timedOut {
			break
		}
		if pause == firstPause {
			d.emit(Event{Kind: Waiting, Text: "for other clones"})
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
		}
		if d.planStepElsewhere && d.doPlanStep(ctx) {
			return true
		}
	}
	return false
}

// tasksElsewhere returns the tasks that other clones are working on.
func (d *driver) tasksElsewhere() (ids []state.TaskID) {
	if next, err := d.repo.Next(); err == nil {
		for _, task := range next.Active {
			if task.Elsewhere && task.Status == state.StatusInProgress {
				ids = append(ids, task.ID)
			}
		}
	}
	return ids
}

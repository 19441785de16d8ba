package driver

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state"
)

// How long a run that waits for other clones leaves between two fetches: it begins short, and doubles.
const (
	firstPause = 200 * time.Millisecond
	lastPause  = 15 * time.Second
)

// exchange syncs, if clones share the plan, and reports whether anything came in.
// What a later sync may get past is left to that one. Any other failure ends the run, once the work in hand is done.
func (d *driver) exchange(ctx context.Context, request state.SyncRequest) bool {
	if !d.shift.Shared || ctx.Err() != nil {
		return false
	}
	var result *state.SyncResult
	err := d.steadily(ctx, func() (err error) {
		result, err = d.repo.Sync(ctx, request)
		return err
	})
	switch {
	case err == nil && result.Pulled+result.Pushed > 0:
		d.emit(Event{Kind: Synced, Text: fmt.Sprintf("pulled %d, pushed %d", result.Pulled, result.Pushed)})
	case err != nil && ctx.Err() == nil && !hasCode(err, "one_at_a_time"):
		d.halt(err)
	}
	return err == nil && result.Pulled > 0
}

// poll returns the clock on which a run with work in hand looks for what other clones have landed.
func (d *driver) poll() <-chan time.Time {
	if !d.shift.Shared {
		return nil
	}
	return time.After(lastPause)
}

// scatter mixes the first of the ready tasks, so that clones seldom ask for the same one.
func (d *driver) scatter(ready []state.Task) {
	if d.shift.Shared {
		rand.Shuffle(min(len(ready), 32), func(i, j int) { ready[i], ready[j] = ready[j], ready[i] })
	}
}

// handOver publishes how a task has ended here. One that needs a person, or an agent that this run
// cannot give it, is released: this machine may be gone before anybody comes back to it.
func (e *errand) handOver(ctx context.Context) {
	if !e.shift.Shared || ctx.Err() != nil {
		return
	}
	release := func(reason string) bool {
		_, err := e.repo.Release(ctx, state.ReasonRequest{Task: e.id, Reason: reason})
		if err != nil {
			e.halt(err)
		}
		return err == nil
	}
	a, err := e.shift.Assign(e.id)
	switch ours := err == nil && !a.Task.Elsewhere; {
	case ours && a.Task.Status == state.StatusNeedsHuman:
		if release("it needs a person") {
			e.askOnRecord(a.Task.Reason)
		}
	case ours && a.Task.Status == state.StatusInProgress && e.setback != nil && hasCode(e.setback, codeCap, codeNoAgent):
		release("the run has no agent left for it")
	default:
		e.exchange(ctx, state.SyncRequest{})
	}
}

func (e *errand) askOnRecord(question string) {
	e.ask(e.id, &state.Error{Message: question, Fix: "notch start " + string(e.id) + " --plan " + shell.Quote(e.shift.Options.Plan)})
}

// claimDuty reports whether the planning or the gate is this clone's to do, and still owed.
func (d *driver) claimDuty(ctx context.Context, owed state.Duty) bool {
	if !d.shift.Shared {
		return true
	}
	_, err := d.shift.ClaimDuty(ctx)
	if d.dutyElsewhere = hasCode(err, "claimed", "moved"); err != nil {
		if !d.dutyElsewhere {
			d.halt(err)
		}
		return false
	}
	d.exchange(ctx, state.SyncRequest{NoPush: true})
	next, err := d.repo.Next()
	return err == nil && next.Owed == owed && d.goesOn(ctx)
}

// awaitOthers waits until other clones have changed something. It gives up if none holds anything, or after an agent's time.
func (d *driver) awaitOthers(ctx context.Context) bool {
	if !d.shift.Shared {
		return false
	}
	before, since := d.elsewhere(), time.Now()
	for pause := firstPause; d.goesOn(ctx); pause = min(2*pause, lastPause) {
		if d.exchange(ctx, state.SyncRequest{}) || !slices.Equal(before, d.elsewhere()) {
			return true
		}
		if len(before) == 0 && !d.dutyElsewhere || d.Timeout > 0 && time.Since(since) > d.Timeout {
			break
		}
		if pause == firstPause {
			d.emit(Event{Kind: Waiting, Text: "for other clones"})
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
		}
		if d.dutyElsewhere && d.doDuty(ctx) {
			return true
		}
	}
	return false
}

// elsewhere returns the tasks that other clones are working on.
func (d *driver) elsewhere() (ids []state.TaskID) {
	if next, err := d.repo.Next(); err == nil {
		for _, task := range next.Active {
			if task.Elsewhere && task.Status == state.StatusInProgress {
				ids = append(ids, task.ID)
			}
		}
	}
	return ids
}

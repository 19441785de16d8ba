package driver

import (
	"context"
	"slices"
	"strings"

	"github.com/notch/notch/state"
	"github.com/notch/notch/state/share"
)

// phase is how far the run has come with one task.
type phase int

const (
	free     phase = iota // it may be taken up, or taken up again
	working               // it counts against Jobs
	landing               // it is landing, and should need no more agents
	deferred              // it cannot start yet, and is tried again when another task ends
	dropped               // this run will not try it again
)

// update is what a task's goroutine tells the scheduler.
type update struct {
	task  state.TaskID
	phase phase
}

// driveTasks takes up every task that it can, side by side, and returns when none is being worked on.
func (d *driver) driveTasks(ctx context.Context) {
	d.numberPlan(ctx)
	phases, inbox := map[state.TaskID]phase{}, make(chan update)
	count := func(p phase) (n int) {
		for _, other := range phases {
			if other == p {
				n++
			}
		}
		return n
	}
	room := func() bool {
		if d.Jobs == 1 || !d.session.SideBySide {
			return count(working)+count(landing) == 0
		}
		return count(working) < d.Jobs && count(landing) < 2*d.Jobs
	}
	for {
		for _, id := range d.candidates(ctx) {
			if phases[id] == free && room() {
				phases[id] = working
				aboutToLand := func() { inbox <- update{id, landing} }
				go func() { inbox <- update{id, d.driveTask(ctx, id, aboutToLand)} }()
			}
		}
		if count(working)+count(landing) == 0 {
			d.setAsideIdleTasks(ctx, "")
			return
		}
		var n update
		select {
		case n = <-inbox:
		case <-d.poll():
			if room() && d.mayContinue(ctx) {
				d.syncIfShared(ctx, share.SyncRequest{})
			}
			continue
		}
		if n.phase == free || n.phase == dropped {
			for id, p := range phases {
				if p == deferred {
					delete(phases, id)
				}
			}
		}
		phases[n.task] = n.phase
		if n.phase == free {
			delete(phases, n.task)
		}
	}
}

// numberPlan gives the tasks the IDs without which none can start.
func (d *driver) numberPlan(ctx context.Context) {
	if !d.mayContinue(ctx) {
		return
	}
	numbered, err := d.session.WriteIDs(ctx)
	if err != nil {
		d.halt(err)
		return
	}
	d.note(numbered.Notes...)
}

// candidates returns the work in flight that no other actor holds, then what is ready.
func (d *driver) candidates(ctx context.Context) []state.TaskID {
	if !d.mayContinue(ctx) {
		return nil
	}
	if d.Task != "" {
		return []state.TaskID{d.Task}
	}
	next, err := d.repo.Next()
	if err != nil {
		d.halt(err)
		return nil
	}
	var found []state.TaskID
	d.shuffleReady(next.Ready)
	for _, task := range slices.Concat(next.Active, next.Ready) {
		if task.Status != state.StatusNeedsHuman && !d.heldByAnother(task) && !d.hasQuestion(task.ID) {
			found = append(found, task.ID)
		}
	}
	return append(found, next.Parents...)
}

func (d *driver) heldByAnother(task state.Task) bool {
	return task.Elsewhere || task.Holder != "" && !strings.EqualFold(task.Holder, d.session.Options.Actor)
}

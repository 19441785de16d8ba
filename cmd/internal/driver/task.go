package driver

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/notch/notch/state"
)

const (
	// tries is how often a stage is tried while no counter of the workflow's is spent.
	tries = 3
	// mishaps is how many crashes, timeouts and bad results in a row need a person.
	mishaps = 2
)

// errand is the run's work on one task.
type errand struct {
	*driver
	id state.TaskID
	// visits counts the tries at each place; see place.
	visits map[string]int
	// setback is why the last try did not count, or nil. summary is the last that an agent gave.
	setback *state.Error
	summary string
}

// driveTask takes a task as far as it will go, and calls aboutToLand when only clerical stages should be left.
func (d *driver) driveTask(ctx context.Context, id state.TaskID, aboutToLand func()) phase {
	e := &errand{driver: d, id: id, visits: map[string]int{}}
	if started, next := e.takeUp(ctx); !started {
		return next
	}
	defer e.handOver(ctx)
	for ctx.Err() == nil {
		a, err := d.shift.Assign(id)
		if err != nil {
			d.halt(err)
			break
		}
		if a.Command == state.CommandNone {
			return e.leave(a.Task)
		}
		if e.visits[place(a.Task)]++; e.visits[place(a.Task)] > tries {
			e.setAside(ctx, fmt.Sprintf("stage %s was tried %d times", a.Task.Stage, tries), e.setback)
			break
		}
		if a.Command == state.CommandDone {
			aboutToLand()
			// A conflict with another clone's work is then met in the task's tree, where an agent can mend it.
			d.exchange(ctx, state.SyncRequest{NoPush: true})
		}
		if !e.try(ctx, a) {
			break
		}
	}
	return dropped
}

// place identifies a stage and the counters spent so far. A loop that spends none comes back to the same place.
func place(task state.Task) string {
	spent := 0
	for n := range maps.Values(task.Counters) {
		spent += n
	}
	return fmt.Sprint(task.Stage, " ", task.Step, " ", spent)
}

// takeUp claims the task, or catches up with edits that were made while no run was working on it.
func (e *errand) takeUp(ctx context.Context) (bool, phase) {
	a, err := e.shift.Assign(e.id)
	switch {
	case err != nil:
		e.halt(err)
		return false, dropped
	case a.Question != "" && a.Task.Status == state.StatusPending && e.shift.Shared:
		e.askOnRecord(a.Question)
		return false, dropped
	case a.Task.Elsewhere && e.Task == "":
		return false, deferred
	case a.Command == state.CommandNone && !a.Task.Elsewhere && (a.Task.Stage != "" || a.Task.Status == state.StatusDone || a.Task.Status == state.StatusBlocked):
		return false, dropped
	case a.Command != state.CommandNone:
		e.emit(Event{Task: e.id, Kind: Resumed, Stage: a.Task.Stage, Text: a.Task.Title})
		if a.Sealed && !a.Clerical {
			// It refuses when nothing has changed. Otherwise the next agent would be blamed for the edit.
			_, _ = e.repo.Verify(ctx, state.VerifyRequest{Task: e.id})
		}
		return true, working
	}
	switch err = e.steadily(ctx, func() error { return e.clerk(ctx, &state.Assignment{Command: state.CommandStart}) }); {
	case err == nil:
		e.emit(Event{Task: e.id, Kind: Started, Text: a.Task.Title})
		return true, working
	case ctx.Err() != nil:
	case e.Task != "" || refusalOf(err).Exit == state.ExitBadInput || hasCode(err, "remote_unreachable", "push_refused", "conflict", "diverged"):
		e.halt(err)
	case hasCode(err, "already_done", "behind"):
		e.exchange(ctx, state.SyncRequest{NoPush: true})
		return false, deferred
	case hasCode(err, "not_ready", "one_at_a_time", "too_many_in_flight", "claimed", "needs_human", "moved"):
		return false, deferred
	default:
		e.ask(e.id, refusalOf(err))
	}
	return false, dropped
}

// leave reports a task that has no move left. One that a verdict may open again stays free.
func (e *errand) leave(task state.Task) phase {
	switch task.Status {
	case state.StatusDone:
		e.land(task)
	case state.StatusNeedsHuman, state.StatusBlocked:
		e.emit(Event{Task: e.id, Kind: SetAside, Stage: task.Stage, Text: task.Reason})
		return dropped
	default:
		if len(task.Findings) == 0 && task.SentBackBy == "" && e.releasedAgain(e.id) {
			e.ask(e.id, &state.Error{Message: "its agents keep giving it up", Fix: "notch show " + string(e.id)})
		}
	}
	if e.Task != "" {
		return dropped
	}
	return free
}

// try makes one try at the task's stage, and reports whether there may be another.
func (e *errand) try(ctx context.Context, a *state.Assignment) bool {
	var err error
	switch {
	case a.Clerical && (e.setback == nil || a.Role == "" || !mendable(e.setback)):
		err = e.steadily(ctx, func() error { return e.clerk(ctx, a) })
	case len(a.Task.Experts) > 0:
		err = e.panel(ctx, a)
	default:
		err = e.delegate(ctx, a, "")
	}
	refusal := refusalOf(err)
	if e.setback = refusal; refusal == nil || ctx.Err() != nil {
		return true
	}
	e.emit(Event{Task: e.id, Kind: Refused, Stage: a.Task.Stage, Text: refusal.Message})
	switch {
	case hasCode(err, codeCap, codeNoAgent, "claim_lost"):
		e.halt(err)
		return false
	case hasCode(err, "needs_human"), refusal.Exit == state.ExitBusy, hasCode(err, "wrong_stage", "already_done"):
		e.setback = nil
	case hasCode(err, codeMishap):
		e.setAside(ctx, fmt.Sprintf("the %s failed %d times", a.Role, mishaps), refusal)
		return false
	case a.Judges && hasCode(err, "stale_evidence", "judge_edited"):
		e.setAside(ctx, "the "+a.Role+" changed files that it may not, so its verdict is not recorded", refusal)
		return false
	case refusal.Exit != state.ExitRefused, a.Clerical && !mendable(refusal) && !hasCode(err, "stale_evidence"):
		e.ask(e.id, refusal)
		return false
	case hasCode(err, "stale_evidence"):
		_, err = e.repo.Verify(ctx, state.VerifyRequest{Task: e.id})
		e.setback = refusalOf(err)
	}
	return true
}

// mendable reports whether an agent could put right what a clerical move refused.
func mendable(refusal *state.Error) bool {
	return slices.Contains([]state.Code{
		"conflict", "worktree_busy", "commit_refused", "check_failed", "check_timed_out", "no_tests", "tree_changed", "state_on_task_branch", "unproven_tick", "early_step",
	}, refusal.Code)
}

// setAside puts the task's need of a person on record, so that the next run leaves it alone too.
func (e *errand) setAside(ctx context.Context, why string, last *state.Error) {
	if last != nil {
		why += ": " + firstLine(last.Message)
	}
	err := e.steadily(ctx, func() error {
		_, err := e.shift.Escalate(ctx, e.id, why)
		return err
	})
	if err == nil {
		e.emit(Event{Task: e.id, Kind: SetAside, Text: why})
	} else if ctx.Err() == nil && !hasCode(err, "needs_human") {
		e.ask(e.id, &state.Error{Message: why + ". And " + refusalOf(err).Message, Fix: refusalOf(err).Fix})
	}
}

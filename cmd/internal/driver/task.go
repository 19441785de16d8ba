package driver

import (
	"context"
	"fmt"
	"slices"

	"github.com/notch/notch/state"
	"github.com/notch/notch/state/drive"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/share"
)

const (
	// maxTries is how often a stage is tried while none of the workflow's counters goes up.
	maxTries = 3
	// maxAgentFailures is how many crashes, timeouts and bad results in a row need a person.
	maxAgentFailures = 2
)

// taskRun is the run's work on one task.
type taskRun struct {
	*driver
	id state.TaskID
	// tries counts the tries at each position; see the function position.
	tries map[string]int
	// lastRefusal is why the last try did not count, or nil.
	lastRefusal *state.Error
	// effort is what the agents have done at stage, the task's most recent one.
	stage         state.Stage
	effort        *effort
	conversations map[string]*conversation
}

// driveTask takes a task as far as it will go, and calls aboutToLand when no stage should need an agent any more.
func (d *driver) driveTask(ctx context.Context, id state.TaskID, aboutToLand func()) phase {
	r := &taskRun{driver: d, id: id, tries: map[string]int{}, conversations: map[string]*conversation{}}
	if started, next := r.claim(ctx); !started {
		return next
	}
	defer r.handOver(ctx)
	defer r.endConversations()
	for ctx.Err() == nil {
		a, err := d.session.Assign(id)
		if err != nil {
			d.halt(err)
			break
		}
		if a.Command == drive.CommandNone {
			return r.leave(a.Task)
		}
		if r.effort == nil || r.stage != a.Task.Stage {
			r.stage, r.effort = a.Task.Stage, &effort{}
		}
		r.tries[position(a.Task)]++
		if r.tries[position(a.Task)] > maxTries {
			r.giveUp(ctx, a.Role, fmt.Sprintf("stage %s was tried %d times", a.Task.Stage, maxTries), r.lastRefusal)
			break
		}
		if a.Command == drive.CommandDone {
			aboutToLand()
			// A conflict with another clone's work is then met in the task's tree, where an agent can mend it.
			d.syncIfShared(ctx, share.SyncRequest{NoPush: true})
		}
		if !r.try(ctx, a) {
			break
		}
	}
	return dropped
}

// position identifies a stage and the counters spent so far. A loop that spends none comes back to the same position.
func position(task state.Task) string {
	spent := 0
	for _, n := range task.Counters {
		spent += n
	}
	return fmt.Sprint(task.Stage, " ", task.Step, " ", spent)
}

// claim claims the task, or catches up with edits that were made while no run was working on it.
func (r *taskRun) claim(ctx context.Context) (bool, phase) {
	a, err := r.session.Assign(r.id)
	switch {
	case err != nil:
		r.halt(err)
		return false, dropped
	case a.Question != "" && a.Task.Status == state.StatusPending && r.session.Shared:
		r.addRecordedQuestion(a.Question)
		return false, dropped
	case a.Task.Elsewhere && r.Task == "":
		return false, deferred
	case a.Command == drive.CommandNone && !a.Task.Elsewhere &&
		(a.Task.Stage != "" || a.Task.Status == state.StatusDone || a.Task.Status == state.StatusBlocked):
		return false, dropped
	case a.Command != drive.CommandNone:
		r.emit(Event{Task: r.id, Kind: Resumed, Stage: a.Task.Stage, Text: a.Task.Title})
		if a.Sealed && !a.NeedsNoAgent {
			// It refuses when nothing has changed. Otherwise the next agent would be blamed for the edit.
			_, _ = r.repo.Verify(ctx, state.VerifyRequest{Task: r.id})
		}
		return true, working
	}
	if r.requireBudget() != nil || r.requireDesignKept(ctx, job{}) != nil {
		return false, dropped
	}
	start := &drive.Assignment{Command: drive.CommandStart}
	err = r.retryIfBusy(ctx, func() error { return r.moveWithoutAgent(ctx, start) })
	switch {
	case err == nil:
		r.emit(Event{Task: r.id, Kind: Started, Text: a.Task.Title})
		return true, working
	case ctx.Err() != nil:
	case r.Task != "" || refusalOf(err).Exit == state.ExitBadInput,
		hasCode(err, errcode.RemoteUnreachable, errcode.PushRefused, errcode.Conflict, errcode.Diverged):
		r.halt(err)
	case hasCode(err, errcode.AlreadyDone, errcode.Behind):
		r.syncIfShared(ctx, share.SyncRequest{NoPush: true})
		return false, deferred
	case hasCode(err, errcode.NotReady, errcode.OneAtATime, errcode.TooManyInFlight,
		errcode.Claimed, errcode.NeedsHuman, errcode.Moved):
		return false, deferred
	default:
		r.addQuestion(r.id, refusalOf(err))
	}
	return false, dropped
}

// leave reports a task that has no move left, and returns its phase. A task that a later verdict could reopen stays
// free.
func (r *taskRun) leave(task state.Task) phase {
	switch task.Status {
	case state.StatusDone:
		r.recordLanded(task)
	case state.StatusNeedsHuman, state.StatusBlocked:
		r.emit(Event{Task: r.id, Kind: SetAside, Stage: task.Stage, Text: task.Reason})
		return dropped
	default:
		if len(task.Findings) == 0 && task.SentBackBy == "" && r.releasedAgain(r.id) {
			r.addQuestion(r.id, &state.Error{
				Message: "its agents keep giving it up", Fix: "notch show " + string(r.id),
			})
		}
	}
	if r.Task != "" {
		return dropped
	}
	return free
}

// try makes one try at the task's stage, and reports whether there may be another.
func (r *taskRun) try(ctx context.Context, a *drive.Assignment) bool {
	var err error
	switch {
	case a.NeedsNoAgent && (r.lastRefusal == nil || a.Role == "" || !agentCanFix(r.lastRefusal)):
		err = r.retryIfBusy(ctx, func() error { return r.moveWithoutAgent(ctx, a) })
	case len(a.Task.Experts) > 0:
		err = r.askExperts(ctx, a)
	default:
		err = r.delegate(ctx, a, "")
	}
	refusal := refusalOf(err)
	r.lastRefusal = refusal
	if r.effort.changed || r.effort.called && refusal == nil {
		r.setAsideIdleTasks(ctx, a.Role)
	}
	if refusal == nil || ctx.Err() != nil {
		return true
	}
	if r.endsAgents(refusal) {
		r.halt(err)
		return false
	}
	r.emit(Event{Task: r.id, Kind: Refused, Stage: a.Task.Stage, Text: refusal.Message})
	switch {
	case hasCode(err, errcode.ClaimLost):
		r.halt(err)
		return false
	case refusal.Exit == state.ExitBusy, hasCode(err, errcode.NeedsHuman, errcode.WrongStage, errcode.AlreadyDone):
		r.lastRefusal = nil
	case hasCode(err, errcode.AgentFailed):
		r.giveUp(ctx, a.Role, fmt.Sprintf("the %s failed %d times", a.Role, maxAgentFailures), refusal)
		return false
	case a.Judges && hasCode(err, errcode.StaleEvidence, errcode.JudgeEdited):
		r.setAside(ctx, "the "+a.Role+" changed files that it may not, so its verdict is not recorded", refusal)
		return false
	case refusal.Exit != state.ExitRefused,
		a.NeedsNoAgent && !agentCanFix(refusal) && !hasCode(err, errcode.StaleEvidence):
		r.addQuestion(r.id, refusal)
		return false
	case hasCode(err, errcode.StaleEvidence):
		_, err = r.repo.Verify(ctx, state.VerifyRequest{Task: r.id})
		r.lastRefusal = refusalOf(err)
	}
	return true
}

// agentCanFix reports whether an agent could put right what a move without an agent refused.
func agentCanFix(refusal *state.Error) bool {
	return slices.Contains([]errcode.Code{
		errcode.Conflict, errcode.WorktreeBusy, errcode.CommitRefused, errcode.CheckFailed, errcode.CheckTimedOut,
		errcode.NoTests, errcode.TreeChanged, errcode.StateOnTaskBranch, errcode.UnprovenTick, errcode.EarlyStep,
		errcode.RiskyFile,
	}, refusal.Code)
}

// setAside puts the task's need of a person on record, so that the next run leaves it alone too.
func (r *taskRun) setAside(ctx context.Context, why string, last *state.Error) {
	if last != nil {
		why += ": " + firstLine(last.Message)
	}
	err := r.retryIfBusy(ctx, func() error {
		_, err := r.session.Escalate(ctx, r.id, why)
		return err
	})
	if err == nil {
		r.emit(Event{Task: r.id, Kind: SetAside, Text: why})
	} else if ctx.Err() == nil && !hasCode(err, errcode.NeedsHuman) {
		r.addQuestion(r.id, &state.Error{Message: why + ". And " + refusalOf(err).Message, Fix: refusalOf(err).Fix})
	}
}

// Package driver owns `notch run`: it starts an agent for each stage, and makes every
// transition itself. It keeps nothing that the next run needs, and believes nothing that an agent says.
package driver

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/notch/notch/state"
	"github.com/notch/notch/state/drive"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/share"
)

// Request says how to drive a plan.
type Request struct {
	// Task is the only one to take, or "" for the whole plan and its gate.
	Task state.TaskID
	// Preset names the host that plays each role without a command of its own.
	Preset string
	// Jobs bounds the agents at work, and Timeout each one's time. MaxCalls is 0 for no cap.
	Jobs, MaxCalls int
	Timeout        time.Duration
	// Wait is how long a host that turns agents away is waited for.
	Wait time.Duration
	// Budget, in dollars, and MaxTokens bound what the run's agents use. Each is 0 for no bound.
	Budget    float64
	MaxTokens int64
	// PR ends the run with the pull request.
	PR bool
	// RerunCommand is the command that makes this same request, for a reply to suggest.
	RerunCommand string
}

type driver struct {
	Request
	session *drive.Session
	repo    *state.Repo
	onEvent func(Event)
	slots   chan struct{} // one for each agent at work
	// planStepElsewhere is true while another clone plans, or runs the final gate.
	planStepElsewhere bool

	outage outage
	// agentRuns counts the agents that have been started, to number them.
	agentRuns atomic.Int64
	// stopped is closed once stoppedBy is set.
	stopped chan struct{}

	mutex   sync.Mutex
	outcome Outcome
	// halted is why no new task is started, and stoppedBy why no new agent is. Agents already running may finish.
	halted, stoppedBy *state.Error
	// used holds what each call of this run has used, by task, and unrecorded those that no journal has yet.
	used       map[state.TaskID][]state.Usage
	unrecorded map[state.TaskID][]drive.Spending
	idle       []idleFailure
	// notified is closed when the last notice has been sent.
	notified chan struct{}
}

// Run drives the plan until it is complete, or all that is left needs a person.
// onEvent is called for one event at a time.
// It fails only if it cannot begin: any later failure is the outcome's.
func Run(ctx context.Context, repo *state.Repo, request Request, onEvent func(Event)) (*Outcome, error) {
	began := time.Now()
	d, err := begin(ctx, repo, request)
	if err != nil {
		return nil, err
	}
	defer d.session.End()
	if err := d.requireHost(); err != nil {
		return nil, err
	}
	d.onEvent = onEvent
	if err := d.leaveBase(ctx); err != nil {
		return nil, err
	}
	d.syncIfShared(ctx, share.SyncRequest{})
	d.driveTasks(ctx)
	for d.Task == "" && d.mayContinue(ctx) {
		if !d.doPlanStep(ctx) && !d.awaitOthers(ctx) {
			break
		}
		d.driveTasks(ctx)
	}
	d.recordLastSpending(ctx)
	d.outcome.Millis = time.Since(began).Milliseconds()
	d.outcome.Waited = d.outage.waited().Milliseconds()
	d.finish(ctx)
	d.propose(ctx)
	d.notifyFinished()
	return &d.outcome, nil
}

func begin(ctx context.Context, repo *state.Repo, request Request) (*driver, error) {
	session, err := drive.Begin(ctx, repo.Core)
	if err != nil {
		return nil, err
	}
	d := &driver{
		Request: request, session: session, slots: make(chan struct{}, request.Jobs), stopped: make(chan struct{}),
		used: map[state.TaskID][]state.Usage{}, unrecorded: map[state.TaskID][]drive.Spending{},
	}
	d.outage.limit = request.Wait
	d.outcome = Outcome{
		Landed: []state.TaskID{}, Tasks: []TaskOutcome{}, Questions: []Question{}, Output: session.Private,
	}
	if err := d.prepare(); err != nil {
		session.End()
		return nil, err
	}
	return d, nil
}

// prepare opens the repository, and refuses a request that names no task of the plan or lacks an agent.
func (d *driver) prepare() (err error) {
	d.repo, err = d.as(d.session.Options.Actor)
	if err != nil {
		return err
	}
	if d.Task != "" {
		named, err := d.session.Assign(d.Task)
		if err != nil {
			return err
		}
		d.Task = named.Task.ID
	}
	return d.requireAgents()
}

// as returns the repository as another actor sees it.
func (d *driver) as(actor string) (*state.Repo, error) {
	options := d.session.Options
	options.Actor = actor
	// Before a landing the run frees the task's slot, and takes in what other clones have landed.
	options.Stepwise = true
	return state.Open(options)
}

// retryIfBusy makes a move, and again if something else was in its way:
// a busy lock, or another agent's edit of the plan.
func (d *driver) retryIfBusy(ctx context.Context, move func() error) (err error) {
	for range maxTries {
		err = move()
		if !hasCode(err, errcode.Moved, errcode.Locked, errcode.IndexLocked, errcode.UnprovenTick) {
			break
		}
		d.clearFalseTicks(ctx)
	}
	return err
}

// clearFalseTicks unticks the boxes that were ticked without proof. It ignores its own failure: the next state commit
// meets the same cause and names the fix.
func (d *driver) clearFalseTicks(ctx context.Context) {
	if cleared, err := d.session.ClearFalseTicks(ctx); err == nil {
		for _, id := range cleared.Tasks {
			d.emit(Event{Task: id, Kind: Unticked, Text: "its box was ticked with no proof while agents were at work"})
		}
	}
}

func (d *driver) halt(err error) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	if d.halted == nil {
		d.halted = refusalOf(err)
	}
}

// stop halts the run, and lets no more agents start. It returns the first reason that was given for that.
func (d *driver) stop(err error) error {
	d.halt(err)
	d.mutex.Lock()
	defer d.mutex.Unlock()
	if d.stoppedBy == nil {
		d.stoppedBy = refusalOf(err)
		close(d.stopped)
	}
	return d.stoppedBy
}

// endsAgents reports whether the refusal means that no agent can be started for any task, so that the task is not at
// fault.
func (d *driver) endsAgents(refusal *state.Error) bool {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	return refusal != nil && (refusal == d.stoppedBy || hasCode(refusal, errcode.CallCap, errcode.NoAgent))
}

// note adds notes to the run's reply, skipping those it already has, and reports whether any was new. It is safe to
// call while notices are being sent.
func (d *driver) note(notes ...string) (isNew bool) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	for _, note := range notes {
		if !slices.Contains(d.outcome.Notes, note) {
			d.outcome.Notes = append(d.outcome.Notes, note)
			isNew = true
		}
	}
	return isNew
}

// warn is note for what should also be seen at once.
func (d *driver) warn(text string) {
	if d.note(text) {
		d.emit(Event{Kind: Warned, Text: text})
	}
}

func (d *driver) mayContinue(ctx context.Context) bool {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	return d.halted == nil && ctx.Err() == nil
}

// refusalOf returns the error in the form that every reply has.
func refusalOf(err error) *state.Error {
	if refusal, known := errors.AsType[*state.Error](err); known || err == nil {
		return refusal
	}
	return &state.Error{
		Exit: state.ExitBadInput, Code: errcode.Failed,
		Message: err.Error(), Fix: "put that right, then: notch run",
	}
}

func hasCode(err error, codes ...errcode.Code) bool {
	return err != nil && slices.Contains(codes, refusalOf(err).Code)
}

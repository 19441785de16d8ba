package describe

import (
	"slices"
	"time"

	"github.com/notch/notch/internal/prose"
	"github.com/notch/notch/internal/usage"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/flow/evidence"
	"github.com/notch/notch/state/internal/flow/grading"
	"github.com/notch/notch/state/internal/flow/workflow"
	"github.com/notch/notch/state/internal/reply"
)

// Event is one step of a task's history, with the stage and status that it led to.
type Event struct {
	Seq   int       `json:"seq,omitempty"`
	Time  time.Time `json:"ts"`
	Actor string    `json:"actor,omitempty"`
	Type  EventType `json:"type"`
	// From is the stage at which it happened.
	From    reply.Stage   `json:"from,omitempty"`
	Stage   reply.Stage   `json:"stage,omitempty"`
	Status  reply.Status  `json:"status,omitempty"`
	Gate    reply.Gate    `json:"gate,omitempty"`
	Reason  string        `json:"reason,omitempty"`
	Checks  []reply.Check `json:"checks,omitempty"`
	Expert  string        `json:"expert,omitempty"`
	Verdict reply.Verdict `json:"verdict,omitempty"`
	Setback Setback       `json:"setback,omitempty"`
	// Usage is that of one call of an agent, for the stage From.
	Usage usage.Usage `json:"usage,omitzero"`
}

// EventType says what an Event records, such as "started" or "landed".
type EventType string

// Setback says how an Event cost its task an attempt.
type Setback string

// The setbacks.
const (
	SetbackFailure Setback = "failure" // its checks did not give what the stage asks
	SetbackRework  Setback = "rework"  // a review or a person wanted it done again
)

func eventOf(e *flow.Event, detail Detail) Event {
	event := Event{
		Seq: e.Seq, Time: e.Time, Actor: e.Actor, Type: EventType(e.Kind), Stage: reply.Stage(e.Stage),
		Status: reply.Status(e.Status), Gate: reply.Gate(e.Gate), Reason: e.Reason,
	}
	if detail == WithChecks {
		event.Checks = reply.ChecksOf(e.Checks)
	}
	if e.Review != nil {
		event.Expert = e.Review.Expert
	}
	if e.Usage != nil {
		event.From, event.Usage = reply.Stage(e.Usage.Stage), e.Usage.Usage
	}
	if e.Home != nil {
		event.Reason = "to " + e.Home.Branch
	}
	if e.Final != nil {
		event.Verdict = reply.Verdict(e.Final.Verdict)
	}
	return event
}

// eventBetween describes the event that led from one state to the next.
// It goes by their difference, and so holds for any workflow.
func eventBetween(before, after *flow.Task, detail Detail) Event {
	last := &after.Last
	e := eventOf(last, detail)
	if before.InFlight() {
		e.From = reply.Stage(before.Stage)
		e.judgeChecks(before, after)
	}
	if e.Reason == "" && after.Status == flow.NeedsHuman && before.Status != flow.NeedsHuman {
		e.Reason = after.Reason
	}
	if last.Comparison != nil && !after.Lost.IsZero() {
		e.Reason = "lost tests: " + prose.SomeOf(after.Lost.Shown())
	}
	if len(after.Rounds) > len(before.Rounds) {
		round := after.Rounds[len(after.Rounds)-1]
		e.Verdict = reply.Verdict(round.Word())
		if round.Verdict == grading.Reject || round.Verdict == grading.Conditional {
			e.Setback = SetbackRework
		}
	}
	undone := before.Status == flow.Done && after.Status != flow.Done
	if undone || last.Kind == flow.Reopened || last.Kind == flow.Restarted || last.Revise {
		e.Setback = SetbackRework
	}
	return e
}

// judgeChecks marks the failures that the stage asked for, or the setback if the checks held the task back.
func (e *Event) judgeChecks(before, after *flow.Task) {
	if len(after.Last.Checks) == 0 {
		return
	}
	stage := before.At()
	mustFail := stage.Expect == workflow.ExpectFailure
	heldBack := after.Stage == before.Stage || after.Stage == stage.Fail.To
	if mustFail && !heldBack {
		for i := range e.Checks {
			e.Checks[i].Expected = e.Checks[i].Outcome == reply.OutcomeFailed
		}
	}
	unmet := func(r evidence.Result) bool { return r.Outcome() != evidence.Passed }
	if heldBack && (mustFail || slices.ContainsFunc(after.Last.Checks, unmet)) {
		e.Setback = SetbackFailure
	}
}

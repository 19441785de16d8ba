package state

import (
	"errors"
	"io/fs"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/journal"
	"github.com/notch/notch/state/internal/plan"
)

// EventType says what an Event records, such as "started" or "landed".
type EventType string

// Setback says how an Event cost its task an attempt.
type Setback string

// The setbacks.
const (
	SetbackFailure Setback = "failure" // its checks did not give what the stage asks
	SetbackRework  Setback = "rework"  // a review or a person wanted it done again
)

// Event is one step of a task's history, with the stage and status that it led to.
type Event struct {
	Seq   int       `json:"seq,omitempty"`
	Time  time.Time `json:"ts"`
	Actor string    `json:"actor,omitempty"`
	Type  EventType `json:"type"`
	// From is the stage at which it happened.
	From    Stage   `json:"from,omitempty"`
	Stage   Stage   `json:"stage,omitempty"`
	Status  Status  `json:"status,omitempty"`
	Gate    Gate    `json:"gate,omitempty"`
	Reason  string  `json:"reason,omitempty"`
	Checks  []Check `json:"checks,omitempty"`
	Expert  string  `json:"expert,omitempty"`
	Verdict Verdict `json:"verdict,omitempty"`
	Setback Setback `json:"setback,omitempty"`
}

// timeline is a task's journal, event by event. The zero value is that of a task with none.
type timeline struct {
	state  flow.Task
	events []Event
	file   fs.FileInfo // the journal just before it was read
}

// timelines reads the journal of every task that has one. A journal that is as it was for earlier is not read again.
func (l *ledger) timelines(earlier map[plan.ID]timeline) (map[plan.ID]timeline, error) {
	entries, err := os.ReadDir(l.repo.path(l.JournalDir()))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var journaled []plan.ID
	for _, entry := range entries {
		if name, isJournal := strings.CutSuffix(entry.Name(), ".ndjson"); isJournal && l.plan.Task(plan.ID(name)) != nil {
			journaled = append(journaled, plan.ID(name))
		}
	}
	// Decoding is most of the time that a view of a large plan takes, so the cores share it.
	const share = 64
	read, errs := make([]timeline, len(journaled)), make([]error, len(journaled))
	var wg sync.WaitGroup
	workers := min(runtime.GOMAXPROCS(0), 1+len(journaled)/share)
	for first := range workers {
		wg.Go(func() {
			journals := journal.NewReader(l.Location, l.repo.read)
			for i := first; i < len(journaled); i += workers {
				read[i], errs[i] = l.rereadTimeline(journals, journaled[i], earlier[journaled[i]])
			}
		})
	}
	wg.Wait()
	if err := fault.First(errs); err != nil {
		return nil, err
	}
	all := make(map[plan.ID]timeline, len(journaled))
	for i, id := range journaled {
		all[id], l.replayed[id] = read[i], read[i].state
	}
	return all, nil
}

func (l *ledger) rereadTimeline(journals *journal.Reader, id plan.ID, old timeline) (timeline, error) {
	file, _ := os.Stat(l.repo.path(l.Journal(id))) // nil if it has just gone
	if file != nil && old.file != nil && os.SameFile(file, old.file) && file.Size() == old.file.Size() && file.ModTime().Equal(old.file.ModTime()) {
		return old, nil
	}
	fresh, err := replay(journals, id)
	fresh.file = file
	return fresh, err
}

// replay reads a journal, and notes what each event did.
func replay(journals *journal.Reader, id plan.ID) (timeline, error) {
	recorded, err := journals.Events(id)
	t := timeline{state: flow.New(string(id)), events: make([]Event, len(recorded))}
	for i := 0; i < len(recorded) && err == nil; i++ {
		before := t.state
		if t.state, err = before.Replay(recorded[i], journals.Definition); err == nil {
			t.events[i] = eventBetween(before, t.state)
		}
	}
	if err != nil {
		if _, withLine := journals.Task(id); withLine != nil {
			return timeline{}, withLine
		}
		return timeline{}, err
	}
	return t, nil
}

func eventOf(e flow.Event) Event {
	event := Event{
		Seq: e.Seq, Time: e.Time, Actor: e.Actor, Type: EventType(e.Kind), Stage: Stage(e.Stage),
		Status: Status(e.Status), Gate: Gate(e.Gate), Reason: e.Reason, Checks: checksOf(e.Checks),
	}
	if e.Review != nil {
		event.Expert = e.Review.Expert
	}
	if e.Final != nil {
		event.Verdict = Verdict(e.Final.Verdict)
	}
	return event
}

// eventBetween describes the event that led from one state to the next. It goes by their difference, and so holds for any workflow.
func eventBetween(before, after flow.Task) Event {
	e := eventOf(after.Last)
	if before.InFlight() {
		e.From = Stage(before.Stage)
	}
	if e.Reason == "" && after.Status == flow.NeedsHuman && before.Status != flow.NeedsHuman {
		e.Reason = after.Reason
	}
	if before.InFlight() && len(e.Checks) > 0 {
		stage := before.At()
		heldBack := after.Stage == before.Stage || after.Stage == stage.Fail.To
		if stage.Expect == flow.ExpectFailure && !heldBack {
			for i := range e.Checks {
				e.Checks[i].Expected = e.Checks[i].Outcome == OutcomeFailed
			}
		}
		if heldBack && (stage.Expect == flow.ExpectFailure || slices.ContainsFunc(e.Checks, Check.unmet)) {
			e.Setback = SetbackFailure
		}
	}
	if len(after.Rounds) > len(before.Rounds) {
		round := after.Rounds[len(after.Rounds)-1]
		if e.Verdict = Verdict(round.Word()); round.Verdict == flow.Reject {
			e.Setback = SetbackRework
		}
	}
	if before.Status == flow.Done && after.Status != flow.Done || after.Last.Kind == flow.Reopened || after.Last.Kind == flow.Restarted || after.Last.Revise {
		e.Setback = SetbackRework
	}
	return e
}

func (c Check) unmet() bool { return c.Outcome != OutcomePassed && !c.Expected }

// replayAll reads the journal of every task that has one.
func (l *ledger) replayAll() error {
	_, err := l.timelines(nil)
	return err
}

// planEvents returns the events of the plan's own journal. It is never nil.
func (l *ledger) planEvents() ([]Event, error) {
	recorded, err := l.journals.Events("_plan")
	events := make([]Event, len(recorded))
	for i, e := range recorded {
		events[i] = eventOf(e)
	}
	return events, err
}

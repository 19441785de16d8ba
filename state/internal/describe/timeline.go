package describe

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
	"github.com/notch/notch/state/internal/reply"
	"github.com/notch/notch/state/internal/store"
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
	From    reply.Stage   `json:"from,omitempty"`
	Stage   reply.Stage   `json:"stage,omitempty"`
	Status  reply.Status  `json:"status,omitempty"`
	Gate    reply.Gate    `json:"gate,omitempty"`
	Reason  string        `json:"reason,omitempty"`
	Checks  []reply.Check `json:"checks,omitempty"`
	Expert  string        `json:"expert,omitempty"`
	Verdict reply.Verdict `json:"verdict,omitempty"`
	Setback Setback       `json:"setback,omitempty"`
}

// Timeline is a task's journal, event by event. The zero value is that of a task with none.
type Timeline struct {
	State  flow.Task
	Events []Event
	file   fs.FileInfo // the journal just before it was read
}

// Timelines reads the journal of every task that has one. A journal that is as it was for earlier is not read again.
func Timelines(s *store.Snapshot, earlier map[plan.ID]Timeline) (map[plan.ID]Timeline, error) {
	entries, err := os.ReadDir(s.Repo.Path(s.JournalDir()))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var journaled []plan.ID
	for _, entry := range entries {
		if name, isJournal := strings.CutSuffix(entry.Name(), ".ndjson"); isJournal && s.Plan.Task(plan.ID(name)) != nil {
			journaled = append(journaled, plan.ID(name))
		}
	}
	// Decoding is most of the time that a view of a large plan takes, so the cores share it.
	const share = 64
	read, errs := make([]Timeline, len(journaled)), make([]error, len(journaled))
	var wg sync.WaitGroup
	workers := min(runtime.GOMAXPROCS(0), 1+len(journaled)/share)
	for first := range workers {
		wg.Go(func() {
			journals := journal.NewReader(s.Location, s.Repo.Read)
			for i := first; i < len(journaled); i += workers {
				read[i], errs[i] = rereadTimeline(s, journals, journaled[i], earlier[journaled[i]])
			}
		})
	}
	wg.Wait()
	if err := fault.First(errs); err != nil {
		return nil, err
	}
	all := make(map[plan.ID]Timeline, len(journaled))
	for i, id := range journaled {
		all[id] = read[i]
		s.Remember(id, read[i].State)
	}
	return all, nil
}

func rereadTimeline(s *store.Snapshot, journals *journal.Reader, id plan.ID, old Timeline) (Timeline, error) {
	file, _ := os.Stat(s.Repo.Path(s.Journal(id))) // nil if it has just gone
	if file != nil && old.file != nil && os.SameFile(file, old.file) && file.Size() == old.file.Size() && file.ModTime().Equal(old.file.ModTime()) {
		return old, nil
	}
	fresh, err := Replay(journals, id)
	fresh.file = file
	return fresh, err
}

// Replay reads a journal, and notes what each event did.
func Replay(journals *journal.Reader, id plan.ID) (Timeline, error) {
	recorded, err := journals.Events(id)
	t := Timeline{State: flow.New(string(id)), Events: make([]Event, len(recorded))}
	for i := 0; i < len(recorded) && err == nil; i++ {
		before := t.State
		if t.State, err = before.Replay(recorded[i], journals.Definition); err == nil {
			t.Events[i] = eventBetween(before, t.State)
		}
	}
	if err != nil {
		if _, withLine := journals.Task(id); withLine != nil {
			return Timeline{}, withLine
		}
		return Timeline{}, err
	}
	return t, nil
}

func eventOf(e flow.Event) Event {
	event := Event{
		Seq: e.Seq, Time: e.Time, Actor: e.Actor, Type: EventType(e.Kind), Stage: reply.Stage(e.Stage),
		Status: reply.Status(e.Status), Gate: reply.Gate(e.Gate), Reason: e.Reason, Checks: reply.ChecksOf(e.Checks),
	}
	if e.Review != nil {
		event.Expert = e.Review.Expert
	}
	if e.Final != nil {
		event.Verdict = reply.Verdict(e.Final.Verdict)
	}
	return event
}

// eventBetween describes the event that led from one state to the next. It goes by their difference, and so holds for any workflow.
func eventBetween(before, after flow.Task) Event {
	e := eventOf(after.Last)
	if before.InFlight() {
		e.From = reply.Stage(before.Stage)
	}
	if e.Reason == "" && after.Status == flow.NeedsHuman && before.Status != flow.NeedsHuman {
		e.Reason = after.Reason
	}
	if before.InFlight() && len(e.Checks) > 0 {
		stage := before.At()
		heldBack := after.Stage == before.Stage || after.Stage == stage.Fail.To
		if stage.Expect == flow.ExpectFailure && !heldBack {
			for i := range e.Checks {
				e.Checks[i].Expected = e.Checks[i].Outcome == reply.OutcomeFailed
			}
		}
		if heldBack && (stage.Expect == flow.ExpectFailure || slices.ContainsFunc(e.Checks, reply.Check.Unmet)) {
			e.Setback = SetbackFailure
		}
	}
	if len(after.Rounds) > len(before.Rounds) {
		round := after.Rounds[len(after.Rounds)-1]
		if e.Verdict = reply.Verdict(round.Word()); round.Verdict == flow.Reject {
			e.Setback = SetbackRework
		}
	}
	if before.Status == flow.Done && after.Status != flow.Done || after.Last.Kind == flow.Reopened || after.Last.Kind == flow.Restarted || after.Last.Revise {
		e.Setback = SetbackRework
	}
	return e
}

// ReplayAll reads the journal of every task that has one.
func ReplayAll(s *store.Snapshot) error {
	_, err := Timelines(s, nil)
	return err
}

// PlanEvents returns the events of the plan's own journal. It is never nil.
func PlanEvents(s *store.Snapshot) ([]Event, error) {
	recorded, err := s.Journals.Events("_plan")
	events := make([]Event, len(recorded))
	for i, e := range recorded {
		events[i] = eventOf(e)
	}
	return events, err
}

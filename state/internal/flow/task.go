package flow

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// Status is how far a task has come.
type Status string

// The statuses of a task.
const (
	Pending    Status = "pending"
	InProgress Status = "in_progress"
	IsBlocked  Status = "blocked"
	NeedsHuman Status = "needs_human"
	Done       Status = "done"
)

// Task is what a journal's events leave. It is a value: applying an event returns a new one.
type Task struct {
	ID     string
	Status Status
	// Last is the newest event. Its Seq is the length of the journal.
	Last Event

	Workflow *Workflow // nil until the first claim
	Track    Track
	Claim    Claim
	// FirstClaim is the event that first put the task in flight.
	FirstClaim *Event
	Stage      StageName
	Holder     string // empty for a reopened task that nobody has started
	// Implementers are those who started the task, verified it, or reported on code that they changed.
	Implementers []string

	Evidence *Evidence
	// LastChecked is the code that checks last ran on, whatever they showed.
	LastChecked *Code
	// Unmet holds the checks that have failed and have not passed since.
	Unmet []Check
	// Red is the event at which the tests were seen to fail; TestsTouched, the test files changed since.
	Red          *Event
	TestsTouched []string
	// Steps is the last run of a stage that reports step by step.
	Steps []Step
	// Reports holds the last report of each stage; Rounds, every review that reached a verdict.
	Reports []Report
	Rounds  []Round
	// Heard holds the reviews of a panel's round that is not complete.
	Heard []Review
	// Findings are those that the last round, or another task's verdict, left open.
	Findings []Finding
	// Parts are the steps inside the task; Unconverged, the criteria that the current one has not met.
	Parts       []Part
	PartsDone   int
	Unconverged []string
	// Raised is true once a failure has given the task the next model tier.
	Raised bool
	// HandedBack is the stage whose verdict reopened the tasks that this one judges, until it starts again.
	HandedBack *Stage
	// SentBackBy names what opened this task again, until it lands.
	SentBackBy string

	Counters map[Counter]int
	Waivers  []Waiver
	// Included holds the files and folders that may be committed although they look risky.
	Included []string
	// Summary is the latest word on the work, with the findings of the last result that was handed in.
	Summary string
	// Reason says why the task is blocked or needs a person.
	Reason string
	// Directions holds the latest of what people have said of the task: why it was reopened, and their answers.
	Directions []string
	// SetAside is the code that a task worked on in home left there when it stepped aside.
	SetAside *Code
	// Logged is the event that wrote the task's log, if a stage did; Landed, the one that finished the task.
	Logged, Landed *Event
	// AsLogged is the task as Logged found it, from which the same log can be written again.
	AsLogged *Task

	// escalation outlives a release, so that stepping aside does not get round a limit.
	escalation *escalation
	dropped    []StageName
	recalled   []string // the experts who must report again; nil is all of them
	passes     *pass
	found      string // the findings of the last result
	// leanedOn holds the waivers that took the task past a stage. A reopening voids them, but cannot undo that.
	leanedOn []Waiver
	// undone is the task before a verdict that a person may yet waive; reentry has its next start count as a reopening.
	undone  *Task
	reentry bool
}

// Definitions finds the workflow that a claim names.
type Definitions func(Digest) (*Workflow, error)

// New returns a task with an empty journal.
func New(id string) Task { return Task{ID: id, Status: Pending} }

// InFlight reports whether the task is claimed and has not landed.
func (t Task) InFlight() bool { return t.Status == InProgress || t.Status == NeedsHuman }

// Unanswered reports whether the task waits for a person, or will as soon as it is started again.
func (t Task) Unanswered() bool { return t.escalation != nil }

// At returns the stage that a task in flight is at.
func (t Task) At() *Stage { return t.Workflow.Stage(t.Stage) }

// Acting returns the stage at which an agent works now: the task's own, or for a clerical one that to which an edit leads.
func (t Task) Acting() *Stage {
	if stage := t.At(); stage.Clerical() && stage.Sealed() {
		return t.Workflow.Stage(t.Track.onEdit(stage))
	}
	return t.At()
}

// Proves reports whether the journal is that of a landed task with this title.
func (t Task) Proves(title string) bool { return t.Status == Done && t.Landed.Landing.Title == title }

// Log returns the log of a task that has written one, or landed.
func (t Task) Log() Log {
	if t.Logged != nil {
		return *t.Logged.Log
	}
	return Log{ID: t.Landed.Landing.LogID, Name: t.Landed.Landing.Log}
}

// Excuses reports whether a person has waived the check.
func (t Task) Excuses(check CheckName) bool {
	return len(t.Waivers) > 0 && t.Waived(t.Workflow.GateOf(check))
}

// Waived reports whether a person has excused the gate.
func (t Task) Waived(gate Gate) bool {
	return slices.ContainsFunc(t.Waivers, func(w Waiver) bool { return w.Gate == gate })
}

// Decide returns the task after the event, and the event as the journal must
// hold it; or the refusal. It is the only way in which a command moves a task.
func (t Task) Decide(e Event, actor string, now time.Time, definitions Definitions) (Task, Event, error) {
	e.Format, e.Seq, e.Task = JournalFormat, t.Last.Seq+1, t.ID
	e.Time, e.Actor = now.UTC().Truncate(time.Millisecond), actor
	e.Status, e.Stage = "", ""
	next, err := t.apply(e, definitions)
	if err != nil {
		return t, e, err
	}
	e.Status, e.Stage = next.Status, next.Stage
	next.Last = e
	return next, e, nil
}

// Replay returns the task after a recorded event, which must be the one that
// Decide would have recorded. So a journal holds only what the rules allow.
func (t Task) Replay(recorded Event, definitions Definitions) (Task, error) {
	next, e, err := t.Decide(recorded, recorded.Actor, recorded.Time, definitions)
	switch {
	case recorded.Task != t.ID:
		return t, fmt.Errorf("the event belongs to task %q, not %q", recorded.Task, t.ID)
	case recorded.Seq != e.Seq:
		return t, fmt.Errorf("the event is number %d, where %d is due", recorded.Seq, e.Seq)
	case err != nil:
		return t, fmt.Errorf("a %q event is not allowed here: %w", recorded.Kind, err)
	case recorded.Status != e.Status || recorded.Stage != e.Stage:
		return t, fmt.Errorf("the event leads to %s at stage %q, but claims %s at %q", e.Status, e.Stage, recorded.Status, recorded.Stage)
	}
	return next, nil
}

// maxDirections keeps a brief bounded, and the replay of a long journal linear.
const maxDirections = 50

func (t *Task) direct(text string) {
	t.Directions = append(slices.Clip(t.Directions[max(0, len(t.Directions)+1-maxDirections):]), text)
}

// sumUp takes an event's summary. Later roles read a result's findings there, so only another result replaces those.
func (t *Task) sumUp(e Event) {
	if e.Summary == "" {
		return
	}
	if t.At().Result && (e.Kind == Reported || e.Kind == Reviewed) {
		t.found = e.Summary
	}
	t.Summary = e.Summary
	if !strings.Contains(e.Summary, t.found) {
		t.Summary = strings.TrimRight(e.Summary, ". \n") + ". Findings: " + t.found
	}
}

func (t *Task) remember(code *Code, results []Result) {
	t.LastChecked = code
	for _, result := range results {
		t.Unmet = slices.DeleteFunc(slices.Clone(t.Unmet), func(c Check) bool { return c.Command == result.Command })
		if result.Outcome() != Passed {
			t.Unmet = append(t.Unmet, result.Check)
		}
		if result.Outcome() == Passed && !result.Reused {
			t.passes = &pass{tree: code.Tree, result: result, earlier: t.passes}
		}
	}
}

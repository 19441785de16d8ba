package flow

import (
	"encoding/json"
	"slices"

	"github.com/notch/notch/internal/usage"
	"github.com/notch/notch/state/internal/flow/evidence"
	"github.com/notch/notch/state/internal/flow/grading"
	"github.com/notch/notch/state/internal/flow/workflow"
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

// Task is the state that results from replaying a task's journal. It is a value: applying an event returns a new one.
type Task struct {
	ID     string
	Status Status
	// Last is the newest event. Its Seq is the length of the journal.
	Last Event
	// EarlierEvents counts the journal's events that belong to other tasks, which had this ID before a renumbering.
	// Former is the last of those tasks that landed, and links to the one before it.
	EarlierEvents int
	Former        *Task
	// Text is the digest of the task's text when it went through its gates. It is empty under FirstRules.
	Text string
	Attribution

	// Rules is the version under which the work now on record began. It is 0 until the first claim.
	Rules    RulesVersion
	Workflow *workflow.Workflow // nil until the first claim
	Track    workflow.Track
	Claim    Claim
	// FirstClaim is the event that first put the task in flight.
	FirstClaim *Event
	Stage      workflow.StageName
	Holder     string // empty for a reopened task that nobody has started
	// Implementers are those who started the task, verified it, or reported on code that they changed.
	Implementers []string

	Evidence *Evidence
	// LastChecked is the code that checks last ran on, whatever they showed.
	LastChecked *Code
	// Unmet holds the checks that have failed and have not passed since.
	Unmet []evidence.Check
	// Red is the event at which the tests were seen to fail; TestsTouched, the test files changed since.
	Red          *Event
	TestsTouched []string
	// Lost holds the lost tests that the last comparison named, and that no override covers.
	Lost evidence.TestList
	// ExpectFail is the reason why the task's tests may fail.
	ExpectFail string
	// Steps is the last run of a stage that reports step by step.
	Steps []evidence.Step
	// Reports holds the last report of each stage; Rounds, every review that reached a verdict.
	Reports []Report
	Rounds  []Round
	// Heard holds the reviews received so far in a panel's unfinished round.
	Heard []grading.Review
	// Findings are those that the last round, or another task's verdict, left open.
	Findings []grading.Finding
	// Parts are the steps inside the task; Unconverged, the criteria that the current one has not met.
	Parts       []Part
	PartsDone   int
	Unconverged []string
	// Raised is true once a failure has given the task the next model tier.
	Raised bool
	// VerdictAt is the stage whose verdict reopened the tasks that this one reviews, until it starts again.
	VerdictAt *workflow.Stage
	// SentBackBy names what opened this task again, until it lands.
	SentBackBy string

	Counters map[workflow.Counter]int
	Waivers  []Waiver
	// Included holds the files and folders that may be committed although they look risky.
	Included []string
	// Summary is the latest summary of the work, with the findings of the last result that was handed in.
	Summary string
	// Artifacts are the latest that were given for the log.
	Artifacts json.RawMessage
	// HandedIn is the last report or review of the code as it is.
	HandedIn *Event
	// Reason says why the task is blocked or needs a person.
	Reason string
	// Directions holds the most recent instructions from people: reasons for reopening, and answers to escalations.
	Directions []string
	// Used holds the usage of each agent call. No event clears it.
	Used []usage.Usage
	// SetAside is the code that a task without a worktree left in home when it was released or blocked.
	SetAside *Code
	// Logged is the event that wrote the task's log, if a stage did; Landed, the one that finished the task.
	Logged, Landed *Event
	// AsLogged is the task's state at the Logged event, from which the same log can be written again.
	AsLogged *Task

	// StepsFailed is true when the last run of a stage that reports step by step failed. A restart does not clear it.
	StepsFailed bool

	// builders are the implementers, less those who have only worked at an independent stage.
	builders []string
	// spent is the counter that the last event added to, if it did.
	spent workflow.Counter
	// escalation survives a release, so that releasing and restarting a task cannot bypass a limit.
	escalation  *escalation
	dropped     []workflow.StageName
	recalled    []string // the experts who must report again; nil is all of them
	passes      *passedCheck
	found       string // the findings of the last result
	owedEarlier evidence.TestList
	overrides   []Override
	flaky       []string
	// toldShort is true once the task has had its one free shortfall. greenSeen is true once a gate has passed since
	// red.
	toldShort, greenSeen bool
	// usedWaivers holds the waivers that took the task past a stage. They affect its label even after a reopening has
	// cleared Waivers.
	usedWaivers []Waiver
	// beforeVerdict is the task's state before another verdict, or its own, sent it back. Waiving that verdict restores
	// it.
	beforeVerdict *draft
	// reenters makes the next start enter at the track's Reopen stage.
	reenters bool
	// earlierRounds counts the review rounds of the tasks that had this ID before, so that page numbers do not repeat.
	earlierRounds int
}

// New returns a task with an empty journal.
func New(id string) Task { return Task{ID: id, Status: Pending} }

// InFlight reports whether the task is claimed and has not landed.
func (t Task) InFlight() bool { return t.Status == InProgress || t.Status == NeedsHuman }

// At returns the stage that a task in flight is at.
func (t Task) At() *workflow.Stage { return t.Workflow.Stage(t.Stage) }

// Acting returns the stage at which an agent would work now. At a sealed clerical stage, that is where an edit would
// send the task.
func (t Task) Acting() *workflow.Stage {
	if stage := t.At(); stage.Clerical() && stage.Sealed() {
		return t.Workflow.Stage(t.Track.OnEdit(stage))
	}
	return t.At()
}

// Log returns the log of a task that has written one, or landed.
func (t Task) Log() Log {
	if t.Logged != nil {
		return *t.Logged.Log
	}
	return t.Landed.Landing.log()
}

// Excuses reports whether a person has waived the check.
func (t Task) Excuses(check evidence.CheckName) bool {
	return len(t.Waivers) > 0 && t.Waived(t.Workflow.GateOf(check))
}

// Waived reports whether a person has excused the gate.
func (t Task) Waived(gate workflow.Gate) bool {
	return slices.ContainsFunc(t.Waivers, func(w Waiver) bool { return w.Gate == gate })
}

// Entry returns the stage at which the task enters the track when it starts over.
func (t Task) Entry(track workflow.Track) workflow.StageName {
	if t.reenters {
		return track.Reopen
	}
	return track.First
}

// AwaitsRework reports whether the task's verdict reopened the tasks that it reviews, and it has not started again.
func (t Task) AwaitsRework() bool { return t.VerdictAt != nil }

// Waivable reports whether a person can still excuse the verdict that reopened the tasks that this one reviews.
func (t Task) Waivable(gate workflow.Gate) bool {
	return t.AwaitsRework() && t.beforeVerdict != nil && t.Status == Pending && gate == workflow.Gate(t.VerdictAt.Name)
}

// Reinstatable reports whether the task had landed when that reviewer sent it back, and has not been taken up since.
func (t Task) Reinstatable(by string) bool {
	return t.Last.Kind == SentBack && t.Last.By == by && t.beforeVerdict != nil
}

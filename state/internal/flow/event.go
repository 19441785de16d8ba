package flow

import (
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/notch/notch/state/internal/flow/evidence"
	"github.com/notch/notch/state/internal/flow/grading"
	"github.com/notch/notch/state/internal/flow/workflow"
)

// Kind says what an event records.
type Kind string

// The events of a task's journal.
const (
	Started    Kind = "started" // somebody claimed the task
	Checked    Kind = "checked" // notch ran the stage's checks
	Reported   Kind = "reported"
	Reviewed   Kind = "reviewed"
	Committed  Kind = "committed"
	Logged     Kind = "logged"
	Stale      Kind = "stale"     // the code changed after its gate
	Rebased    Kind = "rebased"   // the same change now lies on newer code
	Moved      Kind = "moved"     // it is to land on another branch
	Rechecked  Kind = "rechecked" // notch repeated the checks before landing
	Landed     Kind = "landed"
	Waived     Kind = "waived"
	Included   Kind = "included"   // risky files were asked for by name
	Overridden Kind = "overridden" // lost tests were given up, with a reason
	Escalated  Kind = "escalated"  // something outside the task needs a person
	Resolved   Kind = "resolved"   // a person answered
	Blocked    Kind = "blocked"
	Unblocked  Kind = "unblocked"
	Released   Kind = "released"
	Reopened   Kind = "reopened"
	Reverted   Kind = "reverted"   // its code was taken out again
	Restarted  Kind = "restarted"  // a task of its phase was reopened, so it starts over
	Reset      Kind = "reset"      // the plan went back to design
	SentBack   Kind = "sent_back"  // another task's verdict, or the final review, opened it again
	Reinstated Kind = "reinstated" // a person waived that verdict
	Reworded   Kind = "reworded"   // the task's text changed in flight
	Renumbered Kind = "renumbered" // from here on the ID names another task
	SignedOff  Kind = "signed_off" // a person finished it, with no check
)

// The events of a plan's own journal. Reviewed is one too, for the final review, and so is Waived, which accepts the
// gate as it is.
const (
	Adopted    Kind = "adopted" // ticks were accepted as unproven
	Approved   Kind = "approved"
	Added      Kind = "added"     // a task came after the approval, and waits for the next
	Withdrawn  Kind = "withdrawn" // the approval was
	Aborted    Kind = "aborted"
	Resumed    Kind = "resumed"
	WaivedAll  Kind = "waived_all" // a check is excused in each task whose base fails it too
	Gated      Kind = "gated"      // the final gate ran
	Voided     Kind = "voided"     // work began again after it
	Superseded Kind = "superseded" // a renumbered task was opened again, so its landing proves nothing
)

// Hash is the name of a git commit or tree.
type Hash string

// UnmarshalText accepts only hexadecimal, so that a journal cannot pass an option or a revision expression to git.
func (h *Hash) UnmarshalText(text []byte) error {
	if strings.Trim(string(text), "0123456789abcdef") != "" {
		return fmt.Errorf("%q is not the name of a git object", text)
	}
	*h = Hash(text)
	return nil
}

// Event is one line of a journal. It holds facts; Task.Decide derives what follows from them.
type Event struct {
	Version RulesVersion `json:"v"`
	Seq     int          `json:"seq"`
	Time    time.Time    `json:"ts"`
	Actor   string       `json:"actor"`
	Task    string       `json:"task,omitempty"`
	Kind    Kind         `json:"type"`
	// Stage and Status are where the event left the task. Replay derives both again and compares.
	Stage  workflow.StageName `json:"stage,omitempty"`
	Status Status             `json:"status,omitempty"`

	Reason  string            `json:"reason,omitempty"`
	Gate    workflow.Gate     `json:"gate,omitempty"`
	Claim   *Claim            `json:"claim,omitempty"`
	Home    *Home             `json:"home,omitempty"`
	Code    *Code             `json:"code,omitempty"`
	Checks  []evidence.Result `json:"checks,omitempty"`
	Summary string            `json:"summary,omitempty"`
	Text    *Wording          `json:"text,omitempty"`
	Landing *Landing          `json:"landing,omitempty"`
	// Comparison compares the passing checks with the base's. ExpectFail is the reason for landing tests that fail.
	Comparison *evidence.Comparison `json:"comparison,omitempty"`
	ExpectFail string               `json:"expect_fail,omitempty"`
	// Tests lists the lost tests that an override covers.
	Tests evidence.TestList `json:"tests,omitzero"`
	// Excuser is the person who gave the plan-wide waiver that this event applies to the task.
	Excuser string `json:"excuser,omitempty"`
	// TestFiles lists the changed test files at a stage that expects failure. At later stages, it lists those changed
	// since that stage.
	TestFiles []string        `json:"test_files,omitempty"`
	Report    grading.Answers `json:"report,omitempty"`
	Review    *grading.Review `json:"review,omitempty"`
	// OutOfRole lists the files that were edited at a report's stage although that stage may not edit them.
	OutOfRole []string `json:"out_of_role,omitempty"`
	// Input is a digest of the submitted report or review. It identifies a command that is run a second time.
	Input string `json:"input,omitempty"`
	// Artifacts are for the log, and take the place of any earlier ones. No rule depends on them.
	Artifacts json.RawMessage `json:"artifacts,omitempty"`
	// Paths lists the files and folders that may be committed although they look risky.
	Paths []string `json:"paths,omitempty"`
	// Parts lists the steps inside the task, and Criteria says which conditions of the current step are met.
	Parts    []Part      `json:"steps,omitempty"`
	Criteria []Criterion `json:"criteria,omitempty"`
	// By is the task whose verdict sent this one back, with Findings. It is empty for the final review.
	By       string            `json:"by,omitempty"`
	Findings []grading.Finding `json:"findings,omitempty"`
	Log      *Log              `json:"log,omitempty"`
	// Source is the text of the claim's workflow, when it is not stored in a file beside the journal. Such a file would
	// be added by one task's commit, and deleted if that commit were reverted.
	Source string `json:"workflow_source,omitempty"`
	// Afresh makes the task begin at its first stage. It is set on a start that finds the earlier work gone, and on a
	// reopening after the final gate has failed.
	Afresh bool `json:"afresh,omitempty"`
	// Revise is true when a person's answer sends the task to rework.
	Revise bool `json:"revise,omitempty"`
	// Stop is true when that answer sets the task aside, and does not resume or revise it.
	Stop bool `json:"stop,omitempty"`

	Ticks    []Adoption      `json:"ticks,omitempty"`
	Approval *Approval       `json:"approval,omitempty"`
	Final    *evidence.Final `json:"final,omitempty"`
	Usage    *Spending       `json:"usage,omitempty"`
	// Verdict is what the final review led to.
	Verdict grading.Verdict `json:"verdict,omitempty"`
}

// sign gives the event its place in a journal, its actor and its time.
func (e *Event) sign(seq int, actor string, now time.Time) {
	e.Seq = seq
	e.Actor = actor
	e.Time = now.UTC().Truncate(time.Millisecond)
}

// Claim records, when a task starts, the rules that judge it and where it is worked on.
type Claim struct {
	Workflow   string                   `json:"workflow"`
	Definition workflow.Digest          `json:"definition"`
	Limits     map[workflow.Counter]int `json:"limits,omitempty"` // notch.toml's overrides
	Home       string                   `json:"home_branch"`
	Base       Hash                     `json:"base"`
	// Branch is empty for a task that is worked on in home.
	Branch string `json:"branch,omitempty"`
	// Here is true if the task took over the checkout's uncommitted changes. Its Base then stays fixed while other
	// tasks land.
	Here bool `json:"here,omitempty"`
	// Folder is the name of its worktree, where that is not the task's ID.
	Folder string             `json:"folder,omitempty"`
	Track  workflow.TrackName `json:"track,omitempty"`
	// Authors are those who implemented the tasks that this one judges, or whose phase it reviews.
	Authors []string `json:"authors,omitempty"`
	// Scale replaces the items that a review scores.
	Scale *grading.Scale `json:"rubric,omitempty"`
	// Design identifies the approved documents.
	Design string `json:"design,omitempty"`
	// Since is where the change under review begins, for a task that reviews its phase.
	Since Hash `json:"since,omitempty"`
	// Checks holds the commands that were configured when the task started. TestFiles and Strict are notch.toml's test
	// patterns and further rules at that time.
	Checks    []evidence.Check    `json:"checks,omitempty"`
	TestFiles []string            `json:"test_files,omitempty"`
	Strict    evidence.Strictness `json:"strict,omitzero"`
	// Kept lists the files that were uncommitted at the start, and are not the task's.
	Kept []string `json:"kept,omitempty"`
}

// Code identifies a task's working files at one moment.
type Code struct {
	Tree     Hash `json:"tree"`     // state files left out: what evidence is bound to
	Snapshot Hash `json:"snapshot"` // the same with the state files
	Head     Hash `json:"head"`
	Base     Hash `json:"base"`  // the commit of home that the change is made on
	Files    int  `json:"files"` // how many differ from Base
}

// Landing is where a task's code went.
type Landing struct {
	// Commit is the first commit of home that contains the code. It is empty if this event is in that same commit.
	Commit Hash   `json:"commit,omitempty"`
	Onto   Hash   `json:"onto"` // home without it
	LogID  string `json:"log_id"`
	Log    string `json:"log"` // the log's file name
	// Title ties the proof to the task, since a plan's IDs can be given out again.
	Title string `json:"title"`
}

func (l *Landing) log() Log { return Log{ID: l.LogID, Name: l.Log} }

// Log is an implementation log that was written before the landing.
type Log struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	// Artifacts is kept as it was validated; no rule depends on it.
	Artifacts json.RawMessage `json:"artifacts,omitempty"`
}

// Adoption accepts one tick that has no proof. It lapses when the task's journal grows past Seq.
type Adoption struct {
	Task string `json:"task"`
	Seq  int    `json:"seq"`
	// Digest identifies the task's text, so that the adoption does not pass to another task that gets the ID. It is
	// empty under FirstRules.
	Digest string `json:"digest,omitempty"`
}

// Waiver is a person's excuse of one gate, until the task lands.
type Waiver struct {
	Gate   workflow.Gate
	Reason string
	Actor  string
}

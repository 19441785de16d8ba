package workflow

import (
	"slices"
	"strings"

	"github.com/notch/notch/state/internal/flow/evidence"
	"github.com/notch/notch/state/internal/flow/grading"
)

// Command is the subcommand that moves a task on from a stage.
type Command string

// The commands that a stage can wait for.
const (
	Verify       Command = "verify"
	HandInReport Command = "report"
	HandInReview Command = "review"
	Commit       Command = "commit"
	WriteLog     Command = "log"
	Land         Command = "done"
)

// Expectation is what a stage asks of its checks. The zero value is that they pass.
type Expectation string

// ExpectFailure asks for a changed test file and tests that fail.
const ExpectFailure Expectation = "fail"

// Side is the part of a project that a stage may edit. The zero value is all of it.
type Side string

// The sides.
const (
	TestsOnly  Side = "tests"
	SourceOnly Side = "source"
)

// Stage is one step of a task: who acts, what the gate asks, and where the task goes next.
type Stage struct {
	Name StageName `toml:"name"`
	// Role may hold {role}, the task's own, and {domain}, that of its files.
	Role string `toml:"role"`
	// Independent bars the task's implementers from this stage. A stage with a rubric always does.
	Independent bool `toml:"independent"`
	// Edits limits a report's stage to tests or to source. An edit to the other side counts as a failed check.
	Edits Side `toml:"edits"`
	// Brief names its template, where that is not called after the stage or its command.
	Brief   string               `toml:"brief"`
	Command Command              `toml:"command"`
	Checks  []evidence.CheckName `toml:"checks"`
	// Fallback runs when none of Checks applies; WithCode, when the task changes more than its plan's folder.
	Fallback []evidence.CheckName `toml:"fallback"`
	WithCode []evidence.CheckName `toml:"with_code"`
	Expect   Expectation          `toml:"expect"`
	// PassRate is the share of counted tests, in percent, that is enough here. 0 asks for all.
	PassRate float64 `toml:"pass_rate"`
	// Steps reports every check as PASS, FAIL or SKIP, including those that did not run.
	Steps bool `toml:"table"`
	// EachStep repeats the stage, together with adjacent stages that set it, once for each step inside the task.
	EachStep bool `toml:"each_step"`

	// A report holds Fields, the Criteria of the current step, a Result object, or a Rubric's verdict.
	// A review holds the last alone.
	Fields   []Field         `toml:"fields"`
	Criteria bool            `toml:"criteria"`
	Result   bool            `toml:"result"`
	Rubric   *grading.Rubric `toml:"rubric"`
	// Posts is the type of the record that notch adds to the discovery board for this stage.
	Posts Post `toml:"posts"`

	Pass StageName `toml:"pass"`
	// Drops lists the stages that the task skips once it has passed this one.
	Drops []StageName `toml:"drops"`
	Fail  Route       `toml:"fail"`
	// Stale is where a task goes back to when its code changes while it waits here.
	Stale StageName `toml:"stale"`
}

// Sealed reports whether the code must stay as earlier gates saw it. An edit at a sealed stage sends the task to Stale.
func (s *Stage) Sealed() bool { return s.Stale != "" }

// Accepted reports whether the stage is sealed and judges nothing, so the code has been accepted by then.
func (s *Stage) Accepted() bool { return s.Sealed() && s.Rubric == nil && !s.Criteria }

// Orchestrator is the role that `notch run` plays itself, and Worker that of an agent where a stage names no other.
const (
	Orchestrator = "orchestrator"
	Worker       = "worker"
)

// Clerical reports whether the stage's command needs no agent's work before it.
func (s *Stage) Clerical() bool {
	return s.Automatic() || s.Command == Verify && s.Role == Orchestrator
}

// AgentRole returns the role of an agent that works at the stage.
func (s *Stage) AgentRole() string {
	if s.Role == "" || s.Clerical() {
		return Worker
	}
	return s.Role
}

// Post is a type of record that notch itself adds to the discovery board.
type Post string

// The records that a stage can post.
const (
	PostTests      Post = "test_result"
	PostFindings   Post = "review_finding"
	PostScores     Post = "quality_gate"
	PostCheckpoint Post = "checkpoint"
)

// Route says what happens when a stage fails. With the zero value the task stays there, with unlimited attempts.
type Route struct {
	To StageName `toml:"to"`
	// Reopens is used in place of To by a task that judges others. It reopens them, and starts over once they have
	// landed again.
	Reopens Reach   `toml:"reopens"`
	Counter Counter `toml:"counter"`
	// Counters takes Counter's place when one of these checks is what failed.
	Counters map[evidence.CheckName]Counter `toml:"counters"`
	// Revert undoes the stage's edits, puts these values in its report, and passes on.
	Revert map[string]string `toml:"revert"`
	// RaisesTier gives the task the next model tier, once.
	RaisesTier bool `toml:"raises_tier"`
}

// Field is one value of a report.
type Field struct {
	Name  string   `toml:"name"`
	OneOf []string `toml:"one_of"`
	List  bool     `toml:"list"`
	// OnlyWith makes the field required only when another has this value.
	OnlyWith string `toml:"only_with"`
	// Tests says that each value names a test which the stage has written.
	Tests bool `toml:"tests"`
}

// Automatic reports whether the stage needs no judgement, so that the command which leads to it can do it too.
func (s *Stage) Automatic() bool {
	return s.Command == Commit || s.Command == WriteLog || s.Command == Land
}

// ValidAnswers refuses a report that lacks a field of the stage's, or gives one a value that it cannot have.
func (s *Stage) ValidAnswers(answers grading.Answers) error {
	for _, field := range s.Fields {
		value := answers.Text(field.Name)
		required := field.OnlyWith == "" || slices.ContainsFunc(s.Fields, func(other Field) bool {
			return len(other.OneOf) > 0 && answers.Text(other.Name) == field.OnlyWith
		})
		switch {
		case value == "" && required:
			return grading.BadReport("%s is missing or empty", field.Name)
		case value != "" && len(field.OneOf) > 0 && !slices.Contains(field.OneOf, value):
			return grading.BadReport("%s is %q; it must be %s", field.Name, value, strings.Join(field.OneOf, " or "))
		}
	}
	return nil
}

package state

import (
	"github.com/notch/notch/internal/usage"
	"github.com/notch/notch/state/internal/describe"
	"github.com/notch/notch/state/internal/reply"
)

// What the commands return, and its parts.
//
//nolint:revive // each has its comment where it is defined
type (
	Result       = reply.Result
	Reply        = reply.Reply
	Assessment   = reply.Assessment
	NextResult   = describe.NextResult
	ManualTask   = describe.ManualTask
	PlanStep     = describe.PlanStep
	Transition   = reply.Transition
	Task         = reply.Task
	TaskID       = reply.TaskID
	TaskCounts   = reply.TaskCounts
	Status       = reply.Status
	Stage        = reply.Stage
	Gate         = reply.Gate
	GateStep     = reply.GateStep
	Proof        = reply.Proof
	ProofCounts  = reply.ProofCounts
	NamedTests   = reply.NamedTests
	Tier         = reply.Tier
	SignOff      = reply.SignOff
	Waiver       = reply.Waiver
	Check        = reply.Check
	Outcome      = reply.Outcome
	Diff         = reply.Diff
	Verdict      = reply.Verdict
	Finding      = reply.Finding
	ReviewRound  = reply.ReviewRound
	WaveSummary  = reply.WaveSummary
	Diagnostic   = reply.Diagnostic
	Severity     = reply.Severity
	Event        = describe.Event
	Effort       = describe.Effort
	StageTime    = describe.StageTime
	Error        = reply.Error
	ErrorDetails = reply.ErrorDetails
	Exit         = reply.Exit
	Violation    = reply.Violation
	WorkflowFlaw = reply.WorkflowFlaw
	Usage        = usage.Usage
)

// The statuses of a task.
const (
	StatusPending    = reply.StatusPending
	StatusInProgress = reply.StatusInProgress
	StatusBlocked    = reply.StatusBlocked
	StatusNeedsHuman = reply.StatusNeedsHuman
	StatusDone       = reply.StatusDone
)

// What a tick can be worth, the most first.
const (
	ProofProven     = reply.ProofProven     // the checks pass, no old test was lost, and there is a witness
	ProofChecked    = reply.ProofChecked    // the same, with no witness
	ProofOverridden = reply.ProofOverridden // it landed although old tests were lost
	ProofWaived     = reply.ProofWaived     // a person excused a gate
	ProofManual     = reply.ProofManual     // a person signed it off, with no check
	ProofStale      = reply.ProofStale      // it was one of those, and the task's text has changed since
	ProofUnproven   = reply.ProofUnproven   // notch did not land it, or no check could run
)

// Proofs returns every label that a tick can have, the strongest first.
func Proofs() []Proof { return reply.Proofs() }

// The outcomes of a check. Only OutcomePassed is a pass.
const (
	OutcomePassed   = reply.OutcomePassed
	OutcomeFailed   = reply.OutcomeFailed
	OutcomeTimedOut = reply.OutcomeTimedOut
	OutcomeNoTests  = reply.OutcomeNoTests
)

// What a plan as a whole can wait for.
const (
	StepPlanning    = describe.StepPlanning
	StepGate        = describe.StepGate
	StepFinalReview = describe.StepFinalReview
)

// The severities of a Diagnostic. An error stops Start.
const (
	SeverityError   = reply.SeverityError
	SeverityWarning = reply.SeverityWarning
)

// The exit statuses of an Error.
const (
	ExitRefused    = reply.ExitRefused    // a rule refused it, or a check failed
	ExitBadInput   = reply.ExitBadInput   // bad usage, or input that cannot be read
	ExitBusy       = reply.ExitBusy       // someone else holds it; a retry may work
	ExitNeedsHuman = reply.ExitNeedsHuman // a person must decide
)

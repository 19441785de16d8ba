// Package reply owns what commands return: the parts that their results share, and the [Error] that any failure
// becomes. The JSON names of these types are notch's machine interface.
package reply

import (
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/plan"
)

// Reply is the part that every result has.
type Reply struct {
	// Next holds the commands that can follow, the most useful first.
	Next []string `json:"next"`
	// Notes say what else happened, or deserves a look.
	Notes []string `json:"notes,omitempty"`
	// Plan is the name of the plan that the command was about.
	Plan string `json:"plan,omitempty"`
}

// Common returns the Reply that a result embeds.
func (r *Reply) Common() *Reply { return r }

// Result is what any command returns.
type Result interface{ Common() *Reply }

// Severity says how much a Diagnostic matters.
type Severity string

// The severities. An error stops `start`.
const (
	SeverityError   = Severity(plan.SeverityError)
	SeverityWarning = Severity(plan.SeverityWarning)
)

// Diagnostic is something wrong with a plan.
type Diagnostic struct {
	File     string       `json:"file"`
	Line     int          `json:"line"`
	Severity Severity     `json:"severity"`
	Code     errcode.Code `json:"code"`
	Message  string       `json:"message"`
}

// Assessment is the part of a report that says whether all is well.
// A command whose report finds a fault has not itself failed.
type Assessment struct {
	Reply
	// Failure is nil when all is well.
	Failure *Error `json:"error,omitempty"`
}

// WorkflowFlaw is something wrong with a definition:
// unknown_key, unreachable_stage, unbounded_loop, no_gate or invalid.
type WorkflowFlaw struct {
	File    string       `json:"file"`
	Code    errcode.Code `json:"code"`
	Message string       `json:"message"`
}

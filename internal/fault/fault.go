// Package fault owns the one shape in which notch fails: an exit status, a
// stable code, a message and the command that puts it right.
package fault

import (
	"fmt"

	"github.com/notch/notch/state/errcode"
)

// Exit is the process exit status that a failure maps to.
type Exit int

// The exit statuses of a failure.
const (
	ExitRefused    Exit = 1 // a rule refused it, or a check failed
	ExitBadInput   Exit = 2 // bad usage, or input that cannot be read
	ExitBusy       Exit = 3 // someone else holds it; a retry may work
	ExitNeedsHuman Exit = 4 // a person must decide
)

// Error is a failure that names the next move.
type Error struct {
	Exit    Exit         `json:"-"`
	Code    errcode.Code `json:"code"`
	Message string       `json:"message"`
	// Fix is a shell command wherever one can help.
	Fix string `json:"fix"`
}

// New returns a failure whose message is formatted as by fmt.Sprintf.
func New(exit Exit, code errcode.Code, format string, args ...any) *Error {
	return &Error{Exit: exit, Code: code, Message: fmt.Sprintf(format, args...)}
}

// Refused returns the failure of a rule or a check.
func Refused(code errcode.Code, format string, args ...any) *Error {
	return New(ExitRefused, code, format, args...)
}

// BadInput returns the failure of bad usage, or of input that cannot be read.
func BadInput(code errcode.Code, format string, args ...any) *Error {
	return New(ExitBadInput, code, format, args...)
}

// Busy returns a failure that a retry may cure.
func Busy(code errcode.Code, format string, args ...any) *Error {
	return New(ExitBusy, code, format, args...)
}

// NeedsHuman returns a failure that a person must answer.
func NeedsHuman(code errcode.Code, format string, args ...any) *Error {
	return New(ExitNeedsHuman, code, format, args...)
}

// WithFix sets the fix, formatted as by fmt.Sprintf, and returns e.
func (e *Error) WithFix(format string, args ...any) *Error {
	e.Fix = fmt.Sprintf(format, args...)
	return e
}

func (e *Error) Error() string { return e.Message }

// First returns the first error among the results of work that has already run, or nil.
func First(results []error) error {
	for _, err := range results {
		if err != nil {
			return err
		}
	}
	return nil
}

package reply

import (
	"context"
	"errors"
	"io/fs"
	"strings"
	"syscall"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/internal/limit"
	"github.com/notch/notch/internal/prose"
	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/journal"
)

// Exit is the process exit status that an Error maps to.
type Exit = fault.Exit

// The exit statuses of an Error.
const (
	ExitRefused    = fault.ExitRefused    // a rule refused it, or a check failed
	ExitBadInput   = fault.ExitBadInput   // bad usage, or input that cannot be read
	ExitBusy       = fault.ExitBusy       // someone else holds it; a retry may work
	ExitNeedsHuman = fault.ExitNeedsHuman // a person must decide
)

// Error is a failure that names the next move.
type Error struct {
	Exit    Exit         `json:"-"`
	Code    errcode.Code `json:"code"`
	Message string       `json:"message"`
	// Fix is a shell command wherever one can help.
	Fix     string       `json:"fix"`
	Details ErrorDetails `json:"-"`
}

// ErrorDetails are what was known when a command failed.
type ErrorDetails struct {
	Task        *Task          `json:"task,omitempty"`
	Checks      []Check        `json:"checks,omitempty"`
	Diagnostics []Diagnostic   `json:"diagnostics,omitempty"`
	Violations  []Violation    `json:"violations,omitempty"`
	Flaws       []WorkflowFlaw `json:"flaws,omitempty"`
	Verdict     Verdict        `json:"verdict,omitempty"`
	Score       *float64       `json:"score,omitempty"`
	Steps       []GateStep     `json:"steps,omitempty"`
	Record      string         `json:"record,omitempty"`
	Wave        *WaveSummary   `json:"wave,omitempty"`
	Notes       []string       `json:"-"`
}

func (e *Error) Error() string { return e.Message }

// Detailed returns err as an *Error that carries the details.
func Detailed(err error, details ErrorDetails) *Error {
	e := Explain(err)
	e.Details = details
	return e
}

// Explain gives any failure a code, an exit status and a fix.
func Explain(err error) *Error {
	var (
		explained *Error
		bad       *journal.Error
		refusal   *fault.Error
		failed    *git.Error
		file      *fs.PathError
	)
	switch {
	case errors.As(err, &explained):
		return explained
	case errors.As(err, &bad) && errors.As(bad.Problem, &refusal) && refusal.Code == errcode.Symlink:
		return Explain(refusal)
	case errors.As(err, &bad):
		return newError(ExitBadInput, errcode.BadJournal, bad.Error(), bad.Fix())
	case errors.As(err, &refusal):
		return newError(refusal.Exit, refusal.Code, refusal.Message, refusal.Fix)
	case errors.Is(err, context.Canceled):
		return newError(ExitRefused, errcode.Interrupted, "interrupted; no result was recorded", "notch next")
	case IsReadOnly(err):
		message := prose.LastLines(err.Error(), 30) + ". An agent's sandbox may keep .git read-only"
		return newError(ExitBadInput, errcode.FileError, message, OutsideSandbox)
	case errors.As(err, &failed):
		message := prose.LastLines(err.Error(), 30)
		return newError(ExitRefused, errcode.GitFailed, message, "put right what git names"+thenRetry)
	case errors.Is(err, syscall.ENOSPC):
		return newError(ExitBadInput, errcode.FileError, err.Error(), "make room on that disk"+thenRetry)
	case errors.As(err, &file) && limit.Exceeded(err) != nil:
		return newError(ExitBadInput, errcode.TooLarge, err.Error(), "shorten "+shell.Operand(file.Path))
	case errors.As(err, &file):
		return newError(ExitBadInput, errcode.FileError, err.Error(), "ls -ld "+shell.Operand(file.Path))
	}
	return newError(ExitBadInput, errcode.Failed, err.Error(), "put that right"+thenRetry)
}

// IsReadOnly reports whether a write failed, notch's own or git's, because of how its file system is mounted.
func IsReadOnly(err error) bool {
	return strings.Contains(strings.ToLower(err.Error()), syscall.EROFS.Error())
}

// OutsideSandbox is the fix for that.
const OutsideSandbox = "ask for permission to run the same command outside the sandbox"

const thenRetry = ", then run the same command again"

func newError(exit Exit, code errcode.Code, message, fix string) *Error {
	return &Error{Exit: exit, Code: code, Message: message, Fix: fix}
}

// InFile returns the error with the name of the file that it is about.
func InFile(name string, err error) error {
	e := Explain(err)
	e.Message = name + ": " + e.Message
	return e
}

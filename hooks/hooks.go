// Package hooks owns notch's git hooks. Installing them keeps whatever was
// there, removing them restores it, and neither writes git's configuration.
//
// Every error that a function returns is a *state.Error.
package hooks

import (
	"errors"
	"io/fs"
	"path/filepath"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state"
	"github.com/notch/notch/state/errcode"
)

// Name is git's name for a hook.
type Name string

// The hooks that notch uses. The last is installed only on request.
const (
	PreCommit            Name = "pre-commit"
	PreMergeCommit       Name = "pre-merge-commit"
	PrepareCommitMsg     Name = "prepare-commit-msg"
	ReferenceTransaction Name = "reference-transaction"
)

func names() []Name { return []Name{PreCommit, PreMergeCommit, PrepareCommitMsg, ReferenceTransaction} }

func (n Name) command() string { return "notch hooks run " + string(n) }

// explain gives a failure its code and its fix.
func explain(err error, code errcode.Code) error {
	var refusal *fault.Error
	var file *fs.PathError
	failure := &state.Error{
		Exit: state.ExitBadInput, Code: code,
		Message: err.Error(), Fix: "put that right, then run the same command again",
	}
	switch {
	case errors.As(err, &refusal):
		failure.Exit, failure.Code, failure.Fix = refusal.Exit, refusal.Code, refusal.Fix
	case errors.As(err, &file):
		failure.Fix = "ls -ld " + shell.Quote(filepath.Dir(file.Path))
	}
	return failure
}

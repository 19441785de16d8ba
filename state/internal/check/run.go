// Package check owns running a check: one shell command, with its output kept, digested and read for tests' results
// and diagnostics. A smoke test runs a server in the same way, and asks it questions on loopback.
package check

import (
	"context"
	"fmt"
	"time"

	"github.com/notch/notch/internal/process"
	"github.com/notch/notch/state/internal/diagnostic"
	"github.com/notch/notch/state/internal/results"
)

// Spec says what to run.
type Spec struct {
	Command, Dir string
	// Env is the complete environment: nothing is inherited.
	Env []string
	// Timeout is 0 for none.
	Timeout time.Duration
	// OutputPath receives the output, with mode 0600. Its folders are created. "" keeps none.
	OutputPath string
	// ShownDir, if set, takes the place of Dir in the output that is kept and shown.
	ShownDir string
	// Prints is a text to look for in the output.
	Prints string
	// Tests is set for a command that may run tests, whose runners are then made to name each one.
	Tests *results.Options
}

// Result is how a command ended and what it said.
type Result struct {
	// Exit is 124 after a timeout, and 128 plus the signal's number after death by a signal.
	Exit     int
	TimedOut bool
	Duration time.Duration
	// Digest is the SHA-256, in hex, of all the output, cut or not.
	Digest string
	// Cut reports that the file lacks what came after the first 64 MiB, and says so.
	Cut bool
	// Tail is the end of the output: at most 30 lines and 3 KB of valid UTF-8, with no control character but newline
	// and tab. Where tests failed, it is without the lines of those that passed.
	Tail string
	// Tests is nil when no known runner gave an account of its tests.
	Tests    *Counts
	Failures Failures
	// Run is what the test runners said.
	Run results.Run
	// Diagnostics is what linters and compilers said.
	Diagnostics diagnostic.Report
	// Printed reports that the output held Spec.Prints, whatever colours it had.
	Printed bool
	// Missing reports that the command could not run at all, for want of a program,
	// script or target, so its failure says nothing about the code. It is never set
	// once a runner has counted a test, nor for code that fails to import or compile.
	Missing bool
}

// Run runs a command with `bash -o pipefail`, without input or a terminal. A
// command that fails is a Result; an error means that there is no result, and
// is ctx's own when ctx ended the run. Whichever way the run ends, even by this
// process being killed, the command's process group ends with it.
func Run(ctx context.Context, s Spec) (Result, error) {
	result, err := runWhile(ctx, ctx, s)
	if err != nil || s.Tests == nil || result.TimedOut || !result.Run.Missed(s.Tests.Only) {
		return result, err
	}
	s.Tests = &results.Options{Report: s.Tests.Report}
	return runWhile(ctx, ctx, s)
}

// runWhile is like Run. When wanted, which must derive from ctx, is cancelled, it stops the command and still returns a
// Result.
func runWhile(ctx, wanted context.Context, s Spec) (Result, error) {
	if err := ctx.Err(); err != nil {
		return Result{}, err
	}
	command := process.Spec{Command: s.Command, Dir: s.Dir, Env: s.Env, Timeout: s.Timeout}
	// A smoke test stops its server on purpose, and itself reports one that has got away.
	command.EndStrays = wanted == ctx
	var hooks *results.Hooks
	if s.Tests != nil {
		var err error
		hooks, err = results.Install(s.Command, s.Dir, s.Env, *s.Tests)
		if err != nil {
			return Result{}, fmt.Errorf("prepare to read the tests' results: %w", err)
		}
		defer hooks.Remove()
		command.Command, command.Env = hooks.Command, hooks.Env
	}
	out, err := newOutput(s)
	if err != nil {
		return Result{}, fmt.Errorf("keep the check's output: %w", err)
	}
	ending, err := process.Run(wanted, command, out)
	keepErr := out.close()
	switch {
	case ctx.Err() != nil:
		return Result{}, ctx.Err()
	case err != nil:
		return Result{}, fmt.Errorf("run the check in %s: %w", s.Dir, err)
	case keepErr != nil:
		return Result{}, fmt.Errorf("keep the check's output: %w", keepErr)
	}
	result := Result{Exit: ending.Exit, TimedOut: ending.TimedOut, Duration: ending.Duration}
	out.describe(&result, hooks)
	result.Missing = couldNotRun(s.Command, result, &out.tail)
	return result, nil
}

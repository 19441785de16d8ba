// Package process owns running one shell command, in a process group that never outlives the run.
package process

import (
	"cmp"
	"context"
	"io"
	"os"
	"os/exec"
	"time"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/state/errcode"
)

// TimedOutExit is the status that timeout(1) gives too.
const TimedOutExit = 124

// Spec says what to run.
type Spec struct {
	Command, Dir string
	// Env is the complete environment: nothing is inherited.
	Env []string
	// Timeout is 0 for none.
	Timeout time.Duration
	// Input is nil for none. It is a file, so that a command which never reads it holds nothing up.
	Input *os.File
	// EndStrays makes a run that times out or is cancelled also kill the processes that left its process group. It
	// needs /proc.
	EndStrays bool
}

// Ending is how a command ended.
type Ending struct {
	// Exit is TimedOutExit after a timeout, and 128 plus the signal's number after death by a signal.
	Exit     int
	TimedOut bool
	Duration time.Duration
}

// Run runs a command with `bash -o pipefail` and no terminal, until it ends, its time is up or ctx
// is done. All that it prints goes to out, which must not fail. Whichever way the run ends, even by
// this process being killed, the command's process group ends with it.
func Run(ctx context.Context, s Spec, out io.Writer) (Ending, error) {
	bash, err := exec.LookPath("bash")
	if err != nil {
		return Ending{}, fault.BadInput(errcode.NoBash, "checks run with bash, which is not on PATH").
			WithFix("install bash, or add its folder to PATH")
	}
	// A failed start would blame bash for a missing folder.
	if _, err := os.Stat(cmp.Or(s.Dir, ".")); err != nil {
		return Ending{}, err
	}
	return execute(ctx, bash, s, out)
}

func (s Spec) apply(cmd *exec.Cmd) {
	cmd.Dir = s.Dir
	cmd.Env = append([]string{}, s.Env...) // never nil, which would inherit
	if s.Input != nil {
		cmd.Stdin = s.Input
	}
}

// Find returns the file that a shell would run for the name. It starts nothing.
func Find(program string) (file string, found bool) {
	file, err := exec.LookPath(program)
	return file, err == nil
}

//go:build !unix

package process

import (
	"context"
	"errors"
	"io"
	"os/exec"
	"time"
)

// execute runs the command to its end. Without process groups, a timeout ends only bash itself.
func execute(ctx context.Context, bash string, s Spec, out io.Writer) (Ending, error) {
	if s.Timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, s.Timeout)
		defer cancel()
	}
	cmd := exec.CommandContext(ctx, bash, "-o", "pipefail", "-c", s.Command)
	s.apply(cmd)
	cmd.Stdout, cmd.Stderr = out, out
	cmd.WaitDelay = time.Second
	began := time.Now()
	if err := cmd.Run(); cmd.ProcessState == nil {
		return Ending{}, err
	}
	result := Ending{Exit: cmd.ProcessState.ExitCode(), Duration: time.Since(began)}
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		result.Exit = TimedOutExit
		result.TimedOut = true
	}
	return result, nil
}

package runner

import (
	"context"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/notch/notch/state/internal/repo"
)

// Await calls try until that succeeds or fails. what completes "waiting for".
// It polls, since the kernel has no queue for the first of several locks.
func Await(ctx context.Context, r *repo.Repo, what string, try func() (bool, error)) error {
	defer showLife(r.Options.Progress, "waiting for "+what)()
	for {
		if done, err := try(); done || err != nil {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(25 * time.Millisecond):
		}
	}
}

// showLife prints a line each minute until it is stopped, since agents' hosts kill a command that is silent for long.
func showLife(out io.Writer, doing string) (stop func()) {
	if out == nil {
		return func() {}
	}
	stopped := make(chan struct{})
	var printer sync.WaitGroup
	printer.Go(func() {
		ticker := time.NewTicker(time.Minute)
		defer ticker.Stop()
		for minutes := 1; ; minutes++ {
			select {
			case <-stopped:
				return
			case <-ticker.C:
				fmt.Fprintf(out, "notch: still %s, after %d min.\n", doing, minutes)
			}
		}
	})
	return func() {
		close(stopped)
		printer.Wait()
	}
}

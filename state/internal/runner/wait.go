package runner

import (
	"context"
	"time"
)

// Await calls try until it returns true or an error. It polls, since there is no system call that waits for the first
// of several locks.
func Await(ctx context.Context, try func() (bool, error)) error {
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

package runner

import (
	"context"
	"time"
)

// Await calls try until that succeeds or fails. It polls, since the kernel has no queue for the first of several locks.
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

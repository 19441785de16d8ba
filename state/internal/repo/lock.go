package repo

import (
	"context"
	"errors"
	"os"
	"time"

	"github.com/gofrs/flock"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/state/errcode"
)

// LockName names a file lock. The kernel frees one when its holder dies, so none is ever stale.
// These are taken in the order listed. Those of a start, a gate and a run are only ever tried, so they cannot deadlock.
type LockName string

const (
	LandingLock   LockName = "landing"   // one landing at a time, its checks included
	ClaimsLock    LockName = "claims"    // talking to the remote about claims
	StateLock     LockName = "state"     // read, decide and write
	WorktreesLock LockName = "worktrees" // git's list of worktrees
)

const statePatience = 30 * time.Second

// Lock queues for a lock. Only the state lock is given up on: the others are
// held for as long as checks and checkouts take.
func (r *Repo) Lock(ctx context.Context, name LockName) (unlock func(), err error) {
	file, err := r.lockFile(name)
	if err != nil {
		return nil, err
	}
	if name == StateLock {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, statePatience)
		defer cancel()
	}
	if err = await(ctx, file); errors.Is(err, context.DeadlineExceeded) {
		return nil, fault.Busy(errcode.Locked, "another notch command has held %s for %s", file.Path(), statePatience).
			WithFix("run the same command again")
	} else if err != nil {
		return nil, err
	}
	return func() { _ = file.Unlock() }, nil
}

// await sleeps in the kernel's queue, where polling would have many waiters take the holder's processor.
func await(ctx context.Context, file *flock.Flock) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if taken, err := file.TryLock(); taken || err != nil {
		return err
	}
	taken := make(chan error)
	go func() {
		select {
		case taken <- file.Lock():
		case <-ctx.Done():
			_ = file.Unlock()
		}
	}()
	select {
	case err := <-taken:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

// TryLock takes a lock only if it is free. unlock may be called either way.
func (r *Repo) TryLock(name LockName) (unlock func(), taken bool, err error) {
	file, err := r.lockFile(name)
	if err != nil {
		return func() {}, false, err
	}
	taken, err = file.TryLock()
	return func() { _ = file.Unlock() }, taken, err
}

func (r *Repo) lockFile(name LockName) (*flock.Flock, error) {
	// Whatever writes takes a lock, so this is where a copy is kept from writing to its original.
	if err := r.Here.RequireOwn(); err != nil {
		return nil, err
	}
	err := os.MkdirAll(r.Private("locks"), 0o777)
	return flock.New(r.Private("locks", string(name)+".lock"), flock.SetPermissions(0o666)), err
}

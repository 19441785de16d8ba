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

// LockName names a file lock under .git/notch/locks. The kernel frees one when its holder dies, so none is ever
// stale. Readers take none.
//
// A command that waits for several takes them in the order of the constants below. Besides those there are:
//   - the lock of `audit --rerun`, a check tree and a turn at the tests, which are taken in that order,
//     after LandingLock, and given back before any other is asked for;
//   - the StartLock of a task, and the GateLock and RunLock of a plan, which local.Store names. They tell a command
//     that is under way from one that was killed, and are only ever tried, so they cannot deadlock.
type LockName string

// The locks that a command waits for, outermost first.
const (
	LandingLock   LockName = "landing"   // one `done` or `sync` at a time, its checks included
	ClaimsLock    LockName = "claims"    // asking the remote about claims, which is never done under StateLock
	StateLock     LockName = "state"     // one transaction at a time: read, decide and write
	WorktreesLock LockName = "worktrees" // git's list of worktrees, which two processes cannot safely change at once
)

const statePatience = 30 * time.Second

// Lock waits for a lock. Only the wait for the state lock times out: the others are held for as long as checks and
// checkouts take.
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
	pulse := r.StartPulse("waiting for another notch command, which holds the " + string(name) + " lock")
	err = await(ctx, file)
	pulse.Stop()
	if errors.Is(err, context.DeadlineExceeded) {
		return nil, fault.Busy(errcode.Locked, "another notch command has held %s for %s", file.Path(), statePatience).
			WithFix("run the same command again")
	}
	if err != nil {
		return nil, err
	}
	return func() { _ = file.Unlock() }, nil
}

// await blocks in the kernel until the lock is free. With many waiters, polling would take CPU time from the holder.
func await(ctx context.Context, file *flock.Flock) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	free, err := file.TryLock()
	if free || err != nil {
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

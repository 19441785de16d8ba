package state

import (
	"context"
	"errors"
	"os"
	"time"

	"github.com/gofrs/flock"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/state/internal/plan"
)

// lockName names a file lock. The kernel frees one when its holder dies, so none is ever stale.
// These are taken in the order listed. Those of a start, a gate and a run are only ever tried, so they cannot deadlock.
type lockName string

const (
	landingLock   lockName = "landing"   // one landing at a time, its checks included
	claimsLock    lockName = "claims"    // talking to the remote about claims
	stateLock     lockName = "state"     // read, decide and write
	worktreesLock lockName = "worktrees" // git's list of worktrees
)

// These are held for as long as one start, one final gate or one `notch run` is under way.
func (l *ledger) startLock(id plan.ID) lockName {
	return lockName("start-" + l.key() + "-" + string(id))
}
func (l *ledger) gateLock() lockName { return lockName("gate-" + l.key()) }
func (l *ledger) runLock() lockName  { return lockName("run-" + l.key()) }

const statePatience = 30 * time.Second

// lock queues for a lock. Only the state lock is given up on: the others are
// held for as long as checks and checkouts take.
func (r *Repo) lock(ctx context.Context, name lockName) (unlock func(), err error) {
	file, err := r.lockFile(name)
	if err != nil {
		return nil, err
	}
	if name == stateLock {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, statePatience)
		defer cancel()
	}
	if err = await(ctx, file); errors.Is(err, context.DeadlineExceeded) {
		return nil, fault.New(fault.Busy, "locked", "another notch command has held %s for %s", file.Path(), statePatience).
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

// tryLock takes a lock only if it is free. unlock may be called either way.
func (r *Repo) tryLock(name lockName) (unlock func(), taken bool, err error) {
	file, err := r.lockFile(name)
	if err != nil {
		return func() {}, false, err
	}
	taken, err = file.TryLock()
	return func() { _ = file.Unlock() }, taken, err
}

func (r *Repo) lockFile(name lockName) (*flock.Flock, error) {
	// Whatever writes takes a lock, so this is where a copy is kept from writing to its original.
	if err := r.here.RequireOwn(); err != nil {
		return nil, err
	}
	err := os.MkdirAll(r.private("locks"), 0o777)
	return flock.New(r.private("locks", string(name)+".lock"), flock.SetPermissions(0o666)), err
}

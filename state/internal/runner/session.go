package runner

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"

	"github.com/notch/notch/internal/disk"
	"github.com/notch/notch/state/internal/flow/evidence"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/repo"
	"github.com/notch/notch/state/internal/results"
)

// Session runs checks one after another in one folder. They share a slot and a port, which no other session has.
type Session struct {
	// Task is given to the checks as NOTCH_TASK.
	Task plan.ID
	// Only holds the tests that are wanted of the next check, or nil for all.
	Only []results.Test

	job Job
	dir string
	// siblings holds the roots of the other check trees, whose code a check may load no more than home's.
	siblings   []string
	slot, port int
	slotLock   disk.Lock
	pulse      *repo.Pulse
	// endTurn is nil until the session has its turn at the tests.
	endTurn func()
}

// The ports lie below the kernel's range of ephemeral ports.
const (
	firstPort    = 20000
	portsPerSlot = 10
	slots        = 1200
)

const slotSuffix = ".notch-slot"

// Open takes the lowest slot that is free among this user's repositories, since two clones of one project would
// share a database too. The caller closes the session, before it opens another.
func Open(ctx context.Context, job Job, dir string) (*Session, error) {
	folder, err := job.Snapshot.Repo.Cache("slots")
	if err != nil {
		return nil, job.BadCache(err)
	}
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return nil, job.BadCache(err)
	}
	// Another user's cache hands out the same slots, and should not hand out the same ports.
	offset := int(crc32.ChecksumIEEE([]byte(folder)) % slots)
	for slot := range slots {
		lock, free, err := disk.TryLock(filepath.Join(folder, strconv.Itoa(slot)+slotSuffix))
		if err != nil {
			return nil, job.BadCache(err)
		}
		if !free {
			continue
		}
		if port, found := freePort(ctx, firstPort+(offset+slot)%slots*portsPerSlot); found {
			s := &Session{Task: job.task(), job: job, dir: dir, slot: slot, port: port, slotLock: lock}
			s.pulse = job.Snapshot.Repo.StartPulse("preparing the checks")
			return s, nil
		}
		lock.Release()
	}
	return nil, fmt.Errorf("no port from %d to %d is free for a check", firstPort, firstPort+slots*portsPerSlot-1)
}

// ClearSlots deletes the files of the slots that are free.
func ClearSlots(r *repo.Repo) {
	folder, err := r.Cache("slots")
	if err != nil {
		return
	}
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		if !strings.HasSuffix(entry.Name(), slotSuffix) {
			continue
		}
		file := filepath.Join(folder, entry.Name())
		if lock, free, _ := disk.TryLock(file); free {
			_ = os.Remove(file)
			lock.Release()
		}
	}
}

// freePort returns the first of a slot's ports on which nothing listens.
func freePort(ctx context.Context, first int) (int, bool) {
	for port := first; port < first+portsPerSlot; port++ {
		listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:"+strconv.Itoa(port))
		if err == nil {
			_ = listener.Close()
		}
		// Any other error, as in a sandbox that forbids listening, must not stop a check that needs no port.
		if !errors.Is(err, syscall.EADDRINUSE) {
			return port, true
		}
	}
	return 0, false
}

// MoveTo has the next checks run in one of several check trees.
func (s *Session) MoveTo(dir string, trees []string) { s.dir, s.siblings = dir, trees }

// Close frees the slot, and ends the turn.
func (s *Session) Close() {
	if s.endTurn != nil {
		s.endTurn()
	}
	s.slotLock.Release()
	s.pulse.Stop()
}

// runsNoTests reports whether the check only prepares, reads or compiles files. One with a name of the project's own
// may do anything.
func runsNoTests(name evidence.CheckName) bool {
	return name == evidence.CheckSetup || name == evidence.CheckFormat || name == evidence.CheckLint ||
		name == evidence.CheckBuild
}

// checkedRepository is the variable that names the git directory of the repository whose check is running.
const checkedRepository = "NOTCH_CHECKING"

// StartedByCheck reports whether this process was started by one of the repository's checks. It must then not wait for
// that check's locks.
func StartedByCheck(r *repo.Repo) bool { return os.Getenv(checkedRepository) == r.Home.CommonDir }

// AwaitTurn waits, before a check that may run tests, until fewer than checks.parallel sessions of the repository
// are running theirs. The turn lasts until Close, so that nobody comes between e2e_setup and e2e.
func (s *Session) AwaitTurn(ctx context.Context, name evidence.CheckName) error {
	r := s.job.Snapshot.Repo
	if s.endTurn != nil || runsNoTests(name) || StartedByCheck(r) {
		return nil
	}
	s.pulse.Say("waiting for another test command of this repository; checks.parallel says how many may run at once")
	return Await(ctx, func() (bool, error) {
		for n := range max(s.job.Settings.Checks.Parallel, 1) {
			unlock, taken, err := r.TryLock(repo.LockName(fmt.Sprintf("tests-%d", n)))
			if taken {
				s.endTurn = unlock
			}
			if taken || err != nil {
				return taken, err
			}
		}
		return false, nil
	})
}

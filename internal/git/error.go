package git

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/notch/notch/internal/disk"
	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state/errcode"
)

// Error is a git command that failed.
type Error struct {
	Command string
	Exit    int
	Output  string // what git and its hooks said
}

func (e *Error) Error() string { return fmt.Sprintf("git %s failed: %s", e.Command, e.Output) }

// metLock reports whether another git held the index or a ref, or moved the ref meanwhile.
func (e *Error) metLock() bool {
	return strings.Contains(e.Output, "index.lock") || strings.Contains(e.Output, "cannot lock ref 'HEAD'")
}

// exitedWithOne reports whether git exited with status 1, which is how its queries say "no" or "not found".
func exitedWithOne(err error) bool { return exitedWith(err, 1) }

func exitedWith(err error, status int) bool {
	failed, ok := errors.AsType[*Error](err)
	return ok && failed.Exit == status
}

// IndexLocked returns the refusal that a command which needs the index would meet, or nil.
func (c Checkout) IndexLocked() error { return c.locked(nil) }

// locked returns a refusal that names the index's lock file if that exists, and otherwise err.
func (c Checkout) locked(err error) error {
	lock := filepath.Join(c.GitDir, "index.lock")
	if !disk.Exists(lock) {
		return err
	}
	return fault.Busy(errcode.IndexLocked,
		"%s exists: another git command is running, or one crashed. "+
			"Wait and try again; remove it only if no git is running", lock).
		WithFix("rm %s", shell.Quote(lock))
}

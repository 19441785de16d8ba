// Package shield restores home's git hooks and git config after a check has run, or a worktree was made. Every worktree
// shares them, so an install script that sets up a hook manager in a task's tree would otherwise turn the user's hooks
// off.
//
// There is no way to tell whether the check or the user changed a file. So every file is saved before it is restored,
// and the user is told its name.
package shield

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
	"github.com/google/renameio/v2/maybe"

	"github.com/notch/notch/internal/disk"
	"github.com/notch/notch/internal/git"
)

// pulse is how often a running check updates the baseline's modification time.
const pulse = time.Second

// Shield covers one repository. Overlapping checks share one baseline, so that a later check cannot record an earlier
// one's damage as the original state.
type Shield struct {
	Home git.Checkout
	// Dir is a folder of its own, under the git directory.
	Dir string
	// ForCheckout says that what runs under the shield is the user's post-checkout hook.
	ForCheckout bool
}

// Repair is what was put back. The zero value is nothing.
type Repair struct {
	// Names are those of the files, and the keys of the config.
	Names []string
	// Saved is the folder that holds the replaced versions.
	Saved string
}

// Raised is the shield over one running check.
type Raised struct {
	// Earlier is what Raise restored after an earlier check that was killed.
	Earlier Repair

	shield    Shield
	hooksPath string
	running   *flock.Flock
	lowered   chan struct{}
}

func (s Shield) baselinePath() string { return filepath.Join(s.Dir, "baseline.json") }

// lock returns a lock that the kernel frees when its holder dies.
func (s Shield) lock(name string) *flock.Flock {
	return flock.New(filepath.Join(s.Dir, name+".lock"), flock.SetPermissions(0o666))
}

// lockBaseline waits until nobody else reads or writes the baseline.
func (s Shield) lockBaseline() (*flock.Flock, error) {
	if err := os.MkdirAll(s.Dir, 0o777); err != nil {
		return nil, err
	}
	turn := s.lock("turn")
	return turn, turn.Lock()
}

// idle reports whether no check is running. The answer stays valid while the caller holds the lock from lockBaseline.
func (s Shield) idle() (bool, error) {
	running := s.lock("running")
	defer running.Close()
	return running.TryLock()
}

// Raise notes the hooks and the config before a check. The caller must call Lower, however the check ends.
func (s Shield) Raise(ctx context.Context) (*Raised, error) {
	turn, err := s.lockBaseline()
	if err != nil {
		return nil, err
	}
	defer turn.Close()
	r := &Raised{shield: s, running: s.lock("running"), lowered: make(chan struct{})}
	r.Earlier, err = s.repairIfAbandoned(ctx)
	if err != nil {
		return nil, err
	}
	before, err := s.load()
	if errors.Is(err, fs.ErrNotExist) {
		before, err = s.create(ctx)
	}
	if err != nil {
		return nil, err
	}
	r.hooksPath = before.HooksPath
	if err := r.running.RLock(); err != nil {
		return nil, err
	}
	go r.keepTimeFresh()
	return r, nil
}

// keepTimeFresh keeps the baseline's time fresh, so that after a kill it says when the check ended.
func (r *Raised) keepTimeFresh() {
	ticker := time.NewTicker(pulse)
	defer ticker.Stop()
	for {
		select {
		case now := <-ticker.C:
			_ = os.Chtimes(r.shield.baselinePath(), now, now)
		case <-r.lowered:
			return
		}
	}
}

// SetupEnv returns the variables that ask hook managers to install nothing. They also turn those managers' hooks off,
// so they are for setup alone: a lint check may be `lefthook run pre-commit`.
func (r *Raised) SetupEnv() []string {
	env := []string{"SKIP_INSTALL_SIMPLE_GIT_HOOKS=1", "HUSKY_SKIP_INSTALL=1"}
	// Where home has husky already, its install changes no setting, and is what gives the new tree its hooks.
	if filepath.IsAbs(r.hooksPath) || !strings.HasSuffix(r.hooksPath, "/_") && r.hooksPath != ".husky" {
		env = append(env, "HUSKY=0")
	}
	return env
}

// Lower puts back what has changed since the baseline. After an error, Recover tries again.
func (r *Raised) Lower(ctx context.Context) (Repair, error) {
	defer r.running.Close()
	close(r.lowered)
	s := r.shield
	turn, err := s.lockBaseline()
	if err != nil {
		return Repair{}, err
	}
	defer turn.Close()
	if err := r.running.Unlock(); err != nil {
		return Repair{}, err
	}
	return s.repair(ctx, time.Time{})
}

// Recover restores what a killed check has left changed. If no check was killed, it costs one stat call.
func (s Shield) Recover(ctx context.Context) (Repair, error) {
	if _, err := os.Stat(s.baselinePath()); errors.Is(err, fs.ErrNotExist) {
		return Repair{}, nil
	}
	turn, err := s.lockBaseline()
	if err != nil {
		return Repair{}, err
	}
	defer turn.Close()
	return s.repairIfAbandoned(ctx)
}

func (s Shield) repairIfAbandoned(ctx context.Context) (Repair, error) {
	info, err := os.Stat(s.baselinePath())
	if err != nil {
		return Repair{}, disk.IgnoreAbsence(err)
	}
	idle, err := s.idle()
	if err != nil || !idle {
		return Repair{}, err
	}
	return s.repair(ctx, info.ModTime().Add(2*pulse))
}

// repair restores the baseline, which the last check to end then removes. ended is zero, unless the check was killed.
func (s Shield) repair(ctx context.Context, ended time.Time) (Repair, error) {
	before, err := s.load()
	if err != nil {
		return Repair{}, disk.IgnoreAbsence(err)
	}
	r := restorer{home: s.Home, before: before, ended: ended, saveIn: filepath.Join(s.Dir, "replaced")}
	if err := r.restore(ctx); err != nil {
		return r.Repair, err
	}
	idle, err := s.idle()
	if err != nil || !idle {
		return r.Repair, err
	}
	return r.Repair, os.Remove(s.baselinePath())
}

// load discards a baseline that is damaged, or that came with a copy of the repository and names the original's files.
func (s Shield) load() (baseline, error) {
	var b baseline
	data, err := os.ReadFile(s.baselinePath())
	if err != nil {
		return b, err
	}
	if json.Unmarshal(data, &b) == nil && b.Repository == s.Home.CommonDir {
		return b, nil
	}
	if err := os.Remove(s.baselinePath()); err != nil {
		return b, err
	}
	return b, fs.ErrNotExist
}

func (s Shield) create(ctx context.Context) (baseline, error) {
	b, err := takeBaseline(ctx, s.Home)
	if err != nil {
		return b, err
	}
	b.ForCheckout = s.ForCheckout
	data, err := json.Marshal(b)
	if err != nil {
		return b, err
	}
	// The config may hold credentials, so no one may read this who cannot read that.
	return b, maybe.WriteFile(s.baselinePath(), data, b.Files[b.Configs[0]].Mode.Perm()|0o600)
}

// Package repo owns the repository as one command sees it: the checkout that it runs in, the one that keeps the
// state (home), notch.toml, confined access to home's files, and the locks. It reads no plan's tasks.
package repo

import (
	"errors"
	"io"
	"io/fs"
	"path/filepath"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/internal/limit"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/config"
	"github.com/notch/notch/state/internal/parsed"
	"github.com/notch/notch/state/internal/reply"
)

// Options say where, on which plan and as whom a command runs.
type Options struct {
	// Dir is the working directory. Empty means the process's.
	Dir string
	// Plan is a plan's name or path. Empty means the plan of the worktree that Dir is in, or the one open plan.
	Plan string
	// Actor is recorded with each event. Empty means git's user name.
	Actor string
	// Stepwise has each command do its own stage alone, for a caller that commits, logs and lands when it chooses.
	// No reply then carries a brief.
	Stepwise bool
	// Progress gets a line each minute while a check runs, or waits for its turn. It may be nil.
	Progress io.Writer
}

// Repo is a folder with plans, as seen from one working directory. It is safe for concurrent use.
type Repo struct {
	Options Options
	Dir     string
	InGit   bool
	Here    git.Checkout // the checkout that holds Dir
	Home    git.Checkout // where state is kept: Here, unless that is a task's worktree
	Bound   *Binding     // the task whose worktree Here is, or nil

	Config    *config.Config
	ConfigErr error // kept until it matters: a commit that touches no plan passes a broken notch.toml
	HasConfig bool

	Memo *parsed.Memo

	actor, gitVersion *answer
}

// Open finds the repository and reads its notch.toml. Outside a git repository only the reading methods work.
func Open(options Options) (*Repo, error) {
	dir, err := filepath.Abs(options.Dir)
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if err != nil {
		return nil, reply.Explain(fault.BadInput(errcode.NoDirectory, "the working directory cannot be used: %v", err).
			WithFix("cd to a folder of the repository"))
	}
	r := &Repo{Options: options, Dir: dir, Memo: &parsed.Memo{}, actor: &answer{}, gitVersion: &answer{}}
	r.Here, r.InGit = git.Find(dir)
	if r.InGit {
		relinkCopies(r.Here)
	} else {
		r.Here.Root = dir
	}
	r.Home, r.Bound = HomeOf(r.Here)
	r.ReadConfig()
	return r, nil
}

// ReadConfig reads notch.toml again. If it cannot, ConfigErr says why and Config holds the defaults.
func (r *Repo) ReadConfig() {
	data, err := r.Read(config.FileName)
	r.HasConfig = !errors.Is(err, fs.ErrNotExist)
	switch {
	case limit.Exceeded(err) != nil:
		r.ConfigErr = config.TooLarge()
	case r.HasConfig && err != nil:
		r.ConfigErr = err
	default:
		r.Config, r.ConfigErr = config.Parse(data)
	}
	if r.ConfigErr != nil {
		r.Config, _ = config.Parse(nil)
	}
}

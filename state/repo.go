package state

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/internal/limit"
	"github.com/notch/notch/state/internal/config"
	"github.com/notch/notch/state/internal/history"
	"github.com/notch/notch/state/internal/parsed"
	"github.com/notch/notch/state/internal/plan"
)

// Options say where, on which plan and as whom a command runs.
type Options struct {
	// Dir is the working directory. Empty means the process's.
	Dir string
	// Plan is a plan's name or path. Empty means the plan of the worktree that Dir is in, or the one open plan.
	Plan string
	// Actor is recorded with each event. Empty means git's user name.
	Actor string
}

// Repo is a folder with plans, as seen from one working directory. It is safe for concurrent use.
type Repo struct {
	options Options
	dir     string
	inGit   bool
	here    git.Checkout // the checkout that holds dir
	home    git.Checkout // where state is kept: here, unless here is a task's worktree
	bound   *binding     // the task whose worktree here is

	config    *config.Config
	configErr error // kept until it matters: a commit that touches no plan passes a broken notch.toml
	hasConfig bool

	memo *parsed.Memo

	// These ask git once.
	actor, gitVersion func() (string, error)
}

// Open finds the repository and reads its notch.toml. Outside a git repository only the reading methods work.
func Open(options Options) (*Repo, error) {
	dir, err := filepath.Abs(options.Dir)
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if err != nil {
		return nil, explain(fault.New(fault.BadInput, "no_directory", "the working directory cannot be used: %v", err).
			WithFix("cd to a folder of the repository"))
	}
	r := &Repo{options: options, dir: dir, memo: &parsed.Memo{}}
	r.here, r.inGit = git.Find(dir)
	if r.inGit {
		relinkCopies(r.here)
	} else {
		r.here.Root = dir
	}
	r.home, r.bound = homeOf(r.here)
	r.actor, r.gitVersion = sync.OnceValues(r.identify), sync.OnceValues(r.home.Version)
	r.readConfig()
	return r, nil
}

func (r *Repo) readConfig() {
	data, err := r.read(config.FileName)
	r.hasConfig = !errors.Is(err, fs.ErrNotExist)
	switch {
	case limit.Exceeded(err) != nil:
		r.configErr = config.TooLarge()
	case r.hasConfig && err != nil:
		r.configErr = err
	default:
		r.config, r.configErr = config.Parse(data)
	}
	if r.configErr != nil {
		r.config, _ = config.Parse(nil)
	}
}

// patterns returns the patterns of the governed plans.
func (r *Repo) patterns() []string { return history.Patterns(r.config) }

// governedPlans returns the plans of home that notch.toml governs.
func (r *Repo) governedPlans() ([]plan.Location, error) { return r.discover(r.patterns()...) }

// discover returns the plans of home that match one of the patterns.
func (r *Repo) discover(patterns ...string) ([]plan.Location, error) {
	return plan.Discover(os.DirFS(r.home.Root), patterns)
}

// outsideHome reports whether a slash path is that of a plan outside home, or of one of its files.
func outsideHome(name string) bool { return filepath.IsAbs(filepath.FromSlash(name)) }

// path returns where a slash path of home is. Only a plan outside home has an absolute one.
func (r *Repo) path(name string) string {
	if name = filepath.FromSlash(name); filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(r.home.Root, name)
}

func (r *Repo) read(name string) ([]byte, error) {
	if err := r.confine(name); err != nil {
		return nil, err
	}
	return limit.ReadFile(r.path(name))
}

func (r *Repo) exists(name string) bool {
	_, err := os.Lstat(r.path(name))
	return err == nil
}

// within returns the slash path of target inside root.
func within(root, target string) (string, bool) {
	relative, err := filepath.Rel(root, target)
	return filepath.ToSlash(relative), err == nil && filepath.IsLocal(relative)
}

func matchesAny(patterns []string, file string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool { return doublestar.MatchUnvalidated(pattern, file) })
}

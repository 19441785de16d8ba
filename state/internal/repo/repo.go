package repo

import (
	"context"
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
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/config"
	"github.com/notch/notch/state/internal/history"
	"github.com/notch/notch/state/internal/parsed"
	"github.com/notch/notch/state/internal/plan"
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
}

// Repo is a folder with plans, as seen from one working directory. It is safe for concurrent use.
type Repo struct {
	Options Options
	Dir     string
	InGit   bool
	Here    git.Checkout // the checkout that holds dir
	Home    git.Checkout // where state is kept: here, unless here is a task's worktree
	Bound   *Binding     // the task whose worktree here is

	Config    *config.Config
	ConfigErr error // kept until it matters: a commit that touches no plan passes a broken notch.toml
	HasConfig bool

	Memo *parsed.Memo

	actor, gitVersion *answer
}

// answer is what git said to a question that is asked only once.
type answer struct {
	once sync.Once
	text string
	err  error
}

// Actor returns who makes a transition, or why none can be made here.
func (r *Repo) Actor(ctx context.Context) (string, error) {
	r.actor.once.Do(func() { r.actor.text, r.actor.err = r.identify(ctx) })
	return r.actor.text, r.actor.err
}

// GitVersion returns git's version, with an error if it is too old.
func (r *Repo) GitVersion(ctx context.Context) (string, error) {
	r.gitVersion.once.Do(func() { r.gitVersion.text, r.gitVersion.err = r.Home.Version(ctx) })
	return r.gitVersion.text, r.gitVersion.err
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

// Patterns returns the patterns of the governed plans.
func (r *Repo) Patterns() []string { return history.Patterns(r.Config) }

// GovernedPlans returns the plans of home that notch.toml governs.
func (r *Repo) GovernedPlans() ([]plan.Location, error) { return r.Discover(r.Patterns()...) }

// Discover returns the plans of home that match one of the patterns.
func (r *Repo) Discover(patterns ...string) ([]plan.Location, error) {
	return plan.Discover(os.DirFS(r.Home.Root), patterns)
}

// OutsideHome reports whether a slash path is that of a plan outside home, or of one of its files.
func OutsideHome(name string) bool { return filepath.IsAbs(filepath.FromSlash(name)) }

// Path returns where a slash path of home is. Only a plan outside home has an absolute one.
func (r *Repo) Path(name string) string {
	if name = filepath.FromSlash(name); filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(r.Home.Root, name)
}

func (r *Repo) Read(name string) ([]byte, error) {
	if err := r.Confine(name); err != nil {
		return nil, err
	}
	return limit.ReadFile(r.Path(name))
}

// Move renames a file or a folder of home, and makes the folders above its new place.
func (r *Repo) Move(from, to string) error {
	if err := os.MkdirAll(filepath.Dir(r.Path(to)), 0o777); err != nil {
		return err
	}
	return os.Rename(r.Path(from), r.Path(to))
}

func (r *Repo) Exists(name string) bool {
	_, err := os.Lstat(r.Path(name))
	return err == nil
}

func MatchesAny(patterns []string, file string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool { return doublestar.MatchUnvalidated(pattern, file) })
}

// Private returns a path among notch's files under the git directory.
func (r *Repo) Private(elements ...string) string {
	return filepath.Join(append([]string{r.Home.CommonDir, "notch"}, elements...)...)
}

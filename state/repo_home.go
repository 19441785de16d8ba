package state

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state/internal/config"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/plan"
)

func (r *Repo) requireRepository() error {
	if r.inGit {
		return nil
	}
	return fault.New(fault.BadInput, "no_repository", "%s is not in a git repository, and notch keeps its state in one", r.dir).WithFix("git init")
}

func (r *Repo) requireGit() error {
	if err := r.requireRepository(); err != nil {
		return err
	}
	_, err := r.gitVersion()
	return err
}

// identify returns the actor of a transition, once it is sure that one can be made at all.
func (r *Repo) identify() (string, error) {
	if err := r.requireRepository(); err != nil {
		return "", err
	}
	if err := r.here.RequireOwn(); err != nil {
		return "", err
	}
	if !r.hasConfig {
		if _, err := r.homeHead(); err != nil {
			return "", err
		}
		return "", fault.New(fault.BadInput, "not_initialized", "there is no %s in %s", config.FileName, r.home.Root).WithFix("notch init")
	}
	if r.options.Actor != "" {
		return r.options.Actor, nil
	}
	return r.home.UserName()
}

// requireWriter refuses a command that could not go on to run git and commit.
func (r *Repo) requireWriter() error {
	if err := r.requireRepository(); err != nil {
		return err
	}
	version := meanwhile(r.gitVersion)
	_, err := r.actor()
	if _, unfit := version(); unfit != nil {
		return unfit
	}
	return err
}

const firstCommit = `git add -A && git commit -m "First commit"`

// homeHead returns home's branch and commit, or why state cannot change there now.
func (r *Repo) homeHead() (git.Head, error) {
	root := shell.Quote(r.home.Root)
	if operation := r.home.Operation(); operation != "" {
		return git.Head{}, fault.New(fault.Refused, "home_busy", "a %s is under way in %s. Finish or abort it first", operation, r.home.Root).
			WithFix("git -C %s %s --continue", root, operation)
	}
	head, err := r.home.Head()
	switch {
	case err != nil:
		return head, err
	case head.Commit == "":
		return head, fault.New(fault.BadInput, "no_commit", "the repository has no commit yet, and a task starts from one").WithFix("%s", firstCommit)
	case head.Branch == "":
		return head, fault.New(fault.Refused, "wrong_branch", "%s is on no branch (detached HEAD), so there is none to record state on", r.home.Root).
			WithFix("git -C %s switch -", root)
	}
	return head, nil
}

// requireHome refuses to move a task anywhere but where it was started. A
// branch that has since been renamed or deleted holds no task to itself.
func (l *ledger) requireHome(state flow.Task, head git.Head) error {
	if state.InFlight() && !l.holds(plan.ID(state.ID)) {
		return l.claimedAbroad(plan.ID(state.ID))
	}
	place := l.sites[plan.ID(state.ID)]
	branch := place.HomeBranch
	if state.InFlight() {
		branch = state.Claim.Home
	}
	if branch == "" || branch == head.Branch {
		return nil
	}
	if _, exists, err := l.repo.home.Branch(branch); err != nil || !exists {
		return err
	}
	if other, ok := git.At(place.Home); place.Home != "" && ok && other.Root != l.repo.home.Root && other.CommonDir == l.repo.home.CommonDir {
		return fault.New(fault.Busy, "claimed", "task %s was started in another checkout, %s, on branch %s", state.ID, other.Root, branch).
			WithFix("notch -C %s next", shell.Quote(other.Root))
	}
	return fault.New(fault.Refused, "wrong_branch", "task %s was started on branch %s, and %s is now on %s", state.ID, branch, l.repo.home.Root, head.Branch).
		WithFix("git -C %s switch %s", shell.Quote(l.repo.home.Root), shell.AfterOptions(branch))
}

// requireEditable refuses a plan whose marks cannot be written safely.
func (l *ledger) requireEditable() error {
	if outsideHome(l.File) {
		return fault.New(fault.BadInput, "plan_outside", "%s lies outside the repository at %s, so it can only be read", l.File, l.repo.home.Root).
			WithFix("cd %s", shell.Quote(filepath.Dir(l.File)))
	}
	errs := l.plan.Errors()
	if i := slices.IndexFunc(errs, func(d plan.Diagnostic) bool { return d.Code == plan.CodeConflictMarkers }); i >= 0 {
		return fault.New(fault.BadInput, "bad_plan", "%s:%d: %s", l.File, errs[i].Line, errs[i].Message).WithFix("notch lint")
	}
	if l.plan.Positional {
		return fault.New(fault.Refused, "no_ids", "the tasks in %s have no IDs, and a journal needs one that stays when tasks move", l.File).
			WithFix("notch lint --fix")
	}
	return l.requireStateCheckedOut()
}

// requireNoLink refuses to write through a symlink, which git would not commit and which may lead out of the repository.
func (r *Repo) requireNoLink(name string) error {
	for path := r.path(name); path != r.home.Root && path != filepath.Dir(path); path = filepath.Dir(path) {
		info, err := os.Lstat(path)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return err
		}
		if info.Mode()&fs.ModeSymlink != 0 {
			return fault.New(fault.BadInput, "symlink", "%s is a symbolic link, and state files must be plain files of the repository", path).
				WithFix("replace the link with what it points to")
		}
	}
	return nil
}

// stashCommand names its paths, since a plain stash would take the journals' newest lines along.
func (r *Repo) stashCommand(names []string) string {
	return "git -C " + shell.Quote(r.home.Root) + " stash push --all -- " + shell.Pathspecs(names[:min(len(names), 20)]...)
}

package repo

import (
	"context"

	"github.com/notch/notch/internal/background"
	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/config"
)

func (r *Repo) RequireRepository() error {
	if r.InGit {
		return nil
	}
	return fault.BadInput(errcode.NoRepository, "%s is not in a git repository, and notch keeps its state in one", r.Dir).WithFix("git init")
}

func (r *Repo) RequireGit(ctx context.Context) error {
	if err := r.RequireRepository(); err != nil {
		return err
	}
	_, err := r.GitVersion(ctx)
	return err
}

// identify returns the actor of a transition, once it is sure that one can be made at all.
func (r *Repo) identify(ctx context.Context) (string, error) {
	if err := r.RequireRepository(); err != nil {
		return "", err
	}
	if err := r.Here.RequireOwn(); err != nil {
		return "", err
	}
	if !r.HasConfig {
		if _, err := r.HomeHead(ctx); err != nil {
			return "", err
		}
		return "", fault.BadInput(errcode.NotInitialized, "there is no %s in %s", config.FileName, r.Home.Root).WithFix("notch init")
	}
	if r.Options.Actor != "" {
		return r.Options.Actor, nil
	}
	return r.Home.Config().UserName(ctx)
}

// RequireWriter refuses a command that could not go on to run git and commit.
func (r *Repo) RequireWriter(ctx context.Context) error {
	if err := r.RequireRepository(); err != nil {
		return err
	}
	version := background.Start(func() (string, error) { return r.GitVersion(ctx) })
	_, err := r.Actor(ctx)
	if _, unfit := version(); unfit != nil {
		return unfit
	}
	return err
}

const FirstCommit = `git add -A && git commit -m "First commit"`

// HomeHead returns home's branch and commit, or why state cannot change there now.
func (r *Repo) HomeHead(ctx context.Context) (git.Head, error) {
	root := shell.Quote(r.Home.Root)
	if operation := r.Home.Operation(ctx); operation != "" {
		return git.Head{}, fault.Refused(errcode.HomeBusy, "a %s is under way in %s. Finish or abort it first", operation, r.Home.Root).
			WithFix("git -C %s %s --continue", root, operation)
	}
	head, err := r.Home.Head(ctx)
	switch {
	case err != nil:
		return head, err
	case head.Commit == "":
		return head, fault.BadInput(errcode.NoCommit, "the repository has no commit yet, and a task starts from one").WithFix("%s", FirstCommit)
	case head.Branch == "":
		return head, fault.Refused(errcode.WrongBranch, "%s is on no branch (detached HEAD), so there is none to record state on", r.Home.Root).
			WithFix("git -C %s switch -", root)
	}
	return head, nil
}

// StashCommand names its paths, since a plain stash would take the journals' newest lines along.
func (r *Repo) StashCommand(names []string) string {
	return "git -C " + shell.Quote(r.Home.Root) + " stash push --all -- " + shell.Pathspecs(names[:min(len(names), 20)]...)
}

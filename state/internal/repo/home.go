package repo

import (
	"context"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state/errcode"
)

// RequireRepository refuses a working directory outside git.
func (r *Repo) RequireRepository() error {
	if r.InGit {
		return nil
	}
	return fault.BadInput(errcode.NoRepository, "%s is not in a git repository, and notch keeps its state in one",
		r.Dir).WithFix("git init")
}

// RequireGit refuses a working directory outside git, and a git that is too old.
func (r *Repo) RequireGit(ctx context.Context) error {
	if err := r.RequireRepository(); err != nil {
		return err
	}
	_, err := r.GitVersion(ctx)
	return err
}

// FirstCommit is the command that gives a new repository a commit to start tasks from.
const FirstCommit = `git add -A && git commit -m "First commit"`

// HomeHead returns home's branch and commit, or why state cannot change there now.
func (r *Repo) HomeHead(ctx context.Context) (git.Head, error) {
	root := shell.Quote(r.Home.Root)
	if operation := r.Home.Operation(ctx); operation != "" {
		refusal := fault.Refused(errcode.HomeBusy, "a %s is under way in %s. Finish or abort it first",
			operation, r.Home.Root)
		if conflicts, _ := r.Home.Conflicts(ctx); operation == git.Reverting && len(conflicts) > 0 {
			return git.Head{}, refusal.WithFix("notch sync --continue")
		}
		return git.Head{}, refusal.WithFix("git -C %s %s --continue", root, operation)
	}
	head, err := r.Home.Head(ctx)
	switch {
	case err != nil:
		return head, err
	case head.Commit == "":
		return head, fault.BadInput(errcode.NoCommit, "the repository has no commit yet, and a task starts from one").
			WithFix("%s", FirstCommit)
	case head.Branch == "":
		return head, r.refuseDetached(ctx, head.Commit)
	}
	return head, nil
}

// StashCommand returns the command that stashes some files of home, and no others.
func (r *Repo) StashCommand(names []string) string {
	paths := shell.Pathspecs(names[:min(len(names), 20)]...)
	return "git -C " + shell.Quote(r.Home.Root) + " stash push --all -- " + paths
}

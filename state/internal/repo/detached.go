package repo

import (
	"context"
	"io/fs"
	"maps"
	"os"
	"slices"

	"github.com/notch/notch/internal/disk"
	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/internal/git/worktrees"
	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state/errcode"
)

// refuseDetached has a Fix that leads to a branch, and leaves no commit behind without one.
func (r *Repo) refuseDetached(ctx context.Context, at git.OID) error {
	refusal := fault.Refused(errcode.WrongBranch, "%s is on no branch (detached HEAD), "+
		"so there is none to record state on", r.Home.Root)
	inHome := "git -C " + shell.Quote(r.Home.Root)
	spare := "detached-" + at.Short()
	branch := r.branchToReturnTo(ctx)
	if branch == "" {
		return refusal.WithFix("%s switch -c %s", inHome, spare)
	}
	if unheld, _ := r.Home.Commits().Unheld(ctx, at); len(unheld) > 0 {
		refusal.Message += ". No branch has the commits that were made here, so " + spare + " is to keep them"
		return refusal.WithFix("%s branch %s && %s switch %s", inHome, spare, inHome, shell.AfterOptions(branch))
	}
	return refusal.WithFix("%s switch %s", inHome, shell.AfterOptions(branch))
}

// branchToReturnTo returns a branch that home can check out: that of a task in flight, else the last that it had,
// else any. It is empty if there is none.
func (r *Repo) branchToReturnTo(ctx context.Context) string {
	free, _ := r.Home.Refs().Branches(ctx)
	trees, _ := worktrees.List(ctx, r.Home)
	for _, tree := range trees {
		delete(free, tree.Branch)
	}
	visited, _ := r.Home.Refs().Visited(ctx)
	usual := []string{"main", "master"}
	for _, name := range slices.Concat(r.homeBranches(), visited, usual, slices.Sorted(maps.Keys(free))) {
		if free[name] != "" {
			return name
		}
	}
	return ""
}

// homeBranches returns the branches on which home has tasks in flight, by the files of package local.
func (r *Repo) homeBranches() []string {
	type place struct {
		Home   string `json:"home"`
		Branch string `json:"home_branch"`
	}
	var branches []string
	files, _ := fs.Glob(os.DirFS(r.Private("sites")), "*/*.json")
	for _, file := range files {
		if task, _ := disk.ReadNote[place](r.Private("sites", file)); task.Home == r.Home.Root {
			branches = append(branches, task.Branch)
		}
	}
	return branches
}

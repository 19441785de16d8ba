package land

import (
	"context"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/git/worktrees"
	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/store"
	"github.com/notch/notch/state/internal/transition"
)

// moveOnto makes a branch the task's home. It must be the one that is checked out, since notch switches none.
func moveOnto(ctx context.Context, s *store.Snapshot, id plan.ID, branch string) (*store.Snapshot, error) {
	home := s.Repo.Home
	head, err := home.Head(ctx)
	if err != nil {
		return nil, err
	}
	if branch != head.Branch {
		return nil, refuseOnto(ctx, s, id, branch)
	}
	state, err := s.TaskState(id)
	if err != nil {
		return nil, err
	}
	if err := s.RequireOwnCheckout(state); err != nil {
		return nil, err
	}
	return transition.MoveHere(ctx, s, id)
}

func refuseOnto(ctx context.Context, s *store.Snapshot, id plan.ID, branch string) error {
	home := s.Repo.Home
	branches, err := home.Refs().Branches(ctx)
	if err != nil {
		return err
	}
	trees, err := worktrees.List(ctx, home)
	if err != nil {
		return err
	}
	if branches[branch] == "" {
		return fault.BadInput(errcode.Usage, "--onto takes a local branch, and there is none called %q", branch).
			WithFix("git -C %s branch --list", shell.Quote(home.Root))
	}
	for _, tree := range trees {
		if tree.Branch == branch {
			return fault.Refused(errcode.WrongBranch, "%s is checked out in %s, and task %s lands in %s",
				branch, tree.Path, id, home.Root).WithFix("notch done %s", id)
		}
	}
	return fault.Refused(errcode.WrongBranch, "a task lands on the branch that is checked out, and %s is not on %s",
		home.Root, branch).WithFix("git -C %s switch %s && %s", shell.Quote(home.Root), shell.AfterOptions(branch),
		s.Runnable(shell.Join("notch", "done", string(id), "--onto", branch)))
}

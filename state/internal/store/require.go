package store

import (
	"context"
	"path"
	"path/filepath"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/internal/git/sparse"
	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/journal"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/repo"
)

// RequireHome refuses to move a task anywhere but where it was started. A
// branch that has since been renamed or deleted holds no task to itself.
func (s *Snapshot) RequireHome(ctx context.Context, state flow.Task, head git.Head) error {
	id := plan.ID(state.ID)
	if state.InFlight() && !s.HoldsClaim(id) {
		return s.RefuseClaimedElsewhere(id)
	}
	saved := s.Local.Tasks[id]
	branch := saved.HomeBranch
	if state.InFlight() {
		branch = state.Claim.Home
	}
	if branch == "" || branch == head.Branch {
		return nil
	}
	home := s.Repo.Home
	_, exists, err := home.Refs().Branch(ctx, branch)
	if err != nil || !exists {
		return err
	}
	other, ok := git.At(saved.Home)
	if saved.Home != "" && ok && other.Root != home.Root && other.CommonDir == home.CommonDir {
		return fault.Busy(errcode.Claimed, "task %s was started in another checkout, %s, on branch %s",
			id, other.Root, branch).WithFix("notch -C %s next", shell.Quote(other.Root))
	}
	return fault.Refused(errcode.WrongBranch, "task %s was started on branch %s, and %s is now on %s",
		id, branch, home.Root, head.Branch).
		WithFix("git -C %s switch %s", shell.Quote(home.Root), shell.AfterOptions(branch))
}

// RequireEditable refuses a plan whose marks cannot be written safely.
func (s *Snapshot) RequireEditable(ctx context.Context) error {
	if repo.OutsideHome(s.File) {
		return fault.BadInput(errcode.PlanOutside, "%s lies outside the repository at %s, so it can only be read",
			s.File, s.Repo.Home.Root).WithFix("cd %s", shell.Quote(filepath.Dir(s.File)))
	}
	for _, d := range s.Plan.Errors() {
		if d.Code == plan.CodeConflictMarkers {
			return fault.BadInput(errcode.BadPlan, "%s:%d: %s", s.File, d.Line, d.Message).WithFix("notch lint")
		}
	}
	if s.Plan.Positional {
		return fault.Refused(errcode.NoIDs, "the tasks in %s have no IDs, "+
			"and a journal needs one that stays when tasks move", s.File).WithFix("notch lint --fix")
	}
	return s.RequireStateCheckedOut(ctx)
}

// RequireStateCheckedOut refuses a sparse checkout that leaves state out.
// A journal that git had taken away would be begun anew.
func (s *Snapshot) RequireStateCheckedOut(ctx context.Context) error {
	return s.RequireCheckedOut(ctx,
		s.File, s.Discoveries(), s.PlanJournal(), journal.DefinitionPath(s.Location, "0"),
		path.Join(s.LogDir(), "task.md"), path.Join(s.ReviewDir(), "task.md"),
	)
}

// RequireCheckedOut refuses a sparse checkout that leaves out one of the files.
func (s *Snapshot) RequireCheckedOut(ctx context.Context, files ...string) error {
	home := s.Repo.Home
	out := sparse.LeftOut(ctx, home, files)
	if len(out) == 0 {
		return nil
	}
	widen := append([]string{"git", "-C", home.Root}, sparse.Widening(ctx, home, out)...)
	return fault.Refused(errcode.SparseState, "this sparse checkout leaves out state files of %s, "+
		"which notch must read and write", s.File).WithFix("%s", shell.Join(widen...))
}

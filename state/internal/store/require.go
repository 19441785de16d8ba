package store

import (
	"context"
	"path"
	"path/filepath"
	"slices"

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
	if state.InFlight() && !s.HoldsClaim(plan.ID(state.ID)) {
		return s.RefuseClaimedElsewhere(plan.ID(state.ID))
	}
	place := s.Local.Tasks[plan.ID(state.ID)]
	branch := place.HomeBranch
	if state.InFlight() {
		branch = state.Claim.Home
	}
	if branch == "" || branch == head.Branch {
		return nil
	}
	if _, exists, err := s.Repo.Home.Refs().Branch(ctx, branch); err != nil || !exists {
		return err
	}
	if other, ok := git.At(place.Home); place.Home != "" && ok && other.Root != s.Repo.Home.Root && other.CommonDir == s.Repo.Home.CommonDir {
		return fault.Busy(errcode.Claimed, "task %s was started in another checkout, %s, on branch %s", state.ID, other.Root, branch).
			WithFix("notch -C %s next", shell.Quote(other.Root))
	}
	return fault.Refused(errcode.WrongBranch, "task %s was started on branch %s, and %s is now on %s", state.ID, branch, s.Repo.Home.Root, head.Branch).
		WithFix("git -C %s switch %s", shell.Quote(s.Repo.Home.Root), shell.AfterOptions(branch))
}

// RequireEditable refuses a plan whose marks cannot be written safely.
func (s *Snapshot) RequireEditable(ctx context.Context) error {
	if repo.OutsideHome(s.File) {
		return fault.BadInput(errcode.PlanOutside, "%s lies outside the repository at %s, so it can only be read", s.File, s.Repo.Home.Root).
			WithFix("cd %s", shell.Quote(filepath.Dir(s.File)))
	}
	errs := s.Plan.Errors()
	if i := slices.IndexFunc(errs, func(d plan.Diagnostic) bool { return d.Code == plan.CodeConflictMarkers }); i >= 0 {
		return fault.BadInput(errcode.BadPlan, "%s:%d: %s", s.File, errs[i].Line, errs[i].Message).WithFix("notch lint")
	}
	if s.Plan.Positional {
		return fault.Refused(errcode.NoIDs, "the tasks in %s have no IDs, and a journal needs one that stays when tasks move", s.File).
			WithFix("notch lint --fix")
	}
	return s.RequireStateCheckedOut(ctx)
}

// RequireStateCheckedOut refuses a sparse checkout that leaves state out. A journal that git had taken away would be begun anew.
func (s *Snapshot) RequireStateCheckedOut(ctx context.Context) error {
	return s.RequireCheckedOut(ctx,
		s.File, s.Discoveries(), s.PlanJournal(), journal.DefinitionPath(s.Location, "0"),
		path.Join(s.LogDir(), "task.md"), path.Join(s.ReviewDir(), "task.md"),
	)
}

func (s *Snapshot) RequireCheckedOut(ctx context.Context, files ...string) error {
	home := s.Repo.Home
	out := sparse.LeftOut(ctx, home, files)
	if len(out) == 0 {
		return nil
	}
	return fault.Refused(errcode.SparseState, "this sparse checkout leaves out state files of %s, which notch must read and write", s.File).
		WithFix("%s", shell.Join(append([]string{"git", "-C", home.Root}, sparse.Widening(ctx, home, out)...)...))
}

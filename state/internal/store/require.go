package store

import (
	"context"
	"path"
	"path/filepath"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/git/sparse"
	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/journal"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/repo"
)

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

// RequireStateCheckedOut refuses a sparse checkout that leaves out state files. A missing journal would look like a
// task that never started.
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

package share

import (
	"context"
	"path"
	"slices"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/plan"
)

// requireNoArchivedWork refuses a merge in which one side has archived a plan that the other has worked on.
// git would follow the move, and put the open task in the archive.
func (s *syncRun) requireNoArchivedWork(ctx context.Context, base, ours, theirs git.OID) error {
	here, err := s.snapshot.Repo.Home.Trees().Diff(ctx, base, ours)
	if err != nil {
		return err
	}
	there, err := s.snapshot.Repo.Home.Trees().Diff(ctx, base, theirs)
	if err != nil {
		return err
	}
	where, file := "in this clone", s.archivedWithWork(here, there)
	if file == "" {
		where, file = "in a clone that has that commit", s.archivedWithWork(there, here)
	}
	if file == "" {
		return nil
	}
	return fault.Refused(errcode.Conflict,
		"%s was archived or removed in one clone while another worked on its tasks. Nothing has changed. "+
			"Bring it back, %s", file, where).
		WithFix(`git revert --no-edit "$(git log -1 --format=%%H --diff-filter=D -- %s)" && %s`,
			shell.TopPathspec(file), s.again)
}

// archivedWithWork returns a plan that the mover has taken away, and to whose tasks' journals the worker has added.
func (s *syncRun) archivedWithWork(mover, worker []git.Change) string {
	for _, gone := range mover {
		if !gone.Deleted {
			continue
		}
		location := plan.Locate(gone.Path)
		worked := func(c git.Change) bool {
			return !c.Deleted && path.Dir(c.Path) == location.JournalDir() && c.Path != location.PlanJournal()
		}
		isPlan := slices.Contains(plan.PossibleOwners(gone.Path, s.snapshot.Repo.Patterns()), location)
		if isPlan && slices.ContainsFunc(worker, worked) {
			return gone.Path
		}
	}
	return ""
}

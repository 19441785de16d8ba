package share

import (
	"context"
	"errors"
	"io/fs"
	"slices"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/invariant"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/store"
)

// requireTasksKept refuses a merge that deletes or renumbers a task in flight here. The other side could not know about
// the task, since its journal is not committed.
func (s *syncRun) requireTasksKept(ctx context.Context, current *store.Snapshot, ours, merged git.OID) error {
	if len(current.InProgress) == 0 {
		return nil
	}
	blobs := s.snapshot.Repo.Home.Blobs(ctx)
	defer blobs.Close()
	var versions [2]*plan.Plan
	for i, commit := range []git.OID{ours, merged} {
		text, err := blobs.At(commit)(current.File)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		versions[i], err = current.Dialect().Parse(text)
		if err != nil {
			return nil // every command names a plan that cannot be read
		}
	}
	for _, was := range invariant.Displaced(versions[0], versions[1]) {
		if was.Mark != plan.Done && slices.Contains(current.InProgress, was.ID) {
			return fault.Refused(errcode.Conflict, "%s has deleted or renumbered task %s, which is in flight here. "+
				"Nothing has changed. Release it first, which keeps its work", s.Remote, was.ID).
				WithFix("%s", current.Runnable("notch release "+string(was.ID)+" --reason REASON"))
		}
	}
	return nil
}

package worktree

import (
	"context"
	"os"
	"path/filepath"
	"time"

	"github.com/notch/notch/internal/disk"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/store"
)

// lingerTime is how long a script is given for its last commands in the worktree of a task that has landed.
const lingerTime = 10 * time.Minute

// Linger keeps a landed task's worktree if it is the caller's working directory, and reports whether it did. A shell
// whose directory has been deleted cannot run further commands.
func Linger(ctx context.Context, s *store.Snapshot, state flow.Task) (bool, error) {
	id := plan.ID(state.ID)
	tree, found := Of(s, id)
	place, known := s.Local.Tasks[id]
	if !found || !known || state.Claim.Branch == "" || state.LandedAs != "" || !callerIsIn(s, tree.Root) {
		return false, nil
	}
	if place.Lingers {
		return true, nil
	}
	followHome(ctx, s, tree, state)
	place.Lingers = true
	return true, s.Local.Save(id, place)
}

// RemoveLingering removes the worktrees that Linger has kept for long enough.
func RemoveLingering(ctx context.Context, s *store.Snapshot) error {
	for id, place := range s.Local.Tasks {
		if !place.Lingers || s.Plan.Task(id) == nil {
			continue
		}
		state, err := s.Peek(id)
		isOver := err == nil && state.Status == flow.Done && time.Since(state.Landed.Time) > lingerTime
		if !isOver || callerIsIn(s, PathOf(s, id)) {
			continue
		}
		if err := Remove(ctx, s, state); err != nil {
			return err
		}
	}
	return nil
}

// callerIsIn reports whether the command's directory (-C) or the process's working directory is inside root.
func callerIsIn(s *store.Snapshot, root string) bool {
	own, _ := os.Getwd()
	own, _ = filepath.EvalSymlinks(own)
	_, given := disk.Within(root, s.Repo.Dir)
	_, stands := disk.Within(root, own)
	return given || stands
}

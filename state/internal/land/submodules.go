package land

import (
	"context"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/git/submodule"
	"github.com/notch/notch/internal/prose"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/workspace"
	"github.com/notch/notch/state/internal/worktree"
)

// followSubmodules moves the task's submodules as home has moved them. It goes before the rebase, so that no kill
// leaves one behind.
func followSubmodules(ctx context.Context, w *workspace.Workspace) error {
	home := w.Snapshot.Repo.Home
	stuck, err := submodule.Follow(ctx, w.Tree, w.Base, w.HomeHead.Commit, home)
	if err != nil {
		return err
	}
	if len(stuck) == 0 {
		return submodule.EmptyDropped(ctx, w.Tree, w.Base, w.HomeHead.Commit)
	}
	return fault.Refused(errcode.SubmoduleBehind,
		"%s has moved these submodules to commits that the task's worktree cannot fetch or check out: %s",
		w.HomeHead.Branch, prose.SomeOf(stuck)).
		WithFix("%s && notch done %s", worktree.UpdateSubmodules(home), w.Task.ID)
}

// noteUnpushed warns of a landing that other clones cannot check out yet.
func noteUnpushed(ctx context.Context, w *workspace.Workspace) {
	for _, change := range w.Files.Changes {
		if change.LinkTo == "" {
			continue
		}
		sub, checkedOut := submodule.At(w.Tree, change.Path)
		if checkedOut && submodule.Unpushed(ctx, sub, change.LinkTo) {
			w.Snapshot.Note("Submodule %s is now at %s, which is on no branch of its remote. "+
				"Push it, or no other checkout can have it.", change.Path, change.LinkTo.Short())
		}
	}
}

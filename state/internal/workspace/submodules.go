package workspace

import (
	"context"
	"slices"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/internal/git/snapshots"
	"github.com/notch/notch/internal/git/submodule"
	"github.com/notch/notch/internal/prose"
	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/worktree"
)

// requireAllInSnapshot refuses files that the checks would see but the snapshot lacks, in nested repositories and
// submodules.
func (w *Workspace) requireAllInSnapshot(snapshot snapshots.Snapshot) error {
	switch {
	case len(snapshot.Unseen) > 0:
		return w.refuseNested(snapshot.Unseen)
	case len(snapshot.Strays) > 0:
		return fault.Refused(errcode.NestedRepository,
			"these lie in a submodule that is not checked out, where no commit would hold them: %s. "+
				"Move them aside, check the submodule out, and commit them in it", prose.SomeOf(snapshot.Strays)).
			WithFix("%s --init", worktree.UpdateSubmodules(w.Tree))
	case len(snapshot.Lagging) > 0:
		return fault.Refused(errcode.SubmoduleBehind,
			"these submodules are checked out at a commit that lacks the recorded one, as after a rebase: %s. "+
				"If the task moves one there on purpose, `git add` it", prose.SomeOf(snapshot.Lagging)).
			WithFix("%s -- %s", worktree.UpdateSubmodules(w.Tree), shell.Pathspecs(snapshot.Lagging...))
	}
	return nil
}

func (w *Workspace) refuseNested(names []string) error {
	return fault.Refused(errcode.NestedRepository,
		"these are git repositories of their own, with content that this one's commits would not hold: %s. "+
			"Commit in a submodule; ignore any other, or remove its .git, after `git rm --cached` if it was added",
		prose.SomeOf(names)).WithFix("%s", w.gitCommand("status"))
}

// requireDeclaredSubmodules refuses a repository that `git add` has taken for a submodule: no clone could fetch it.
func (w *Workspace) requireDeclaredSubmodules(ctx context.Context) error {
	embedded := slices.DeleteFunc(slices.Clone(w.Files.Changes), func(c git.Change) bool {
		return c.LinkTo == "" || c.LinkFrom != "" || submodule.Declares(ctx, w.Tree, c.Path)
	})
	if len(embedded) == 0 {
		return nil
	}
	return w.refuseNested(git.Paths(embedded))
}

package land

import (
	"context"
	"slices"

	"github.com/notch/notch/state/internal/screen"
	"github.com/notch/notch/state/internal/workspace"
)

// cleanHistory folds the branch's commits into one if any of them holds what must not reach home.
func cleanHistory(ctx context.Context, w *workspace.Workspace) error {
	if err := keepCopiesOut(ctx, w); err != nil {
		return err
	}
	if err := w.KeepUnreviewedOut(ctx); err != nil {
		return err
	}
	return keepRiskyOut(ctx, w)
}

// keepCopiesOut looks for a commit that took in a file which notch copied into the worktree.
func keepCopiesOut(ctx context.Context, w *workspace.Workspace) error {
	copied := w.Local().Copied()
	if len(copied) == 0 || !w.HasCommits() {
		return nil
	}
	touched, err := w.Tree.Commits().Touched(ctx, w.Base, w.Head.Commit)
	if err != nil {
		return err
	}
	for _, name := range touched {
		if _, isCopy := copied[name]; isCopy && !slices.Contains(w.Files.Paths(), name) {
			return w.Fold(ctx, name+" was copied in and must stay out of the history")
		}
	}
	return nil
}

// keepRiskyOut looks for a commit with a risky file, which a later one took out again.
func keepRiskyOut(ctx context.Context, w *workspace.Workspace) error {
	if !w.HasCommits() {
		return nil
	}
	findings, err := screen.History(ctx, w.Tree, w.Base, w.Head.Commit, w.State.Included)
	if err != nil || len(findings) == 0 {
		return err
	}
	return w.Fold(ctx, findings[0].String()+" and must stay out of the history")
}

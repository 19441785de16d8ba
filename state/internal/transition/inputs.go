package transition

import (
	"context"
	"slices"

	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/internal/prose"
	"github.com/notch/notch/state/internal/store"
)

// InputsToCommit returns the files to commit before a task starts: a new plan, new inputs, approved documents, and, on
// the plan's first start, edited inputs.
func InputsToCommit(ctx context.Context, tx *store.Transaction) ([]string, error) {
	s := tx.Snapshot
	files, err := tx.ListUncommitted(ctx)
	first := s.IsFirstStart()
	planIsNew := slices.ContainsFunc(files, func(file git.Uncommitted) bool { return file.Path == s.File && file.New })
	var paths []string
	for _, file := range files {
		approved := s.Workflow.Approval && slices.Contains(s.Documents(), file.Path)
		isInput := slices.Contains(s.InputFiles(), file.Path)
		// An imported plan comes with a board, of which there is no held copy.
		ofNewPlan := planIsNew && (file.Path == s.File || file.Path == s.Discoveries())
		if approved || ofNewPlan || isInput && (file.New || first) {
			paths = append(paths, file.Path)
		}
	}
	return paths, err
}

// CommitInputs makes a commit of its own, so that it can be the task's base and the worktree has these files.
// With leavePlan, the plan itself stays uncommitted.
func CommitInputs(ctx context.Context, tx *store.Transaction, leavePlan bool) error {
	s := tx.Snapshot
	paths, err := InputsToCommit(ctx, tx)
	if leavePlan {
		paths = slices.DeleteFunc(paths, func(name string) bool { return name == s.File })
	}
	if err != nil || len(paths) == 0 {
		return err
	}
	if err := tx.CommitAtOnce(ctx, "set up "+s.Name, paths); err != nil {
		return err
	}
	s.Note("Committed %s first.", prose.SomeOf(paths))
	return nil
}

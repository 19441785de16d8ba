package work

import (
	"context"

	"github.com/notch/notch/state/internal/results"
	"github.com/notch/notch/state/internal/workspace"
)

// committable cuts the names of failed tests to what the code holds, since they go into commits.
// If the code cannot be read, it keeps none.
func committable(ctx context.Context, w *workspace.Workspace, names []string) []string {
	var run results.Run
	for _, name := range names {
		run.Tests = append(run.Tests, results.Test{Name: name})
	}
	if run.Stabilize(ctx, w.Tree.Trees(), w.Files.Whole) != nil {
		return nil
	}
	cut := make([]string, len(names))
	for i, test := range run.Tests {
		cut[i] = test.Name
	}
	return cut
}

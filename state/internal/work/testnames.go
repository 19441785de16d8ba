package work

import (
	"context"

	"github.com/notch/notch/state/internal/results"
	"github.com/notch/notch/state/internal/workspace"
)

// committable cuts each failed test's name before the first word that is not in the source. The names get committed,
// and generated parts may hold secrets. It returns nil if the source cannot be read.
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

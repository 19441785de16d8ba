package work

import (
	"bytes"
	"context"
	"path"
	"slices"

	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/workspace"
)

// testFiles returns the test files that a gate's event lists: where failure is
// expected, those that the task has changed, and later those changed since then.
func testFiles(ctx context.Context, w *workspace.Workspace, state flow.Task) ([]string, error) {
	const most = 200
	from, changes := w.Base, w.Changes
	if state.At().Expect != flow.ExpectFailure {
		if state.Red == nil {
			return nil, nil
		}
		if w.KnownCode(w.Whole) != "" && state.Evidence != nil {
			return state.TestsTouched, nil
		}
		// A rebase brings other tasks' tests, and a fresh clone lacks red's tree; then all of the task's are listed.
		if since, err := w.Tree.Trees().Diff(ctx, git.OID(state.Red.Code.Snapshot), w.Whole); err == nil {
			own := slices.Concat(git.Paths(w.Changes), state.Red.TestFiles)
			slices.Sort(own)
			from, changes = git.OID(state.Red.Code.Snapshot), slices.DeleteFunc(since, func(c git.Change) bool {
				_, found := slices.BinarySearch(own, c.Path)
				return !found
			})
		}
	}
	blobs := w.Tree.Blobs(ctx)
	defer blobs.Close()
	var files []string
	for _, change := range changes {
		if change.Deleted && state.At().Expect == flow.ExpectFailure {
			continue
		}
		if len(files) < most && (w.Snapshot.Settings.IsTest(change.Path) || inlineTestsChanged(blobs, change.Path, from, w.Whole)) {
			files = append(files, change.Path)
		}
	}
	return files, nil
}

// inlineTestsChanged looks into Rust files, which keep their unit tests at their end.
func inlineTestsChanged(blobs *git.Blobs, name string, from, to git.OID) bool {
	if path.Ext(name) != ".rs" {
		return false
	}
	tests := func(tree git.OID) []byte {
		source, _ := blobs.At(tree)(name)
		for _, opening := range []string{"#[cfg(test)]", "#[test]"} {
			if _, rest, found := bytes.Cut(source, []byte(opening)); found {
				return rest
			}
		}
		return nil
	}
	return !bytes.Equal(tests(from), tests(to))
}

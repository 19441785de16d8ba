package work

import (
	"bytes"
	"context"
	"path"
	"slices"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/internal/prose"
	"github.com/notch/notch/internal/sets"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/flow/evidence"
	"github.com/notch/notch/state/internal/flow/workflow"
	"github.com/notch/notch/state/internal/workspace"
)

// testFiles returns the test files that a gate's event lists: where failure is
// expected, those that the task has changed, and later those changed since then.
func testFiles(ctx context.Context, w *workspace.Workspace, state flow.Task) []string {
	switch {
	case state.At().Expect == workflow.ExpectFailure:
		return writtenTests(ctx, w)
	case state.Red == nil:
		return nil
	case w.KnownCode(w.Files.Whole) != "" && state.Evidence != nil:
		return state.TestsTouched
	}
	red := git.OID(state.Red.Code.Snapshot)
	since, err := w.Tree.Trees().Diff(ctx, red, w.Files.Whole)
	if err != nil {
		// A fresh clone lacks red's tree.
		return testsAmong(ctx, w, w.Base, w.Files.Paths())
	}
	// A rebase brings other tasks' tests.
	own := sets.Of(slices.Concat(w.Files.Paths(), state.Red.TestFiles))
	changed := slices.DeleteFunc(git.Paths(since), func(name string) bool { return !own[name] })
	return testsAmong(ctx, w, red, changed)
}

// requireTestsKept refuses a task that went from red to green, and has since taken all of its tests out.
// A stage whose edits are undone when it fails needs no refusal, and neither does a task with no change left.
func requireTestsKept(ctx context.Context, w *workspace.Workspace, state flow.Task) error {
	last := state.Evidence
	if state.Red == nil || len(state.Red.TestFiles) == 0 || last == nil || git.OID(last.Code.Base) != w.Base {
		return nil
	}
	if witnesses(last.Comparison) == 0 || state.At().Fail.Revert != nil || len(w.Files.Changes) == 0 {
		return nil
	}
	if len(writtenTests(ctx, w)) > 0 {
		return nil
	}
	return fault.Refused(errcode.NotGreen,
		"the tests that task %s wrote are gone: %s. Put them back; they may be renamed or moved. No attempt is spent",
		w.Task.ID, prose.SomeOf(state.Red.TestFiles)).WithFix("%s", state.Command(""))
}

func witnesses(c *evidence.Comparison) int {
	if c == nil {
		return 0
	}
	return len(c.Witnesses) + c.MoreWitnesses
}

// writtenTests returns the test files that the task has added or edited.
func writtenTests(ctx context.Context, w *workspace.Workspace) []string {
	present := slices.DeleteFunc(slices.Clone(w.Files.Changes), func(c git.Change) bool { return c.Deleted })
	return testsAmong(ctx, w, w.Base, git.Paths(present))
}

// testsAmong picks the tests from files that have changed since a tree.
func testsAmong(ctx context.Context, w *workspace.Workspace, since git.OID, changed []string) []string {
	const most = 200
	blobs := w.Tree.Blobs(ctx)
	defer blobs.Close()
	var tests []string
	for _, name := range changed {
		if len(tests) == most {
			break
		}
		if w.Snapshot.Settings.IsTest(name) || inlineTestsChanged(blobs, name, since, w.Files.Whole) {
			tests = append(tests, name)
		}
	}
	return tests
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

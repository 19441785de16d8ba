package work

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/internal/prose"
	"github.com/notch/notch/internal/sets"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/flow/evidence"
	"github.com/notch/notch/state/internal/flow/grading"
	"github.com/notch/notch/state/internal/flow/workflow"
	"github.com/notch/notch/state/internal/manifest"
	"github.com/notch/notch/state/internal/policy"
	"github.com/notch/notch/state/internal/testfiles"
	"github.com/notch/notch/state/internal/workspace"
)

// requireIndependent refuses the wrong actor before any check runs or any commit is made.
func requireIndependent(ctx context.Context, w *workspace.Workspace, state flow.Task) error {
	if !state.At().Independent {
		return nil
	}
	actor, err := w.Snapshot.Repo.Actor(ctx)
	if err != nil {
		return err
	}
	return state.RequireIndependent(actor)
}

// requireOwnFiles refuses a reviewer's fixes to files that are no part of the change under review.
func requireOwnFiles(ctx context.Context, w *workspace.Workspace, review grading.Review) error {
	code := w.State.Evidence.Code
	changes, lost := w.Snapshot.WorkBetween(ctx, cmp.Or(w.State.Claim.Since, code.Base), code.Snapshot)
	if lost != nil {
		// Without the checked tree, nobody can say what the reviewer has touched.
		return w.Stale(ctx)
	}
	reviewed := map[string]bool{}
	for _, change := range changes {
		reviewed[change.Path] = !change.Deleted
	}
	others := slices.DeleteFunc(slices.Clone(review.Edited), func(name string) bool { return reviewed[name] })
	if len(others) == 0 {
		return nil
	}
	return fault.Refused(errcode.OutOfRole,
		"the review is not recorded: a reviewer's fix may touch only files that the task changed, and not %s. "+
			"Take those edits out of %s, and ask for them in a finding. No attempt is spent",
		prose.SomeOf(others), w.Tree.Root).WithFix("%s", w.State.Command(review.Expert))
}

// requireSameProof refuses a reviewer's fixes that reduce the number of the task's witnesses.
func requireSameProof(w *workspace.Workspace, now *evidence.Comparison, expert string) error {
	last := w.State.Evidence
	isSure := now != nil && now.Inconclusive == "" && len(now.Flaky) == 0 && git.OID(last.Code.Base) == w.Base
	if !isSure || witnesses(now) >= witnesses(last.Comparison) {
		return nil
	}
	return fault.Refused(errcode.OutOfRole,
		"the review is not recorded: the reviewer's fixes leave %d of the task's %d witnesses, "+
			"and so go beyond style. Put its tests back as they were, and ask for that in a finding. "+
			"No attempt is spent",
		witnesses(now), witnesses(last.Comparison)).WithFix("%s", w.State.Command(expert))
}

// requireDocumentsOnly refuses a change to code by a task that is only to write documents.
func requireDocumentsOnly(ctx context.Context, w *workspace.Workspace, state flow.Task) error {
	if !state.Track.DocumentsOnly {
		return nil
	}
	code, err := ownEdits(ctx, w, func(name string) bool { return !policy.MayWrite(w.Snapshot, w.Task, name) })
	if err != nil || len(code) == 0 {
		return err
	}
	return fault.Refused(errcode.OutOfRole,
		"task %s only writes documents, and has changed %s. Take those edits out of %s, committed or not, "+
			"and say in the findings what the code needs. No attempt is spent",
		w.Task.ID, prose.SomeOf(code), w.Tree.Root).WithFix("%s", state.Command(""))
}

// ownEdits returns the task's changed files that match. For a task in home, it skips files committed since the start,
// which may be anybody's work, unless they were committed together with a file that the task produces.
func ownEdits(ctx context.Context, w *workspace.Workspace, match func(name string) bool) ([]string, error) {
	names := slices.DeleteFunc(w.Files.Paths(), func(name string) bool { return !match(name) })
	if len(names) == 0 || w.InWorktree() {
		return names, nil
	}
	changes, err := w.Tree.Trees().Diff(ctx, w.Head.Commit, w.Files.Whole)
	if err != nil {
		return nil, err
	}
	committed, err := committedWithProduct(ctx, w)
	own := sets.Of(append(git.Paths(changes), committed...))
	return slices.DeleteFunc(names, func(name string) bool { return !own[name] }), err
}

// committedWithProduct returns the files of home's commits, since the start, that change what the task produces.
func committedWithProduct(ctx context.Context, w *workspace.Workspace) ([]string, error) {
	isOther := func(name string) bool { return !policy.IsProduct(w.Snapshot, w.Task, name) }
	products := slices.DeleteFunc(w.Files.Paths(), isOther)
	if len(products) == 0 {
		return nil, nil
	}
	commits, err := w.Tree.Commits().Changing(ctx, w.Base, w.Head.Commit, products)
	if err != nil {
		return nil, err
	}
	var names []string
	for _, commit := range commits {
		touched, err := w.Tree.Commits().Touched(ctx, commit+"^", commit)
		if err != nil {
			return nil, err
		}
		names = append(names, touched...)
	}
	return names, nil
}

// requireWrittenTests refuses a report that names a test which was written neither at this stage nor for an earlier
// report of it.
func requireWrittenTests(ctx context.Context, w *workspace.Workspace, state flow.Task, answers grading.Answers) error {
	for _, field := range state.At().Fields {
		names := slices.Clone(answers[field.Name])
		for _, earlier := range state.Reports {
			known := func(name string) bool { return slices.Contains(earlier.Answers[field.Name], name) }
			names = slices.DeleteFunc(names, known)
		}
		if !field.Tests || len(names) == 0 {
			continue
		}
		if unwritten := unwrittenTests(ctx, w, state, names); len(unwritten) > 0 {
			return fmt.Errorf("%s names what no test file has gained since the last gate: %s. "+
				"Write each test, and give its name as its file spells it", field.Name, prose.SomeOf(unwritten))
		}
	}
	return nil
}

func unwrittenTests(ctx context.Context, w *workspace.Workspace, state flow.Task, names []string) []string {
	before, changes, known := sinceGate(ctx, w, state)
	if !known {
		before, changes = w.Base, w.Files.Changes
	}
	blobs := w.Tree.Blobs(ctx)
	defer blobs.Close()
	project, sorted := sortChanges(w, blobs, before, changes)
	return project.Unwritten(sorted, names)
}

// editsOutOfRole returns the files that the stage has edited although it may edit only tests, or only source. A
// tests-only stage may also change manifests and .gitignore, which tests can need.
func editsOutOfRole(ctx context.Context, w *workspace.Workspace, state flow.Task) []string {
	side := state.At().Edits
	if side == "" {
		return nil
	}
	before, changes, known := sinceGate(ctx, w, state)
	// After a rebase, the stage's edits cannot be told from those that came with it.
	if !known || git.OID(state.Evidence.Code.Base) != w.Base {
		return nil
	}
	blobs := w.Tree.Blobs(ctx)
	defer blobs.Close()
	_, sorted := sortChanges(w, blobs, before, changes)
	names := sorted.TestPaths()
	if side == workflow.TestsOnly {
		names = git.Paths(sorted.Source)
		for _, mixed := range sorted.Mixed {
			names = append(names, mixed.Path)
		}
		names = slices.DeleteFunc(names, func(name string) bool {
			return manifest.Is(name) || path.Base(name) == ".gitignore"
		})
	}
	const most = 20
	return names[:min(len(names), most)]
}

// sinceGate returns the tree of the task's last gate, and what has changed since. A fresh clone lacks that tree.
func sinceGate(ctx context.Context, w *workspace.Workspace, state flow.Task) (git.OID, []git.Change, bool) {
	if state.Evidence == nil {
		return "", nil, false
	}
	gated := git.OID(state.Evidence.Code.Snapshot)
	changes, err := w.Tree.Trees().Diff(ctx, gated, w.Files.Whole)
	return gated, git.WithoutState(changes, w.IsState), err == nil
}

// sortChanges tells tests from source, in the changes from a tree to the working files.
func sortChanges(
	w *workspace.Workspace, blobs *git.Blobs, before git.OID, changes []git.Change,
) (testfiles.Project, testfiles.Sorted) {
	reader := func(tree git.OID) func(string) []byte {
		return func(name string) []byte {
			text, _ := blobs.At(tree)(name)
			return text
		}
	}
	project := testfiles.Project{
		Changes: changes, IsTest: w.Snapshot.Settings.IsTest, Old: reader(before), New: reader(w.Files.Whole),
		OldPaths: func() []string { return nil },
	}
	commands := append([]string{w.Snapshot.Settings.Checks.Test}, w.Task.Verify...)
	return project, project.Sort(commands, nil)
}

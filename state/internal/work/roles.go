package work

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/notch/notch/internal/disk"
	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/internal/prose"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/flow"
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
func requireOwnFiles(ctx context.Context, w *workspace.Workspace, review flow.Review) error {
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

// requireDocumentsOnly refuses a change to code by a task that is only to write documents.
func requireDocumentsOnly(w *workspace.Workspace, state flow.Task) error {
	if !state.Track.DocumentsOnly {
		return nil
	}
	code := slices.DeleteFunc(w.Files.Paths(), func(name string) bool { return mayWrite(w, name) })
	if len(code) == 0 {
		return nil
	}
	return fault.Refused(errcode.OutOfRole,
		"task %s only writes documents, and has changed %s. Take those edits out of %s, "+
			"and say in the findings what the code needs. No attempt is spent",
		w.Task.ID, prose.SomeOf(code), w.Tree.Root).WithFix("%s", state.Command(""))
}

// mayWrite reports whether a file is prose, one of the plan's own, or one that the task declares.
// The files that judge a task have a rule of their own.
func mayWrite(w *workspace.Workspace, name string) bool {
	folder := path.Dir(w.Snapshot.File)
	relative, inside := disk.Within(folder, name)
	isProse := slices.Contains([]string{".md", ".markdown", ".rst", ".adoc"}, strings.ToLower(path.Ext(name)))
	produces := func(pattern string) bool { return doublestar.MatchUnvalidated(path.Clean(pattern), relative) }
	return isProse || inside && (folder != "." || slices.ContainsFunc(w.Task.Produces(), produces)) ||
		w.Task.Declares(name) || path.Base(name) == ".gitignore" || slices.Contains(w.Snapshot.RuleFiles(), name)
}

// requireWrittenTests refuses a report that names a test which was written neither at this stage nor for an earlier
// report of it.
func requireWrittenTests(ctx context.Context, w *workspace.Workspace, state flow.Task, answers flow.Answers) error {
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
	before, changes := w.Base, w.Files.Changes
	if state.Evidence != nil {
		// A fresh clone lacks the gate's tree, and then the task's whole change counts.
		gated := git.OID(state.Evidence.Code.Snapshot)
		if since, err := w.Tree.Trees().Diff(ctx, gated, w.Files.Whole); err == nil {
			before, changes = gated, since
		}
	}
	blobs := w.Tree.Blobs(ctx)
	defer blobs.Close()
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
	return project.Unwritten(project.Sort(commands, nil), names)
}

package trial

import (
	"context"
	"fmt"
	"slices"

	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/state/internal/checktree"
	"github.com/notch/notch/state/internal/compare"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/flow/evidence"
	"github.com/notch/notch/state/internal/results"
	"github.com/notch/notch/state/internal/runner"
	"github.com/notch/notch/state/internal/testfiles"
)

// lab runs one check on the trees between a task's base and its snapshot.
type lab struct {
	trial  *Trial
	check  evidence.Check
	sorted testfiles.Sorted
}

// Run implements compare.Lab.
func (l *lab) Run(ctx context.Context, which compare.Tree, only []results.Test) (compare.Run, error) {
	tree, err := l.tree(ctx, which)
	if err != nil {
		return compare.Run{}, err
	}
	return l.trial.run(ctx, l.check, tree, only)
}

// Recall implements compare.Lab.
func (l *lab) Recall(ctx context.Context) (compare.Run, bool) {
	return l.trial.recall(ctx, l.check, l.trial.Workspace.Base)
}

// Remember implements compare.Lab.
func (l *lab) Remember(ctx context.Context, base compare.Run) {
	l.trial.remember(ctx, l.check, l.trial.Workspace.Base, base)
}

// tree makes a mixed tree by taking one side of the change out of the snapshot.
func (l *lab) tree(ctx context.Context, which compare.Tree) (git.OID, error) {
	w := l.trial.Workspace
	var undone []git.Change
	halves := map[string][]byte{}
	switch which {
	case compare.Base:
		return w.Base, nil
	case compare.Task:
		return w.Files.Whole, nil
	case compare.OldTests:
		undone = l.sorted.Tests
		for _, mixed := range l.sorted.Mixed {
			if !mixed.Deleted {
				halves[mixed.Path] = mixed.OldTests
			}
		}
	case compare.NewTests:
		undone = slices.Concat(l.sorted.Source, l.sorted.Docs)
		halves = l.trial.project.NewTestsOnOldSource(l.sorted)
	}
	tree, err := w.Tree.Trees().Undoing(ctx, w.Files.Whole, w.Base, undone)
	if err != nil {
		return "", err
	}
	return w.Tree.Trees().WithFiles(ctx, tree, halves)
}

// run runs a check on a tree, or on one of home's commits, after the build that precedes it at this gate.
func (t *Trial) run(ctx context.Context, c evidence.Check, files git.OID, only []results.Test) (compare.Run, error) {
	w := t.Workspace
	tree, err := t.Lease(ctx)
	if err != nil {
		return compare.Run{}, err
	}
	parent := w.Base
	if files == w.Base || files == w.HomeHead.Commit {
		parent = ""
	}
	setup, err := tree.Hold(ctx, files, parent)
	if err != nil || setup != nil && setup.Report.Unmet() {
		return compare.Run{Void: true}, err
	}
	if build, found := t.BuildBefore(c); found {
		// The check itself shows what a failed build means for it.
		if _, err := tree.Run(ctx, build, 0); err != nil {
			return compare.Run{}, err
		}
	}
	result, err := tree.RunOnly(ctx, c, only)
	if err != nil {
		return compare.Run{}, err
	}
	return runOf(ctx, w.Tree, files, result)
}

// BuildBefore returns the gate's build, if the check comes after it and so may need what it makes.
func (g Gate) BuildBefore(c evidence.Check) (evidence.Check, bool) {
	for _, due := range g.Due {
		if due.Name == c.Name {
			break
		}
		if due.Name == evidence.CheckBuild {
			return due, true
		}
	}
	return evidence.Check{}, false
}

// runOf returns a result in the form that is compared. files is the tree or commit that it ran on.
func runOf(ctx context.Context, in git.Checkout, files git.OID, result runner.Result) (compare.Run, error) {
	strict := result.Recorded
	strict.PassRate = 0
	run := compare.Run{
		Run: result.Run, Diagnostics: result.Diagnostics, Exit: strict.Exit,
		Passed: strict.Outcome() == evidence.Passed,
		Void:   strict.Missing || strict.TimedOut, TimedOut: strict.TimedOut, InPlace: strict.InPlace,
	}
	err := run.Stabilize(ctx, in.Trees(), files)
	return run, err
}

// memoryKey returns the cache key of a run, made from every input that notch can see. It is "" if the tree cannot be
// listed.
func (t *Trial) memoryKey(ctx context.Context, c evidence.Check, files git.OID) string {
	digest := t.list(ctx, files).Digest
	if digest == "" {
		return ""
	}
	checks := t.Settings.Checks
	inputs := []string{c.Command, c.Prints, checks.Setup, checks.Report}
	return fmt.Sprintf("run %d %s %q", flow.CurrentRules, digest, inputs)
}

func (t *Trial) recall(ctx context.Context, c evidence.Check, files git.OID) (compare.Run, bool) {
	return checktree.ReadNote[compare.Run](t.Workspace.Snapshot.Repo, t.memoryKey(ctx, c, files))
}

func (t *Trial) remember(ctx context.Context, c evidence.Check, files git.OID, run compare.Run) {
	if key := t.memoryKey(ctx, c, files); key != "" {
		checktree.WriteNote(t.Workspace.Snapshot.Repo, key, run)
	}
}

// Package trial compares the checks of one gate with the task's base. It classifies the task's files, builds the trees
// that mix the base and the snapshot, runs checks on them for package compare, caches those runs, and sums up the
// result for the journal.
package trial

import (
	"context"
	"path"
	"slices"
	"sync"

	"github.com/notch/notch/internal/disk"
	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/state/internal/checktree"
	"github.com/notch/notch/state/internal/compare"
	"github.com/notch/notch/state/internal/config"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/flow/evidence"
	"github.com/notch/notch/state/internal/flow/workflow"
	"github.com/notch/notch/state/internal/runner"
	"github.com/notch/notch/state/internal/testfiles"
	"github.com/notch/notch/state/internal/workspace"
)

// Gate is one stage's run of checks on a task's last snapshot.
type Gate struct {
	Workspace *workspace.Workspace
	State     flow.Task
	Stage     *workflow.Stage
	Settings  config.Settings
	// Due holds the stage's checks, in order.
	Due []evidence.Check
	// ExpectFail is true when the task's tests are meant to fail. It counts only if no source has changed.
	ExpectFail bool
	// Lease gives a check tree, which the trial fills as it likes and does not close.
	Lease func(context.Context) (*checktree.Tree, error)
}

// Trial compares a gate's checks with those of the task's base. The snapshot must not change while it lasts.
type Trial struct {
	Gate
	project  testfiles.Project
	blobs    *git.Blobs
	listings map[git.OID]git.Listing
	subjects map[evidence.Check]*compare.Subject
	standing compare.Standing
}

// Begin returns a trial, which the caller closes. It runs nothing yet.
func Begin(ctx context.Context, gate Gate) *Trial {
	w := gate.Workspace
	t := &Trial{
		Gate: gate, blobs: w.Tree.Blobs(ctx),
		listings: map[git.OID]git.Listing{}, subjects: map[evidence.Check]*compare.Subject{},
	}
	atStart := config.Settings{TestFiles: gate.State.Claim.TestFiles}
	t.project = testfiles.Project{
		Changes: slices.DeleteFunc(slices.Clone(w.Files.Changes), t.isPaperwork),
		IsTest:  func(name string) bool { return gate.Settings.IsTest(name) || atStart.IsTest(name) },
		Old:     t.reader(w.Base), New: t.reader(w.Files.Whole),
		OldPaths: func() []string { return t.list(ctx, w.Base).Paths },
	}
	t.standing = w.Snapshot.Standing().Owing(gate.State.OwedEarlier())
	return t
}

// Close ends the process that reads files.
func (t *Trial) Close() { t.blobs.Close() }

// isPaperwork reports whether a file is notch's settings or one of the plan's own, and so neither source nor test.
func (t *Trial) isPaperwork(change git.Change) bool {
	s, name := t.Workspace.Snapshot, change.Path
	folder := path.Dir(s.File)
	_, inside := disk.Within(folder, name)
	inOwnFolder := inside && folder != "." && path.Base(folder) == s.Name
	return slices.Contains(s.RuleFiles(), name) || inOwnFolder && isRecord(name)
}

func isRecord(name string) bool {
	return slices.Contains([]string{".json", ".ndjson", ".yaml", ".yml", ".txt", ".csv"}, path.Ext(name))
}

func (t *Trial) reader(tree git.OID) func(string) []byte {
	read := map[string][]byte{}
	return func(name string) []byte {
		text, known := read[name]
		if !known {
			text, _ = t.blobs.At(tree)(name) // one that cannot be read is sorted by its name alone
			read[name] = text
		}
		return text
	}
}

// list leaves out the state files, which a landing adds and no check reads. After a failure the listing is empty.
func (t *Trial) list(ctx context.Context, tree git.OID) git.Listing {
	listing, known := t.listings[tree]
	if !known {
		listing, _ = t.Workspace.Tree.Trees().List(ctx, tree, t.Workspace.IsState)
		t.listings[tree] = listing
	}
	return listing
}

// ChangesSource reports whether the task changes more than tests and docs.
func (t *Trial) ChangesSource() bool { return t.sortAll().SourceChanged() }

// ChangesOnlyTests reports whether it changes tests, and no source.
func (t *Trial) ChangesOnlyTests() bool {
	sorted := t.sortAll()
	return sorted.TestsChanged() && !sorted.SourceChanged()
}

// sortAll takes for tests the files that any of the task's checks runs.
func (t *Trial) sortAll() testfiles.Sorted {
	commands := []string{t.Settings.Checks.Test}
	for _, c := range slices.Concat(t.Due, runner.WrittenChecks(t.Workspace.Task)) {
		if isSuite(c.Name) || c.Name.IsTasks() {
			commands = append(commands, c.Command)
		}
	}
	var loaded []string
	for _, subject := range t.subjects {
		loaded = append(loaded, filesOf(subject.Now)...)
	}
	return t.project.Sort(commands, loaded)
}

func isSuite(name evidence.CheckName) bool {
	return name == evidence.CheckTest || name == evidence.CheckIntegration || name == evidence.CheckE2E
}

func filesOf(run compare.Run) []string {
	var files []string
	for _, test := range run.Tests {
		files = append(files, test.File)
	}
	return slices.Compact(files)
}

// newSubject creates the subject of a check, and classifies the files as that check sees them. A file that only the
// task's Verify command runs is source to the suite; otherwise a task could hide a breaking change there.
func (t *Trial) newSubject(c evidence.Check, now compare.Run) *compare.Subject {
	sorted := t.project.Sort([]string{c.Command}, filesOf(now))
	subject := &compare.Subject{
		Label: compare.LabelOf(c), Kind: compare.Tool, Now: now, Standing: t.standing,
		Whole: c.Command == t.Settings.Checks.Test && c.Prints == "",
		Lab:   &lab{trial: t, check: c, sorted: sorted},
		Change: compare.Change{
			Sorted: sorted, Declared: t.project.Declared(sorted),
			IsTest: t.project.IsTest, HadTests: sync.OnceValue(t.project.HadTests),
			IsImported: func(loaded map[string]bool) bool { return t.project.IsImported(sorted, loaded) },
		},
	}
	if c.Name.IsTasks() {
		subject.Kind = compare.Own
	} else if isSuite(c.Name) || len(now.Runners) > 0 {
		subject.Kind = compare.Suite
	}
	t.subjects[c] = subject
	return subject
}

// subjectOf returns the subject of any check. One that this gate has not run is recalled, or else run now.
func (t *Trial) subjectOf(ctx context.Context, c evidence.Check) (*compare.Subject, error) {
	if subject, found := t.subjects[c]; found {
		return subject, nil
	}
	whole := t.Workspace.Files.Whole
	now, found := t.recall(ctx, c, whole)
	if !found || !now.Passed && !now.Steady {
		var err error
		now, err = t.run(ctx, c, whole, nil)
		if err != nil {
			return nil, err
		}
		if now.Passed {
			t.remember(ctx, c, whole, now)
		}
	}
	return t.newSubject(c, now), nil
}

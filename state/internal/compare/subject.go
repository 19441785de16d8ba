// Package compare interprets a check's runs on several trees: which failures are the task's, which old tests the task
// has lost, and which tests are its witnesses. It starts no process. It asks a Lab for each run, and only for the runs
// that can change its answer. The base is the commit that the task started from. A failure is inherited if the base has
// it too, and a test is owed if a task committed it as failing, for a later task to make pass. A witness is a test that
// passes on the task's code and fails on the base's.
package compare

import (
	"context"
	"slices"

	"github.com/notch/notch/state/internal/diagnostic"
	"github.com/notch/notch/state/internal/results"
	"github.com/notch/notch/state/internal/testfiles"
)

// Run is one run of a check. Its tests have stable names.
type Run struct {
	results.Run
	Diagnostics diagnostic.Report `json:"diagnostics"`
	Exit        int               `json:"exit"`
	// Passed is true when the run passed without any failure being excused.
	Passed bool `json:"passed"`
	// Void is true when the command, or the setup before it, could not run or timed out.
	Void     bool `json:"void,omitempty"`
	TimedOut bool `json:"timed_out,omitempty"`
	// Steady is true when each failure has been seen twice.
	Steady bool `json:"steady,omitempty"`
	// InPlace is true of a run outside a check tree, which may have had files that the other runs lack.
	InPlace bool `json:"in_place,omitempty"`
}

// named reports whether the run can be compared test by test.
func (r Run) named() bool { return len(r.Tests)+len(r.Broken) > 0 }

// ranTests reports whether any test passed or failed under its name.
func (r Run) ranTests() bool {
	return slices.ContainsFunc(r.Tests, func(t results.Test) bool {
		return t.Outcome == results.Passed || t.Outcome == results.Failed
	})
}

// foundNoTests reports whether a runner looked for tests, and there was none.
func (r Run) foundNoTests() bool { return r.Flaw(r.Exit) == results.NoTests && len(r.Broken) == 0 }

// Tree is one of the four that a check can run on.
type Tree int

// The trees.
const (
	Base     Tree = iota
	Task          // the task's snapshot
	OldTests      // the base's tests on the task's source
	NewTests      // the task's tests on the base's source
)

// Lab runs one check on any of the trees.
type Lab interface {
	// Run runs the check afresh. With only, it may leave out every other test.
	Run(ctx context.Context, tree Tree, only []results.Test) (Run, error)
	// Recall returns the run of the base that Remember last stored, in this or an earlier command.
	Recall(ctx context.Context) (Run, bool)
	Remember(ctx context.Context, base Run)
}

// Kind is what a check is for.
type Kind int

// The kinds of checks.
const (
	Suite Kind = iota // runs the project's tests
	Own               // a Verify: or Run: line of the task's
	Tool              // a linter, a build, or the like
)

// Change is what a task has done to the files, as one check sees it.
type Change struct {
	testfiles.Sorted
	Declared testfiles.Declared
	IsTest   func(path string) bool
	// HadTests reports whether the base has any test file. It is cheap after its first call.
	HadTests func() bool
	// IsImported reports whether an unchanged test file, or one of those loaded, may load a changed one.
	IsImported func(loaded map[string]bool) bool
}

// Subject is one check of one task, with what has been learnt of it so far.
type Subject struct {
	// Label is the name used for the check when its output names no test.
	Label string
	Kind  Kind
	// Whole is true if a task's own command is the same as the project's test command, and so targets no particular
	// test.
	Whole    bool
	Change   Change
	Standing Standing
	Lab      Lab
	// Now is the run on the task's snapshot. A test that turns out flaky counts in it as passed.
	Now Run
	// Flaky holds the tests that have given both results on one tree.
	Flaky []string

	base *Run
	// baseRuns counts the runs of the base that this subject has made itself.
	baseRuns  int
	testPaths map[string]bool
}

// Base returns the base's run, which is made only if none is remembered.
func (s *Subject) Base(ctx context.Context) (Run, error) {
	if s.knowsBase(ctx) {
		return *s.base, nil
	}
	run, err := s.Lab.Run(ctx, Base, nil)
	if err != nil {
		return run, err
	}
	s.keepBase(ctx, run)
	return run, nil
}

func (s *Subject) knowsBase(ctx context.Context) bool {
	if s.base == nil {
		if run, found := s.Lab.Recall(ctx); found {
			s.base = &run
		}
	}
	return s.base != nil
}

func (s *Subject) keepBase(ctx context.Context, run Run) {
	s.base = &run
	s.baseRuns++
	if !run.Void {
		s.Lab.Remember(ctx, run)
	}
}

// confirmBase runs the base a second time, unless this subject has done so already. A failure in the result has then
// been seen twice.
func (s *Subject) confirmBase(ctx context.Context) (Run, error) {
	first, err := s.Base(ctx)
	if err != nil || s.baseRuns >= 2 || first.Void {
		return first, err
	}
	second, err := s.Lab.Run(ctx, Base, nil)
	if err != nil {
		return second, err
	}
	s.keepBase(ctx, s.merged(first, second))
	s.baseRuns = 2
	return *s.base, nil
}

// merged combines two runs on the same tree. A test that passed in one and failed in the other counts as passed, and is
// recorded as flaky.
func (s *Subject) merged(first, second Run) Run {
	if !first.named() || !second.named() {
		if first.Passed != second.Passed && !first.named() && !second.named() && !second.Void {
			s.addFlaky(s.Label)
		}
		second.Steady = first.named() == second.named()
		return second
	}
	before, after := indexOf(first), indexOf(second)
	both := second
	both.Tests = slices.Clone(second.Tests)
	both.Steady = true
	for i, test := range both.Tests {
		id := idOf(test)
		if before.passes(id) && after.fails(id) {
			both.Tests[i].Outcome = results.Passed
		}
		if before.passes(id) && after.fails(id) || before.fails(id) && after.passes(id) {
			s.addFlaky(test.String())
		}
		if after.fails(id) && !before.has(id) {
			both.Steady = false
		}
	}
	return both
}

func (s *Subject) addFlaky(name string) {
	if !s.isFlaky(name) {
		s.Flaky = append(s.Flaky, name)
	}
}

func (s *Subject) isFlaky(name string) bool { return slices.Contains(s.Flaky, name) }

// settledBase returns the base's run, and repeats it first if it has a failure that the task's run lacks. Such a
// failure would create a witness or hide a loss, and it may have been flaky, or caused by a problem with the machine
// that is now fixed.
func (s *Subject) settledBase(ctx context.Context) (Run, error) {
	base, err := s.Base(ctx)
	if err != nil || base.Passed || base.foundNoTests() {
		return base, err
	}
	now := indexOf(s.Now)
	mended := slices.ContainsFunc(base.With(results.Failed), func(t results.Test) bool { return !now.fails(idOf(t)) })
	builds := slices.ContainsFunc(base.Broken, func(u results.Unit) bool { return !slices.Contains(s.Now.Broken, u) })
	wasRecalled := s.baseRuns == 0
	mendedAsAWhole := !base.named() && !s.Now.named() && s.Now.Passed
	mayBeStale := wasRecalled && (builds || !base.named())
	if mended || mendedAsAWhole || mayBeStale {
		return s.confirmBase(ctx)
	}
	return base, nil
}

// couldNotRun reports whether the base has tests but none of them ran, in which case its result proves nothing.
func (s *Subject) couldNotRun(base Run) bool {
	silent := !base.Passed && !base.ranTests() && !base.foundNoTests() && base.Counts.Skipped == 0
	return silent && (base.Void || base.named() || s.Now.named()) && s.Change.HadTests()
}

// changedFiles holds the files in which tests have changed.
func (s *Subject) changedFiles() map[string]bool {
	if s.testPaths == nil {
		s.testPaths = map[string]bool{}
		for _, name := range s.Change.TestPaths() {
			s.testPaths[name] = true
		}
	}
	return s.testPaths
}

// NoCounts reports whether the task's run has no counts where the base's had some.
func (s *Subject) NoCounts(ctx context.Context) (bool, error) {
	if len(s.Now.Runners) > 0 {
		return false, nil
	}
	base, err := s.Base(ctx)
	return base.Counts.Total() > 0, err
}

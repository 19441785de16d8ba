// Package results reads what a command's test runners reported: each test's result by name, and whether the run is
// valid.
//
// A runner is read in two ways. Its console output is always parsed. Where that says too little, a hook from the folder
// hooks is injected through the environment, and makes the runner write a report too. runners.go lists both. In this
// package, an account is the result of one invocation of a runner; a command may produce several.
package results

import (
	"cmp"
	"slices"
	"strings"
)

// Runner is a test runner's name.
type Runner string

// The runners that notch reads. JUnit is any other, known by its XML reports alone.
const (
	Go       Runner = "go test"
	Cargo    Runner = "cargo test"
	Nextest  Runner = "cargo nextest"
	Node     Runner = "node:test"
	Jest     Runner = "jest"
	Vitest   Runner = "vitest"
	Mocha    Runner = "mocha"
	Bun      Runner = "bun test"
	Pytest   Runner = "pytest"
	Unittest Runner = "unittest"
	RSpec    Runner = "rspec"
	PHPUnit  Runner = "phpunit"
	CTest    Runner = "ctest"
	JUnit    Runner = "junit"
)

// Outcome is how a test ended.
type Outcome string

// The outcomes. A test that is marked as expected to fail is never Passed.
const (
	Passed          Outcome = "passed"
	Failed          Outcome = "failed"
	Skipped         Outcome = "skipped"
	ExpectedFailure Outcome = "expected_failure"
)

// Unit is a package or file that contains tests. With neither, it means all of the runner's tests.
type Unit struct {
	Runner Runner `json:"runner"`
	// Package is Go's import path, cargo's target, or a report's class. It is "" where files hold the tests.
	Package string `json:"package,omitempty"`
	// File is relative to the tree, with slashes. It is "" where it is not known.
	File string `json:"file,omitempty"`
}

// Holds reports whether the test is one of the unit's.
func (u Unit) Holds(t Test) bool {
	inFile := u.File == "" || u.File == t.File || strings.HasPrefix(t.File, u.File+"/")
	return u.Runner == t.Runner && (u.Package == "" || u.Package == t.Package) && inFile
}

func (u Unit) String() string { return cmp.Or(u.File, u.Package, string(u.Runner)) }

// Test is one test's result. A subtest or a parameter is a test of its own, and two tests may share a name.
type Test struct {
	Unit
	// Name is the runner's, with the suites around the test and without its file or package: "TestAdd/zero",
	// "sums > adds", "Cases.test_adds". It may hold a secret until Stabilize has cut it.
	Name    string  `json:"name"`
	Outcome Outcome `json:"outcome"`
}

// String names the test and where it is.
func (t Test) String() string {
	place := cmp.Or(t.File, t.Package)
	if place == "" || place == t.Name {
		return t.Name
	}
	return place + ": " + t.Name
}

// Process returns the unit that is built and run apart from all other tests, if the test's runner has such units.
func (t Test) Process() (unit Unit, isApart bool) {
	switch t.Runner {
	case Go, Cargo, Nextest:
		return Unit{Runner: t.Runner, Package: t.Package}, t.Package != ""
	case Node, Jest, Vitest:
		return Unit{Runner: t.Runner, File: t.File}, t.File != ""
	default:
		return Unit{}, false
	}
}

// Counts sums the tests of a run, named or not. Go's subtests are left out.
type Counts struct {
	Passed int `json:"passed"`
	// Failed has one for each unit that failed outside any test.
	Failed           int `json:"failed"`
	Skipped          int `json:"skipped"`
	ExpectedFailures int `json:"expected_failures"`
	// Packages reports that every number counts packages, as `go test` without -v prints no more.
	Packages bool `json:"packages,omitempty"`
}

// Total is the sum of the counts.
func (c Counts) Total() int { return c.Passed + c.Failed + c.Skipped + c.ExpectedFailures }

// Run is what the runners of one command said.
type Run struct {
	// Runners is empty when the output matched no known runner. Only the exit status is known then.
	Runners []Runner `json:"runners,omitempty"`
	Tests   []Test   `json:"tests,omitempty"`
	Counts  Counts   `json:"counts"`
	// Broken holds what failed outside any test: it did not build or import, or its set-up failed.
	Broken []Unit `json:"broken,omitempty"`
	// Unfinished holds what began and never ended, so that tests of it may have no result: a crash, an early exit,
	// or a stop at the first failure.
	Unfinished []Unit `json:"unfinished,omitempty"`
	// Nameless says that Tests may be incomplete, so a test that is absent from it may still have run.
	Nameless bool `json:"nameless,omitempty"`
	// Narrowed reports that a runner left tests out, as Options.Only asked.
	Narrowed bool `json:"narrowed,omitempty"`
}

// Flaw is a reason why a run does not count as a pass, whatever its exit status.
type Flaw string

// The flaws, in the order in which they are looked for.
const (
	NoFlaw Flaw = ""
	// NeverFinished is a runner, or a part of its tests, that began and never ended.
	NeverFinished Flaw = "unfinished"
	// HiddenFailure is a failure under exit status 0.
	HiddenFailure Flaw = "hidden_failure"
	// NoCounts is output in which no known runner reported anything.
	NoCounts Flaw = "no_counts"
	// NoTests is runners that finished and found no test.
	NoTests Flaw = "no_tests"
	// OnlySkipped is tests that were all skipped or expected to fail.
	OnlySkipped Flaw = "only_skipped"
)

// Flaw judges a run that ended with that exit status. Failed tests under a failing status are no flaw.
func (r Run) Flaw(exit int) Flaw {
	switch {
	case len(r.Unfinished) > 0:
		return NeverFinished
	case exit == 0 && r.Counts.Failed > 0:
		return HiddenFailure
	case len(r.Runners) == 0:
		return NoCounts
	case r.Counts.Total() == 0:
		return NoTests
	case r.Counts.Passed+r.Counts.Failed == 0:
		return OnlySkipped
	}
	return NoFlaw
}

// With returns the tests of one outcome.
func (r Run) With(outcome Outcome) []Test {
	var tests []Test
	for _, test := range r.Tests {
		if test.Outcome == outcome {
			tests = append(tests, test)
		}
	}
	return tests
}

// Broke reports whether a test, of this run or another, lies in a unit that is broken in this one.
func (r Run) Broke(t Test) bool {
	return slices.ContainsFunc(r.Broken, func(u Unit) bool { return u.Holds(t) })
}

// Options says what is asked of a command's test runners.
type Options struct {
	// Report is the pattern of JUnit XML files, from the tree's root. Only those that the command writes are read.
	Report string
	// Only limits the run to these tests, which come from another run of the same command. A test with no name means
	// its whole file. A runner that cannot select them safely runs more; Run.Narrowed says whether any test was left
	// out.
	Only []Test
}

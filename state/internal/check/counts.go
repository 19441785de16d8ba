package check

import (
	"slices"
	"strings"

	"github.com/notch/notch/state/internal/results"
)

// Counts is a run's counts as the journal keeps them.
type Counts struct {
	// Runner is the runner's name, such as "go test" or "pytest". Several are joined by ", ".
	Runner string
	// Skipped includes the tests that are expected to fail.
	Passed, Failed, Skipped int
	// Packages reports that every number counts packages.
	Packages bool
}

// countsOf returns nil if no runner reported, or if a runner was cut off before its first result.
func countsOf(run results.Run) *Counts {
	c := run.Counts
	if len(run.Runners) == 0 || c.Total() == 0 && len(run.Unfinished) > 0 {
		return nil
	}
	var runners []string
	for _, runner := range run.Runners {
		runners = append(runners, string(runner))
	}
	return &Counts{
		Runner: strings.Join(runners, ", "),
		Passed: c.Passed, Failed: c.Failed, Skipped: c.Skipped + c.ExpectedFailures, Packages: c.Packages,
	}
}

// maxFailing bounds the names that are kept of failed tests.
const maxFailing = 50

// Failures is what a stage with a pass rate keeps of the things that failed.
type Failures struct {
	// Names holds the first failed tests.
	Names []string
	// Broken reports a failure outside any test, or a crash. The counts then say too little.
	Broken bool
}

func failuresOf(run results.Run) Failures {
	f := Failures{Broken: len(run.Broken)+len(run.Unfinished) > 0}
	for _, test := range run.With(results.Failed) {
		name := test.Name
		if test.Runner == results.Pytest && test.File != "" {
			name = test.File + "::" + name // as pytest takes it
		}
		if len(f.Names) < maxFailing && !slices.Contains(f.Names, name) {
			f.Names = append(f.Names, name)
		}
	}
	return f
}

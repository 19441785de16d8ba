package results

import (
	"slices"
	"strings"
)

// merge makes one run of what the runners printed, what their hooks reported, and the project's own JUnit reports.
func merge(printed accounts, left hookOutput, exit int) Run {
	var reported accounts
	var run Run
	var silent []Unit
	for _, report := range left.reports {
		switch {
		case len(report.Runners) == 0:
			run.add(report)
		case report.isSilent():
			silent = append(silent, report.Unfinished[0])
		default:
			reported.add(tally{report, 1})
		}
	}
	for _, t := range reported {
		run.add(withUnreported(t, printed.of(t.Runners[0]), exit))
	}
	for _, t := range printed {
		if reported.index(t.Runners[0]) >= 0 {
			continue
		}
		if t.Nameless && len(left.junit.Runners) > 0 && t.Counts.Total() <= left.junit.Counts.Total() {
			// The project's report names these tests.
			t.Run = Run{Runners: t.Runners, Broken: t.Broken, Unfinished: t.Unfinished}
		}
		run.add(t.Run)
	}
	for _, unit := range silent {
		// A runner that finds no test may say so, and write no report.
		if printed.of(unit.Runner).accounts <= reported.of(unit.Runner).accounts {
			run.saw(unit.Runner)
			run.leftUnfinished(unit)
		}
	}
	if left.pytestJUnit {
		run.add(Run{Unfinished: printed.of(Pytest).Unfinished})
	}
	run.add(withoutRepeats(left.junit, run.Tests))
	return run
}

// isSilent reports that a runner began its report, and put nothing in it.
func (r Run) isSilent() bool {
	return r.Counts.Total() == 0 && slices.Equal(r.Unfinished, []Unit{{Runner: r.Runners[0]}})
}

// withUnreported returns the results in a runner's reports, which are more reliable than its console, where a test can
// print anything. If the console shows more runs than were reported, a hook may have missed one, so the list of names
// is marked as incomplete.
func withUnreported(reported, printed tally, exit int) Run {
	run := reported.Run
	// A failure that the report cannot show, such as that of a file that does not load, is never dropped.
	hidesFailure := exit != 0 && printed.Counts.Failed > 0 && run.Counts.Failed == 0
	if printed.accounts > reported.accounts && printed.Counts.Total() > run.Counts.Total() {
		run.Nameless = true
	}
	if hidesFailure && len(run.Unfinished) == 0 {
		run.broke(Unit{Runner: run.Runners[0]})
	}
	return run
}

// withoutRepeats removes from the project's JUnit reports the tests that are already known from a runner's console or
// hook.
func withoutRepeats(junit Run, known []Test) Run {
	if len(known) == 0 || len(junit.Tests) == 0 {
		return junit
	}
	names := map[string]bool{}
	for _, test := range known {
		names[lettersOf(test.Name)] = true
		for _, separator := range []string{" > ", "::", "."} {
			_, last, _ := cutLast(test.Name, separator)
			names[lettersOf(last)] = true
		}
	}
	rest := Run{Broken: junit.Broken, Unfinished: junit.Unfinished, Nameless: junit.Nameless}
	rest.Counts.Failed = len(junit.Broken)
	failedToo := slices.ContainsFunc(known, func(t Test) bool { return t.Outcome == Failed })
	for _, test := range junit.Tests {
		if !names[lettersOf(test.Name)] || test.Outcome == Failed && !failedToo {
			rest.saw(JUnit)
			rest.record(test)
		}
	}
	return rest
}

func lettersOf(name string) string {
	return strings.Map(func(r rune) rune {
		if r < ' ' || strings.ContainsRune(" >:./_", r) {
			return -1
		}
		return r
	}, name)
}

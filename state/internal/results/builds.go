package results

import (
	"slices"
	"strings"
)

// failedBuild recognizes the line with which a build tool reports a compile error, after which it runs no tests. It
// returns the runner whose tests were affected, or "".
func failedBuild(line string) Runner {
	switch {
	case strings.HasPrefix(line, "error: could not compile `"):
		return Cargo
	case strings.HasPrefix(line, "[ERROR] COMPILATION ERROR"),
		strings.HasPrefix(line, "> Task :") && strings.Contains(line, ":compile") && strings.HasSuffix(line, " FAILED"):
		return JUnit
	}
	return ""
}

// addFailedBuild counts a failed build against a runner that never got to run.
func (r *Run) addFailedBuild(runner Runner, left hookOutput) {
	if runner == Cargo && left.nextest {
		runner = Nextest
	}
	// Some of the modules of a Maven or Gradle project may have built, and run their tests.
	if runner == JUnit || runner != "" && !slices.Contains(r.Runners, runner) {
		r.saw(runner)
		r.broke(Unit{Runner: runner})
	}
}

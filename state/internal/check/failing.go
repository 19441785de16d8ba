package check

import (
	"slices"
	"strings"
)

// maxFailing bounds the names that are kept of failed tests.
const maxFailing = 50

// Failures is what a runner said of the things that failed.
type Failures struct {
	// Names holds the first failed tests, as the runner calls them.
	Names []string
	// Broken reports a failure outside any test, such as code that does not compile.
	// The tests behind it never ran, so the counts say too little.
	Broken bool
}

func (f *Failures) read(line string) {
	line = strings.TrimSpace(line)
	for _, sign := range []string{
		"[build failed]", "[setup failed]", "Test suite failed to run", "Failed Suites", "error: could not compile",
		"ERROR collecting", "_FailedTest",
	} {
		f.Broken = f.Broken || strings.Contains(line, sign)
	}
	f.Broken = f.Broken || strings.HasPrefix(line, "panic: ")
	name := failedName(line)
	if name != "" && len(f.Names) < maxFailing && !slices.Contains(f.Names, name) {
		f.Names = append(f.Names, strings.ToValidUTF8(name[:min(len(name), 200)], ""))
	}
}

// failedName returns the test that a line reports as failed, less its duration and its message.
func failedName(line string) string {
	for _, form := range [][2]string{
		{"--- FAIL: ", " ("}, // go test
		{"FAILED ", " - "},   // pytest
		{"FAIL: ", "\n"},     // unittest
		{"● ", "\n"},         // jest
		{"FAIL  ", "\n"},     // vitest
		{"✖ ", " ("},         // node's spec reporter
	} {
		rest, found := strings.CutPrefix(line, form[0])
		if found && !strings.HasPrefix(rest, "(") && rest != "failing tests:" && rest != "Console" {
			name, _, _ := strings.Cut(rest, form[1])
			return name
		}
	}
	if rest, found := strings.CutPrefix(line, "not ok "); found {
		_, name, _ := strings.Cut(rest, " - ")
		return name
	}
	if rest, found := strings.CutSuffix(line, " ... FAILED"); found {
		return strings.TrimPrefix(rest, "test ")
	}
	return ""
}

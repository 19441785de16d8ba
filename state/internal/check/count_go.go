package check

import (
	"encoding/json"
	"strings"
)

const goRunner = "go test"

// goText reads `go test`, with and without -v. Top-level tests are counted, and
// only once their package's line confirms them.
type goText struct {
	pending Counts // the tests of the package in progress
	noMatch bool   // the package said that it has no tests to run
	// running holds the state from before each test that has not ended.
	running map[string]goState
}

type goState struct {
	total   tally
	pending Counts
}

func (g *goText) read(line string, total *tally) {
	if name, ok := strings.CutPrefix(line, "=== RUN   "); ok {
		g.beginTest(name, total)
		return
	}
	if len(g.running) > 0 && g.endTest(line, total) {
		return
	}
	switch {
	case line == "testing: warning: no tests to run":
		g.noMatch = true
	case line == "no packages to test",
		strings.HasPrefix(line, "?   \t") && strings.HasSuffix(line, "\t[no test files]"),
		strings.HasPrefix(line, "\t") && strings.Contains(line, "\t\tcoverage: 0.0% of statements"):
		total.add(Counts{Runner: goRunner})
	case strings.HasPrefix(line, "ok  \t") && hasGoTime(line):
		g.endPackage(true, strings.HasSuffix(line, " [no tests to run]"), total)
	case strings.HasPrefix(line, "FAIL\t") &&
		(hasGoTime(line) || strings.HasSuffix(line, " [build failed]") || strings.HasSuffix(line, " [setup failed]")):
		g.endPackage(false, false, total)
	}
}

// hasGoTime reports whether a package's line has a time, or "(cached)", as its third column.
func hasGoTime(line string) bool {
	columns := strings.Split(line, "\t")
	if len(columns) < 3 {
		return false
	}
	took, _, _ := strings.Cut(columns[2], " ")
	return took == "(cached)" || isSeconds(took)
}

func (g *goText) beginTest(name string, total *tally) {
	if strings.Contains(name, "/") || len(g.running) >= maxTracked {
		return
	}
	if g.running == nil {
		g.running = map[string]goState{}
	}
	g.running[name] = goState{*total, g.pending}
}

// endTest counts the line if it ends a running test. The line may start with
// output of the test that lacked a newline, but not with an indent.
func (g *goText) endTest(line string, total *tally) bool {
	at := strings.LastIndex(line, "--- ")
	if at < 0 || madeOf(line[:at], " \t") {
		return false
	}
	outcome, rest, _ := strings.Cut(line[at+len("--- "):], ": ")
	name, _, _ := strings.Cut(rest, " (")
	before, ok := g.running[name]
	if !ok {
		return false
	}
	delete(g.running, name)
	if total.accounts != before.total.accounts {
		// A summary in the middle of a test is that test's own output.
		*total, g.pending, g.noMatch = before.total, before.pending, false
	}
	g.pending.record(strings.ToLower(outcome))
	return true
}

func (g *goText) endPackage(ok, noMatch bool, total *tally) {
	c := g.pending
	c.Packages = c == Counts{}
	switch {
	case !ok:
		c.Failed = max(c.Failed, 1)
	case c.Packages && !noMatch && !g.noMatch:
		c.Passed = 1
	default:
		c.Failed = 0
	}
	c.Runner = goRunner
	total.add(c)
	g.pending = Counts{}
	g.noMatch = false
}

// record counts one test by go's word for its outcome.
func (c *Counts) record(outcome string) {
	switch outcome {
	case "pass":
		c.Passed++
	case "fail":
		c.Failed++
	case "skip":
		c.Skipped++
	}
}

// goJSON reads `go test -json`, in which the events of packages interleave.
type goJSON struct {
	pending map[string]Counts // by package
}

func (g *goJSON) read(line string, total *tally) {
	if !strings.HasPrefix(line, `{"Time":"`) && !strings.HasPrefix(line, `{"Action":"`) ||
		strings.Contains(line, `"Action":"output"`) {
		return
	}
	var event struct{ Action, Package, Test string }
	if json.Unmarshal([]byte(line), &event) != nil || event.Package == "" || strings.Contains(event.Test, "/") {
		return
	}
	if event.Action != "pass" && event.Action != "fail" && event.Action != "skip" {
		return
	}
	c := g.pending[event.Package]
	if event.Test != "" {
		if g.pending == nil || len(g.pending) > maxTracked {
			g.pending = map[string]Counts{}
		}
		c.record(event.Action)
		g.pending[event.Package] = c
		return
	}
	delete(g.pending, event.Package)
	if event.Action == "fail" {
		c.Failed = max(c.Failed, 1)
	} else {
		c.Failed = 0
	}
	c.Runner = goRunner
	total.add(c)
}

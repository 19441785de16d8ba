package results

import (
	"slices"
	"strings"
)

const (
	// maxLogLines is how many of a Go test's last output lines are buffered until its result is known.
	maxLogLines = 25
	// maxLogBytes bounds the total size of the buffered lines.
	maxLogBytes = 32 << 20
	// maxPanicLines is how much of a panic is shown. The cause comes first, and every goroutine after it.
	maxPanicLines = 16
)

// A goPackage is the tests of one package that has not ended.
type goPackage struct {
	show   func(line string)
	tests  []*goCase
	byName map[string]*goCase
	// open counts the top-level tests with no result.
	open int
	// active is the top-level test that is running and has not paused. A test that seems to begin meanwhile is only
	// text that the active one printed.
	active *goCase
	// speaker is the test that printed last.
	speaker *goCase
	// unannounced holds the results of tests that never began, as there are without -v.
	unannounced []goCase
	// verdict is the PASS or FAIL with which the test binary ends.
	verdict string
	// ending is set when -json has just given the package's line as a test's output, as it does after an exit.
	ending     *goPackageEnd
	noTests    bool
	logBytes   int
	panicLines int
}

type goCase struct {
	name    string
	outcome Outcome
	// within is the test that printed this one.
	within *goCase
	log    []string
}

func newGoPackage(show func(line string)) *goPackage {
	return &goPackage{show: show, byName: map[string]*goCase{}}
}

func (p *goPackage) progress(action, name string) {
	test := p.byName[name]
	switch {
	case action == "RUN" && (test == nil || test != p.active):
		p.begin(name)
	case action == "PAUSE" && test == p.active:
		p.active = nil
	default:
		p.speaker = test
	}
}

func (p *goPackage) begin(name string) {
	if len(p.tests) >= maxTests {
		return
	}
	test := &goCase{name: tidy(name)}
	parent := p.byName[topLevel(name)]
	switch {
	case name != topLevel(name) && parent == nil:
		return
	case name != topLevel(name):
		test.within = parent.within
	case p.active != nil:
		test.within = p.active
	default:
		p.active = test
		p.open++
	}
	p.tests = append(p.tests, test)
	p.byName[test.name] = test
	p.speaker = test
}

// finish records a test's result. It returns false if the line only looks like a result.
func (p *goPackage) finish(name string, outcome Outcome, line string) bool {
	test := p.byName[tidy(name)]
	if test == nil {
		if p.open == 0 && len(p.unannounced) < maxTests {
			p.unannounced = append(p.unannounced, goCase{name: tidy(name), outcome: outcome})
		}
		return false
	}
	// A test may print its own result early, but not another's.
	if test.outcome != "" && (p.speaker == nil || topLevel(p.speaker.name) != topLevel(test.name)) {
		return false
	}
	if test.outcome == "" && test.within == nil && name == topLevel(name) {
		p.open--
	}
	if test == p.active {
		p.active = nil
	}
	test.outcome = outcome
	p.verdict = ""
	p.panicLines = 0
	if outcome == Failed && test.within == nil {
		p.show(line)
		p.showLog(test)
	}
	p.forgetLog(test)
	return true
}

// print takes any other line, and reports whether it belongs to the package.
func (p *goPackage) print(line string) bool {
	if line == "PASS" || line == "FAIL" {
		p.verdict = line
	}
	p.noTests = p.noTests || line == "testing: warning: no tests to run"
	if len(p.tests) == 0 {
		return p.noTests && (line == "PASS" || strings.HasPrefix(line, "testing: "))
	}
	if p.panicLines > 0 || strings.HasPrefix(line, "panic: ") || strings.HasPrefix(line, "fatal error: ") {
		p.panicLines++
	}
	switch {
	case p.panicLines > maxPanicLines:
	case p.open > 0 && p.speaker != nil:
		p.keep(p.speaker, line)
	case p.open > 0, line == "PASS", line == "FAIL", strings.HasPrefix(line, "coverage: "):
	default:
		return false
	}
	return true
}

func (p *goPackage) keep(test *goCase, line string) {
	if p.logBytes > maxLogBytes {
		for _, other := range p.tests {
			p.forgetLog(other)
		}
	}
	if len(test.log) == maxLogLines {
		p.logBytes -= len(test.log[0])
		test.log = slices.Delete(test.log, 0, 1)
	}
	test.log = append(test.log, line)
	p.logBytes += len(line)
}

func (p *goPackage) forgetLog(test *goCase) {
	for _, line := range test.log {
		p.logBytes -= len(line)
	}
	test.log = nil
}

func (p *goPackage) showLog(test *goCase) {
	for _, line := range test.log {
		p.show(line)
	}
}

// showUnfinished shows what the last test said, if it never ended.
func (p *goPackage) showUnfinished() {
	if p.speaker != nil && p.speaker.outcome == "" {
		p.show("=== RUN   " + p.speaker.name)
		p.showLog(p.speaker)
	}
}

// account returns the results of a package that named its tests. ok is go's verdict on the package, which a TestMain
// can force.
func (p *goPackage) account(unit Unit, ok bool, files *goFiles) Run {
	run := Run{Nameless: len(p.tests) >= maxTests || len(p.unannounced) > 0}
	ranNothing := p.ranOnlySkippedSubtests()
	for _, test := range p.tests {
		outcome := test.outcome
		// The test that was running is the one that crashed.
		if outcome == "" && !ok && p.speaker != nil && strings.HasPrefix(p.speaker.name+"/", test.name+"/") {
			outcome = Failed
		}
		if test.within != nil || outcome == "" {
			continue
		}
		run.name(Test{files.place(unit, test.name), test.name, outcome})
		switch {
		case test.name != topLevel(test.name):
		case outcome == Passed && ranNothing[test.name]:
			run.Counts.Skipped++
		default:
			run.Counts.count(outcome)
		}
	}
	switch {
	case p.open > 0 || p.verdict == "":
		run.leftUnfinished(unit)
	case !ok && run.Counts.Failed == 0:
		run.broke(unit)
	}
	return run
}

// ranOnlySkippedSubtests finds the tests whose subtests were all skipped. Go calls them passed.
func (p *goPackage) ranOnlySkippedSubtests() map[string]bool {
	found := map[string]bool{}
	for _, test := range p.tests {
		if top := topLevel(test.name); top != test.name {
			allSkipped, hasOthers := found[top]
			found[top] = (allSkipped || !hasOthers) && test.outcome == Skipped
		}
	}
	return found
}

// unnamedAccount counts the package as one test.
func (p *goPackage) unnamedAccount(unit Unit, ok bool, files *goFiles) Run {
	run := Run{Counts: Counts{Packages: true}}
	for _, test := range p.unannounced {
		if test.outcome == Failed && p.verdict != "PASS" {
			run.name(Test{files.place(unit, test.name), test.name, Failed})
		}
	}
	switch {
	case len(run.Tests) > 0:
		run.Counts.Failed++
		run.Nameless = true
	case !ok:
		run.broke(unit)
	case !p.noTests:
		run.Counts.Passed++
		run.Nameless = true
	}
	return run
}

package results

import (
	"slices"
	"strings"
)

const (
	// maxTests bounds the names that are kept of a run. Tests past it are only counted.
	maxTests = 500_000
	// maxName bounds one name, in bytes.
	maxName = 400
	// maxUnits bounds each list of units.
	maxUnits = 2_000
)

// A tally sums the accounts that one runner gave, one for each time that it ran.
type tally struct {
	Run
	accounts int
}

func (t *tally) soFar() *tally { return t }

func (t *tally) addAccount(runner Runner, account Run) {
	t.accounts++
	account.Runners = []Runner{runner}
	t.add(account)
}

// add merges another run into r. It only appends, so an earlier copy of r stays valid.
func (r *Run) add(other Run) {
	for _, runner := range other.Runners {
		r.saw(runner)
	}
	fitting := min(len(other.Tests), maxTests-len(r.Tests))
	r.Tests = append(r.Tests, other.Tests[:fitting]...)
	for _, unit := range other.Broken {
		r.Broken = withUnit(r.Broken, unit)
	}
	for _, unit := range other.Unfinished {
		r.leftUnfinished(unit)
	}
	r.Counts = r.Counts.plus(other.Counts)
	r.Nameless = r.Nameless || other.Nameless || fitting < len(other.Tests)
}

func (r *Run) saw(runner Runner) {
	if !slices.Contains(r.Runners, runner) {
		r.Runners = append(r.Runners, runner)
	}
}

// name lists a test without counting it.
func (r *Run) name(test Test) {
	if len(r.Tests) >= maxTests {
		r.Nameless = true
		return
	}
	test.Name = tidy(test.Name)
	r.Tests = append(r.Tests, test)
}

// record lists a test and counts it.
func (r *Run) record(test Test) {
	r.name(test)
	r.Counts.count(test.Outcome)
}

// broke lists a unit that failed outside any test, and counts it as one failure.
func (r *Run) broke(unit Unit) {
	if !slices.Contains(r.Broken, unit) {
		r.Broken = withUnit(r.Broken, unit)
		r.Counts.Failed++
	}
}

func (r *Run) leftUnfinished(unit Unit) { r.Unfinished = withUnit(r.Unfinished, unit) }

func withUnit(units []Unit, unit Unit) []Unit {
	if len(units) >= maxUnits || slices.Contains(units, unit) {
		return units
	}
	return append(units, unit)
}

func (c *Counts) count(outcome Outcome) {
	switch outcome {
	case Passed:
		c.Passed++
	case Failed:
		c.Failed++
	case Skipped:
		c.Skipped++
	case ExpectedFailure:
		c.ExpectedFailures++
	}
}

// plus sums two counts. In a sum with tests, a package counts as one test.
func (c Counts) plus(other Counts) Counts {
	hasTests := !c.Packages && c.Total() > 0 || !other.Packages && other.Total() > 0
	sum := Counts{
		Passed: c.Passed + other.Passed, Failed: c.Failed + other.Failed, Skipped: c.Skipped + other.Skipped,
		ExpectedFailures: c.ExpectedFailures + other.ExpectedFailures,
	}
	sum.Packages = !hasTests && sum.Total() > 0
	return sum
}

// counted sets the counts of a console's account to those of the runner's own summary. The list of names counts as
// complete only if it agrees with them.
func (r Run) counted(counts Counts) Run {
	if counts.Failed == 0 {
		// Any failure was only printed by a test.
		r.Tests = slices.DeleteFunc(r.Tests, func(t Test) bool { return t.Outcome == Failed })
	}
	failed := len(r.With(Failed)) + len(r.Broken)
	r.Nameless = r.Nameless || len(r.Tests)+len(r.Broken) != counts.Total() || failed != counts.Failed
	r.Counts = counts
	return r
}

// tidy shortens a name to one line without control characters.
func tidy(name string) string {
	if len(name) > maxName {
		name = strings.ToValidUTF8(name[:maxName-len(cutMark)], "") + cutMark
	}
	return Plain(strings.Map(func(r rune) rune {
		if r == '\n' || r == '\r' || r == '\t' {
			return ' '
		}
		return r
	}, strings.Clone(name)))
}

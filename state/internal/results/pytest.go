package results

import (
	"path"
	"slices"
	"strings"

	"github.com/notch/notch/internal/lazy"
)

const pytestMarks = ".FEsxXRu,"

// pytest reads pytest's console, which names the tests that fail, and with -v all. With -q the last line has no rule
// around it and could be anyone's, so it counts only after other signs of pytest.
type pytest struct {
	tally
	tree  *tree
	run   Run
	depth int  // runs that have begun and not ended; a second is a test's own output
	seen  bool // a progress line or a heading has come since the last summary
	// marks is set when the previous line was bare progress marks, as with -s. Any log may print "...".
	marks bool
	// progressed is set by a line that only pytest prints, until its summary.
	progressed bool
	isVerbose  bool
	// hasFailures is set from the heading above what failed tests have printed, until the recap.
	hasFailures bool
	// beforeSummary is the state from just before the last summary between "=" rules. If the run continues, a test had
	// printed that summary, and this state is restored.
	beforeSummary *pytest
}

func (p *pytest) read(line string) bool {
	isIndented := line[0] == ' ' || line[0] == '\t'
	if !isIndented && strings.HasSuffix(line, "=") && strings.Contains(line, "= test session starts =") {
		p.depth++
		p.beforeSummary = nil
		return false
	}
	afterMarks := p.marks
	p.marks = madeOf(line, pytestMarks)
	ruled := strings.HasPrefix(line, "=") && strings.HasSuffix(line, "=")
	if ruled {
		line = strings.Trim(line, "= ")
	}
	counts, certain, ok := pytestSummary(line)
	if p.beforeSummary != nil && !p.seen && ruled && (ok || line == "short test summary info") {
		*p = *p.beforeSummary
	}
	switch {
	case !ok:
		return p.readOther(line, ruled)
	case ruled && p.depth > 1:
		p.depth--
	case ruled && p.depth == 1, !ruled && p.depth == 0 && (p.seen || afterMarks || certain):
		before := *p
		before.run.Tests = slices.Clone(p.run.Tests)
		p.addAccount(Pytest, p.run.counted(counts))
		*p = pytest{tally: p.tally, tree: p.tree}
		if ruled && before.hasFailures {
			p.beforeSummary = &before
		}
	}
	return false
}

func (p *pytest) readOther(line string, ruled bool) bool {
	if ruled {
		isRecap := line == "short test summary info"
		p.hasFailures = !isRecap && (p.hasFailures || line == "FAILURES" || line == "ERRORS")
		if isRecap && !p.isVerbose {
			// What came before was the tests' own output.
			p.run = Run{}
		}
		p.seen = p.seen || isRecap || line == "warnings summary"
		return false
	}
	first, rest, _ := strings.Cut(line, " ")
	isProgress := strings.HasSuffix(line, "%]")
	switch {
	case isProgress && madeOf(first, pytestMarks):
		p.seen, p.progressed = true, true
	case p.depth > 1:
	case isProgress && p.depth == 1:
		return p.readVerbose(line)
	case (p.depth == 1 || p.seen) && (first == "FAILED" || first == "ERROR") && strings.Contains(rest, ".py"):
		id, _, _ := strings.Cut(rest, " - ")
		p.take(id, Failed, !p.isVerbose)
	case (p.depth == 1 || p.seen) && madeOf(first, "!") && strings.HasSuffix(line, "!"):
		p.run.leftUnfinished(Unit{Runner: Pytest})
	}
	return strings.HasPrefix(line, "- generated xml file: ")
}

// pytestResult matches a test's ID and its outcome. The same words may occur in the ID's parameters, which are in
// brackets, and in the reason that follows a skip.
var pytestResult = lazy.Regexp(`^(.*?::[^\[]*?(?:\[.*?\].*?)?) (PASSED|FAILED|ERROR|SKIPPED|XFAIL|XPASS) `)

// readVerbose reads a line such as "test_a.py::test_b PASSED [ 50%]".
func (p *pytest) readVerbose(line string) bool {
	match := pytestResult().FindStringSubmatch(line)
	if match == nil {
		return false
	}
	outcome := map[string]Outcome{
		"PASSED": Passed, "FAILED": Failed, "ERROR": Failed, "SKIPPED": Skipped,
		"XFAIL": ExpectedFailure, "XPASS": ExpectedFailure,
	}[match[2]]
	p.isVerbose = true
	p.take(match[1], outcome, true)
	return outcome != Failed
}

func (p *pytest) take(id string, outcome Outcome, isNew bool) {
	file, name, isTest := strings.Cut(id, "::")
	unit := Unit{Runner: Pytest, File: p.tree.relative(file)}
	switch {
	case !isTest:
		p.run.broke(unit)
	case isNew:
		p.run.name(Test{unit, name, outcome})
	}
}

func (p *pytest) end() tally {
	if p.depth > 0 || p.progressed {
		p.run.leftUnfinished(Unit{Runner: Pytest})
		p.addAccount(Pytest, p.run)
	}
	return p.tally
}

// pytestSummary reads a line such as "1 failed, 2 passed in 0.12s". It is
// certain when the words are those of a run too empty to show any progress.
func pytestSummary(line string) (c Counts, certain, ok bool) {
	if line == "" || line[0] != 'n' && (line[0] < '0' || line[0] > '9') {
		return Counts{}, false, false
	}
	list, took, _ := strings.Cut(line, " in ")
	took, _, _ = strings.Cut(took, " (")
	if !isSeconds(took) {
		return Counts{}, false, false
	}
	if list == "no tests ran" || strings.Contains(list, " tests collected") || list == "1 test collected" {
		return c, true, true
	}
	n := labelled(list, ", ")
	c = Counts{
		Passed: n["passed"], Failed: n["failed"] + n["error"] + n["errors"], Skipped: n["skipped"],
		ExpectedFailures: n["xfailed"] + n["xpassed"],
	}
	return c, n["deselected"] > 0, c.Total()+n["deselected"]+n["warning"]+n["warnings"] > 0
}

// pythonTest splits a dotted path, such as "tests.test_a.Cases", into the file of its module and the classes in that.
func pythonTest(t *tree, dotted string) (file string, classes []string) {
	parts := strings.Split(dotted, ".")
	for i := range slices.Backward(parts) {
		if file := t.existing(path.Join(parts[:i+1]...) + ".py"); file != "" {
			return file, parts[i+1:]
		}
	}
	return "", parts
}

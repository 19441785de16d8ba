package results

import (
	"cmp"
	"encoding/xml"
	"errors"
	"io"
	"os"
	"slices"
	"strings"
)

// maxReport bounds the size of a JUnit report, since the decoder holds each text node in memory. A longer report reads
// as unfinished.
const maxReport = 256 << 20

// junit reads one JUnit XML report, an element at a time.
type junit struct {
	tree   *tree
	runner Runner
	run    Run
	suites []junitSuite
	// test is the open testcase.
	test *Test
	// isBroken reports that the open testcase stands for a file that did not load.
	isBroken bool
}

type junitSuite struct {
	name, file string
	// failedBefore is the run's count of failures when the suite opened, and hasFailures its own claim.
	failedBefore int
	hasFailures  bool
}

// readJUnit reads a report. It names no runner if the file is some other XML.
func readJUnit(t *tree, path string, runner Runner) Run {
	j := junit{tree: t, runner: runner, run: Run{Runners: []Runner{runner}}}
	switch err := j.readFile(path); {
	case errors.Is(err, errNoReport):
		return Run{}
	case err != nil:
		j.run.leftUnfinished(Unit{Runner: runner, File: t.relative(path)})
	}
	return j.run
}

var errNoReport = errors.New("not a JUnit report")

func (j *junit) readFile(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	decoder := newXMLDecoder(io.LimitReader(file, maxReport))
	for depth := 0; ; {
		token, err := decoder.Token()
		if err != nil {
			return err
		}
		switch element := token.(type) {
		case xml.StartElement:
			if depth == 0 && element.Name.Local != "testsuites" && element.Name.Local != "testsuite" {
				return errNoReport
			}
			depth++
			j.open(element)
		case xml.EndElement:
			depth--
			j.close(element.Name.Local)
			if depth == 0 {
				return nil
			}
		}
	}
}

func attribute(element xml.StartElement, name string) string {
	at := slices.IndexFunc(element.Attr, func(a xml.Attr) bool { return a.Name.Local == name })
	if at < 0 {
		return ""
	}
	return element.Attr[at].Value
}

func (j *junit) open(element xml.StartElement) {
	switch name := element.Name.Local; {
	case name == "testsuite":
		failures, _ := number(attribute(element, "failures"))
		errs, _ := number(attribute(element, "errors"))
		j.suites = append(j.suites, junitSuite{
			name: attribute(element, "name"), file: attribute(element, "file"),
			failedBefore: j.run.Counts.Failed, hasFailures: failures+errs > 0,
		})
	case name == "testcase":
		j.openTest(element)
	case j.test == nil && (name == "error" || name == "failure") && len(j.suites) > 0:
		j.suites[len(j.suites)-1].hasFailures = true
	case j.test == nil:
	case name == "error" || name == "failure":
		j.test.Outcome = Failed
		j.isBroken = attribute(element, "message") == "collection failure" || j.test.Name == "(unhandled error)"
	case name == "skipped" && j.test.Outcome != Failed:
		j.test.Outcome = skipOutcome(attribute(element, "type"), attribute(element, "message"))
	}
}

func skipOutcome(kind, message string) Outcome {
	switch {
	case kind == "pytest.xfail":
		return ExpectedFailure
	case message == "Unable to find executable": // ctest's word for a test that was not built
		return Failed
	}
	return Skipped
}

func (j *junit) openTest(element xml.StartElement) {
	var suite junitSuite
	if len(j.suites) > 0 {
		suite = j.suites[len(j.suites)-1]
	}
	name, class := attribute(element, "name"), attribute(element, "classname")
	unit := Unit{Runner: j.runner, File: j.tree.existing(cmp.Or(attribute(element, "file"), suite.file, class))}
	switch j.runner {
	case Pytest:
		file, classes := pythonTest(j.tree, cmp.Or(class, name))
		unit.File = file
		name = strings.Join(append(classes, name), "::")
	case Bun:
		// The outermost suite is the file.
		for _, suite := range slices.Backward(j.suites[min(1, len(j.suites)):]) {
			name = suite.name + " > " + name
		}
	case CTest:
	default:
		class = cmp.Or(class, suite.name)
		if class != name && j.tree.relative(class) != unit.File {
			unit.Package = tidy(class)
		}
	}
	outcome := map[string]Outcome{
		"fail": Failed, "failed": Failed, "notrun": Skipped, "disabled": Skipped, "skipped": Skipped,
	}[strings.ToLower(attribute(element, "status"))]
	j.test = &Test{unit, name, cmp.Or(outcome, Passed)}
	j.isBroken = false
}

func (j *junit) close(name string) {
	switch {
	case name == "testcase" && j.test != nil:
		if j.isBroken {
			j.run.broke(j.test.Unit)
		} else {
			j.run.record(*j.test)
		}
		j.test = nil
	case name == "testsuite" && len(j.suites) > 0:
		suite := j.suites[len(j.suites)-1]
		j.suites = j.suites[:len(j.suites)-1]
		if suite.hasFailures && j.run.Counts.Failed == suite.failedBefore {
			j.run.broke(Unit{Runner: j.runner, Package: tidy(suite.name)})
		}
	}
}

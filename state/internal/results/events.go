package results

import (
	"bufio"
	"encoding/json"
	"os"
	"slices"
)

// An event is one line of JSON in a report that one of notch's own hooks writes.
type event struct {
	Runner  Runner    `json:"runner"`
	Kind    eventKind `json:"event"`
	Package string    `json:"package"`
	// File is absolute.
	File    string  `json:"file"`
	Name    string  `json:"name"`
	Outcome Outcome `json:"outcome"`
}

type eventKind string

const (
	eventBegin eventKind = "begin"
	eventEnd   eventKind = "end"
	eventTest  eventKind = "test"
	// eventSubtest is listed, and not counted.
	eventSubtest eventKind = "subtest"
	// eventFile is node's result for a file as a whole.
	eventFile       eventKind = "file"
	eventBroken     eventKind = "broken"
	eventUnfinished eventKind = "unfinished"
)

// maxEvent bounds a line of a report.
const maxEvent = 16 << 20

// readEvents reads a hook's report. A report with no begin event only adds to a run that another process reports, and
// so names no runner.
func readEvents(t *tree, path string) Run {
	var run Run
	file, err := os.Open(path)
	if err != nil {
		return run
	}
	defer file.Close()
	isOpen := false
	lines := bufio.NewScanner(file)
	lines.Buffer(nil, maxEvent)
	for lines.Scan() {
		var e event
		if json.Unmarshal(lines.Bytes(), &e) != nil {
			break
		}
		if e.Kind == eventBegin || e.Kind == eventEnd {
			isOpen = e.Kind == eventBegin
			run.saw(e.Runner)
		}
		e.applyTo(&run, t)
	}
	if isOpen {
		run.leftUnfinished(Unit{Runner: run.Runners[0]})
	}
	return run
}

func (e event) applyTo(run *Run, t *tree) {
	unit := Unit{Runner: e.Runner, Package: tidy(e.Package), File: t.relative(e.File)}
	if !slices.Contains([]Outcome{Passed, Skipped, ExpectedFailure}, e.Outcome) {
		e.Outcome = Failed
	}
	switch e.Kind {
	case eventTest:
		run.record(Test{unit, e.Name, e.Outcome})
	case eventSubtest:
		run.name(Test{unit, e.Name, e.Outcome})
	case eventFile:
		recordNodeFile(run, t, unit.File, e.Outcome)
	case eventBroken:
		run.broke(unit)
	case eventUnfinished:
		run.leftUnfinished(unit)
	case eventBegin, eventEnd:
	}
}

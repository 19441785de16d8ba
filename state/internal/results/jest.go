package results

import (
	"encoding/json"
	"os"
	"strings"
)

// jest reads jest's console, which gives a line for files and then one for tests, and names only what fails.
type jest struct {
	tally
	tree *tree
	run  Run
	// file is the one whose failures are being printed.
	file        Unit
	afterFiles  bool
	failedFiles int
	inRecap     bool
}

func (j *jest) read(line string) bool {
	afterFiles := j.afterFiles
	j.afterFiles = false
	word, rest, _ := strings.Cut(strings.TrimPrefix(line, " "), " ")
	switch {
	case word == "FAIL" && !strings.HasPrefix(rest, " "):
		file, _, _ := strings.Cut(rest, " (")
		j.file = Unit{Runner: Jest, File: j.tree.existing(file)}
	case word == "PASS" && isScript(rest):
		j.file = Unit{}
		return true
	case line == "Summary of all failing tests":
		j.inRecap = true
	case strings.HasPrefix(line, "  ● ") && j.file.Runner != "" && !j.inRecap:
		j.readFailure(strings.TrimPrefix(line, "  ● "))
	case strings.HasPrefix(line, "Test Suites: "):
		j.afterFiles = true
		j.failedFiles = labelled(strings.TrimPrefix(line, "Test Suites: "), ", ")["failed"]
	case afterFiles && strings.HasPrefix(line, "Tests:       "):
		j.readCounts(labelled(strings.TrimPrefix(line, "Tests:       "), ", "))
	case strings.HasPrefix(line, "No tests found, exiting with code "),
		strings.HasPrefix(line, "No tests found related to files changed since "):
		j.addAccount(Jest, Run{})
	}
	return strings.HasPrefix(line, "Test results written to: ") && strings.HasSuffix(line, ".jest")
}

func (j *jest) readFailure(name string) {
	switch name {
	case "Console":
	case "Test suite failed to run":
		j.run.broke(j.file)
	default:
		j.run.name(Test{j.file, strings.ReplaceAll(name, " › ", " > "), Failed})
	}
}

func (j *jest) readCounts(n map[string]int) {
	if n != nil {
		failed := max(n["failed"]+len(j.run.Broken), j.failedFiles)
		counts := Counts{Passed: n["passed"], Failed: failed, Skipped: n["skipped"] + n["todo"]}
		j.addAccount(Jest, j.run.counted(counts))
	}
	*j = jest{tally: j.tally, tree: j.tree}
}

func (j *jest) end() tally { return j.tally }

// isScript reports whether text names a JavaScript or TypeScript file.
func isScript(text string) bool { return strings.Contains(text, "js") || strings.Contains(text, ".ts") }

// jestFile is one file's part of the report of `jest --json`.
type jestFile struct {
	Name             string
	Status           string
	AssertionResults []struct {
		AncestorTitles []string
		Title          string
		Status         string
		Failing        bool
	}
}

// readJest reads the report of `jest --json`, one file's results at a time.
func readJest(t *tree, path string) Run {
	run := Run{Runners: []Runner{Jest}}
	if !eachJestFile(path, func(file jestFile) { file.addTo(&run, t) }) {
		run.leftUnfinished(Unit{Runner: Jest})
	}
	return run
}

// eachJestFile reports whether the report is whole, and of a run that was not interrupted.
func eachJestFile(path string, each func(jestFile)) bool {
	report, err := os.Open(path)
	if err != nil {
		return false
	}
	defer report.Close()
	decoder := json.NewDecoder(report)
	for {
		token, err := decoder.Token()
		if err != nil {
			return false
		}
		if token == "testResults" {
			break
		}
	}
	if token, _ := decoder.Token(); token != json.Delim('[') {
		return false
	}
	for decoder.More() {
		var file jestFile
		if decoder.Decode(&file) != nil {
			return false
		}
		each(file)
	}
	_, err = decoder.Token()
	return err == nil
}

func (f jestFile) addTo(run *Run, t *tree) {
	unit := Unit{Runner: Jest, File: t.relative(f.Name)}
	failedBefore := run.Counts.Failed
	for _, test := range f.AssertionResults {
		outcome := Skipped
		switch {
		case test.Status == "passed" && test.Failing:
			outcome = ExpectedFailure
		case test.Status == "passed":
			outcome = Passed
		case test.Status == "failed":
			outcome = Failed
		}
		run.record(Test{unit, strings.Join(append(test.AncestorTitles, test.Title), " > "), outcome})
	}
	if f.Status == "failed" && run.Counts.Failed == failedBefore {
		run.broke(unit)
	}
}

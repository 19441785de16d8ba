package check

import (
	"os"
	"path"
	"path/filepath"
	"strings"
)

// maxSource is the size of the largest test file that is looked into.
const maxSource = 1 << 20

// node reads the TAP and spec reporters of node's own runner.
//
// When a file has no tests, or from Node 22 none that match the name pattern,
// node reports the file itself as one passing test. Those are not counted.
type node struct {
	dir string // where relative file names start

	// A group of tests may be named after a file. TAP ends one with an indented
	// plan, and the spec reporter opens one with a heading.
	afterPlan bool
	heading   string

	hollow    int // files reported as tests
	summary   [7]int
	summaryAt int // how many lines of the summary have come in a row
}

func (n *node) read(line string, total *tally) {
	n.readSummary(line, total)
	if name, ok := passedName(line); ok && !n.afterPlan && name != n.heading && isHollowFile(n.dir, name) {
		n.hollow++
	}
	n.afterPlan = strings.HasPrefix(line, "    1..")
	if heading, ok := strings.CutPrefix(line, "▶ "); ok {
		n.heading = heading
	}
}

func (n *node) readSummary(line string, total *tally) {
	labels := [...]string{"tests", "suites", "pass", "fail", "cancelled", "skipped", "todo"}
	rest, ok := strings.CutPrefix(line, "# ")
	if !ok {
		rest, ok = strings.CutPrefix(line, "ℹ ")
	}
	if !ok {
		n.summaryAt = 0
		return
	}
	label, digits, _ := strings.Cut(rest, " ")
	if label == labels[0] {
		n.summaryAt = 0
	}
	n.summary[n.summaryAt], ok = number(digits)
	if !ok || label != labels[n.summaryAt] {
		n.summaryAt = 0
		return
	}
	n.summaryAt++
	if n.summaryAt == len(labels) {
		passed, failed, stopped, skipped, todo := n.summary[2], n.summary[3], n.summary[4], n.summary[5], n.summary[6]
		passed = max(0, passed-n.hollow)
		total.add(Counts{Runner: "node:test", Passed: passed, Failed: failed + stopped, Skipped: skipped + todo})
		*n = node{dir: n.dir}
	}
}

// passedName returns the name in a line that reports a top-level pass.
func passedName(line string) (string, bool) {
	if rest, ok := strings.CutPrefix(line, "ok "); ok {
		_, name, ok := strings.Cut(rest, " - ")
		return name, ok
	}
	if rest, ok := strings.CutPrefix(line, "✔ "); ok && strings.HasSuffix(rest, "ms)") {
		return rest[:max(0, strings.LastIndex(rest, " ("))], true
	}
	return "", false
}

// isHollowFile reports whether a passing test's name is that of a file in which
// nothing was tested. A plain script of assertions is reported in the very same
// words and is a real test, so only the file can tell the two apart.
func isHollowFile(dir, name string) bool {
	switch path.Ext(name) {
	case ".js", ".mjs", ".cjs", ".ts", ".mts", ".cts":
	default:
		return false
	}
	file := name
	if !filepath.IsAbs(file) {
		file = filepath.Join(dir, file)
	}
	if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() || info.Size() > maxSource {
		// The command may have changed folder.
		return isTestFileName(name)
	}
	source, err := os.ReadFile(file)
	return err == nil && (strings.Contains(string(source), "node:test") || !hasCode(string(source)))
}

// isTestFileName reports whether node would pick a file of this name by itself.
func isTestFileName(name string) bool {
	stem := strings.TrimSuffix(path.Base(name), path.Ext(name))
	named := strings.HasPrefix(stem, "test-") || stem == "test" ||
		strings.HasSuffix(stem, ".test") || strings.HasSuffix(stem, "-test") || strings.HasSuffix(stem, "_test")
	return !strings.Contains(name, " ") && (named || path.Base(path.Dir(name)) == "test")
}

// hasCode reports whether JavaScript source has more than comments and "use strict".
func hasCode(source string) bool {
	for line := range strings.Lines(source) {
		line = strings.Trim(line, " \t\r\n;'\"")
		comment := strings.HasPrefix(line, "//") || strings.HasPrefix(line, "/*") || strings.HasPrefix(line, "*")
		if line != "" && line != "use strict" && !comment {
			return true
		}
	}
	return false
}

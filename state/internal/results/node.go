package results

import (
	"path"
	"strings"

	"github.com/notch/notch/internal/lazy"
)

// maxDepth bounds the suites around a test.
const maxDepth = 100

// node reads the TAP and spec reporters of node's own runner. They give no test's file, as hooks/node.cjs does.
type node struct {
	tally
	tree *tree
	run  Run
	// began is set by lines that only node prints, until its summary.
	began bool
	// suites holds the names of the open suites, and of TAP's open test.
	suites []string
	// last is TAP's latest result, whose details may yet show that it is a suite's.
	last      *Test
	lastDepth int
	inDetails bool
	// hollow counts the files without tests that node counted as passing tests.
	hollow    int
	inTAP     bool
	inRecap   bool
	summary   [7]int
	summaryAt int // how many lines of the summary have come in a row
}

func (n *node) read(line string) bool {
	if n.readSummary(line) {
		return strings.HasSuffix(line, " 0")
	}
	if line == "TAP version 13" {
		n.inTAP = true
		return true
	}
	if n.inTAP {
		return n.readTAP(line)
	}
	return n.readSpec(line)
}

func (n *node) readTAP(line string) bool {
	text, indent := unindent(line)
	if n.inDetails {
		return n.readDetail(text, indent)
	}
	if text == "---" && n.last != nil {
		n.inDetails = true
		return true
	}
	n.settle()
	depth := min(indent/4, len(n.suites))
	if name, ok := strings.CutPrefix(text, "# Subtest: "); ok && depth < maxDepth {
		n.suites = append(n.suites[:depth], unescapeTAP(name))
		return true
	}
	rest, failed := strings.CutPrefix(text, "not ")
	rest, isResult := strings.CutPrefix(rest, "ok ")
	if !isResult {
		return strings.HasPrefix(text, "1..") || isInternalFrame(text)
	}
	_, name, _ := strings.Cut(rest, " - ")
	name, directive, _ := strings.Cut(name, " # ")
	n.last = &Test{Unit{Runner: Node}, n.within(depth, unescapeTAP(name)), nodeOutcome(failed, directive)}
	n.lastDepth = depth
	return n.last.Outcome != Failed
}

func (n *node) readDetail(text string, indent int) bool {
	isField := indent == 4*n.lastDepth+2
	isNoise := n.last == nil || n.last.Outcome != Failed || isInternalFrame(text)
	key, _, _ := strings.Cut(text, ":")
	switch {
	case !isField:
		return isNoise
	case text == "...":
		n.inDetails = false
	case text == "type: 'suite'":
		n.last = nil
	case key == "duration_ms":
		n.began = true
	case key != "type" && key != "failureType" && key != "code" && key != "name":
		return isNoise
	}
	return true
}

func isInternalFrame(text string) bool {
	return strings.Contains(text, "node:internal/") || strings.Contains(text, "(node:async_hooks")
}

func (n *node) settle() {
	if n.last != nil {
		n.take(*n.last, n.lastDepth)
		n.last = nil
	}
}

func (n *node) readSpec(line string) bool {
	text, indent := unindent(line)
	inRecap := n.inRecap
	n.inRecap = strings.HasPrefix(line, "test at ")
	mark, rest, _ := strings.Cut(text, " ")
	if mark != "✔" && mark != "✖" && mark != "﹣" && mark != "▶" && mark != "⚠" || inRecap {
		return isInternalFrame(text)
	}
	depth := min(indent/2, len(n.suites))
	rest, directive, _ := strings.Cut(rest, "ms) # ")
	name, took, _ := cutLast(strings.TrimSuffix(rest, "ms)"), " (")
	switch {
	case indent != 2*depth:
		return false
	case !madeOf(took, "0123456789.") && mark == "▶" && depth < maxDepth:
		n.suites = append(n.suites[:depth], rest)
	case !madeOf(took, "0123456789."):
		return false
	case depth < len(n.suites) && n.suites[depth] == name:
		n.suites = n.suites[:depth]
	default:
		n.began = n.began || strings.Contains(took, ".")
		outcome := nodeOutcome(mark == "✖" || mark == "⚠", directive)
		if mark == "﹣" {
			outcome = Skipped
		}
		n.take(Test{Unit{Runner: Node}, n.within(depth, name), outcome}, depth)
	}
	return mark != "✖"
}

func (n *node) within(depth int, name string) string {
	return strings.Join(append(n.suites[:depth:depth], name), " > ")
}

func (n *node) take(test Test, depth int) {
	if depth > 0 || !namesScript(test.Name) {
		n.run.name(test)
		return
	}
	file := n.tree.existing(test.Name)
	if !isScriptOfAssertions(n.tree.read(file)) && test.Outcome == Passed {
		n.hollow++
	}
	recordNodeFile(&n.run, n.tree, file, test.Outcome)
}

func (n *node) readSummary(line string) bool {
	labels := [...]string{"tests", "suites", "pass", "fail", "cancelled", "skipped", "todo"}
	rest, ok := strings.CutPrefix(line, "# ")
	if !ok {
		rest, ok = strings.CutPrefix(line, "ℹ ")
	}
	if !ok {
		n.summaryAt = 0
		return false
	}
	label, digits, _ := strings.Cut(rest, " ")
	if label == labels[0] {
		n.summaryAt = 0
	}
	n.summary[n.summaryAt], ok = number(digits)
	if !ok || label != labels[n.summaryAt] {
		n.summaryAt = 0
		return false
	}
	n.summaryAt++
	if n.summaryAt == len(labels) {
		n.settle()
		passed, failed, stopped, skipped, todo := n.summary[2], n.summary[3], n.summary[4], n.summary[5], n.summary[6]
		counts := Counts{Passed: max(0, passed-n.hollow), Failed: failed + stopped, Skipped: skipped + todo}
		n.addAccount(Node, n.run.counted(counts))
		*n = node{tally: n.tally, tree: n.tree}
	}
	return true
}

func (n *node) end() tally {
	if n.began {
		n.settle()
		n.run.leftUnfinished(Unit{Runner: Node})
		n.addAccount(Node, n.run)
	}
	return n.tally
}

func nodeOutcome(failed bool, directive string) Outcome {
	switch {
	case strings.HasPrefix(directive, "SKIP"):
		return Skipped
	case strings.HasPrefix(directive, "EXPECTED FAILURE") && failed:
		return Failed
	case strings.HasPrefix(directive, "EXPECTED FAILURE"), directive != "" && failed:
		return ExpectedFailure
	case directive != "":
		return Skipped
	case failed:
		return Failed
	}
	return Passed
}

func unescapeTAP(name string) string {
	return strings.ReplaceAll(strings.ReplaceAll(name, `\#`, "#"), `\\`, `\`)
}

// recordNodeFile takes node's result for a whole file. It gives one for a file that does not load, and a pass for one
// with no test, such as test/helper.js. Only a plain script of assertions is a test itself.
func recordNodeFile(run *Run, t *tree, file string, outcome Outcome) {
	unit := Unit{Runner: Node, File: file}
	switch {
	case isScriptOfAssertions(t.read(file)):
		run.record(Test{unit, file, outcome})
	case outcome == Failed:
		run.broke(unit)
	}
}

func isScriptOfAssertions(source string) bool {
	if source == "" || strings.Contains(source, "node:test") {
		return false
	}
	code := scriptComment().ReplaceAllString(source, "")
	return scriptAssertion().MatchString(code) && !scriptExport().MatchString(code)
}

var (
	scriptComment   = lazy.Regexp(`(?s)/\*.*?\*/|(?m)^\s*//.*?$`)
	scriptAssertion = lazy.Regexp(`\b(assert|throw|expect|should)\b|process\.exit`)
	scriptExport    = lazy.Regexp(`\bexports\b|(?m)^export\s`)
)

// namesScript reports whether a test's name is that of a file that node has run.
func namesScript(name string) bool {
	switch path.Ext(name) {
	case ".js", ".mjs", ".cjs", ".ts", ".mts", ".cts":
	default:
		return false
	}
	stem := strings.TrimSuffix(path.Base(name), path.Ext(name))
	isPicked := strings.HasPrefix(stem, "test") || strings.HasSuffix(stem, "test") ||
		path.Base(path.Dir(name)) == "test"
	return path.IsAbs(name) || isPicked && !strings.Contains(name, " ")
}

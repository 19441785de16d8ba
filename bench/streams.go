package main

import (
	"errors"
	"fmt"
	"strconv"
)

// verifying returns a variant that times `verify` of a new task in each round, with no earlier run on record.
func verifying(name, work string, write func(dir string, size int) error) variant {
	return variant{
		name: name, tasks: smallPlan, measureMemory: true,
		write: func(dir string, size int) error {
			return errors.Join(notchPlan(dir, waves(smallPlan)), write(dir, size))
		},
		before: script(`rm -rf "$NOTCH_CACHE_DIR"; ` + "notch start {n}; cd .worktrees/demo/{n}; " + work),
		timed:  lines("notch verify {n}"),
	}
}

// longOutput times a check that passes, and prints that many megabytes.
func longOutput() benchmark {
	printing := func(name, command string) variant {
		v := verifying(name, "echo {n} > {n}.txt", func(dir string, size int) error {
			return put(dir, "notch.toml", fmt.Sprintf("[checks]\ntest = '"+command+"'\n", size*1_000_000))
		})
		v.wantOutput = "test passed"
		return v
	}
	return benchmark{name: "A check's output", unit: "MB", sizes: []int{100, 1000}, variants: []variant{
		printing("verify, lines of 80 bytes",
			`head -c %d <(yes "12:00:00 INFO server: a request for /orders/17 was answered with status 200 OK.")`),
		printing("verify, one line", `head -c %d /dev/zero | tr "\0" x`),
	}}
}

// suite is a stand-in for a test runner. It reads the tests' names from their files, and reports them as the runner
// would. A test named for a file of source passes once that is there.
type suite struct {
	name string
	// file takes the name of a file of tests, and test a test's name.
	file, test string
	// report is the awk that prints a test, given its name and whether it has passed, and then the summary.
	report, settings string
}

const testsPerFile = 100

// largeSuites times a task that adds source and a test of it, which is found to be a witness.
func largeSuites() benchmark {
	b := benchmark{name: "A large suite", unit: "tests", sizes: []int{10_000, 100_000}}
	for _, s := range suites() {
		work := fmt.Sprintf(`printf "%s" New{n} > %s; echo 1 > New{n}.txt`, s.test, fmt.Sprintf(s.file, "new"))
		v := verifying("verify, "+s.name, work, s.write)
		v.wantOutput = "New{n}"
		b.variants = append(b.variants, v)
	}
	return b
}

func (s suite) write(dir string, size int) error {
	const read = `match($0, /(Old|New)[0-9]+/) {
	name = substr($0, RSTART, RLENGTH); tests++
	passed = name ~ /^Old/ || (getline unused < (name ".txt")) > 0; failures += !passed
	report()
}
END { summary(); exit failures > 0 }
`
	project := files{
		"notch.toml": "[checks]\n" + s.settings, "runner.awk": read + s.report,
		"go.mod": "module demo\n", ".gitignore": "report.xml\n", "tools/jest/bin/jest.js": jestStandIn,
	}
	for i := range size {
		project[fmt.Sprintf(s.file, strconv.Itoa(i/testsPerFile))] += fmt.Sprintf(s.test, fmt.Sprint("Old", i))
	}
	return project.writeTo(dir)
}

// jestStandIn lies where notch looks for jest, and so is told where to write its report.
const jestStandIn = `const file = process.argv.find((word) => word.startsWith('--outputFile=')).split('=')[1]
process.exit(require('child_process').spawnSync('sh', ['-c', 'awk -f runner.awk test/* > ' + file]).status)
`

func suites() []suite {
	const jsFile, jsTest = "test/part%s.test.js", "test('%s', () => {})\n"
	return []suite{
		{
			name: "go test -json", file: "test/part%s_test.go", test: "func Test%s(t *testing.T) {}\n",
			settings: "test = 'awk -f runner.awk test/*'\n",
			report: `function event(action, more) {
	print "{\"Time\":\"2026-01-01T00:00:00Z\",\"Action\":\"" action "\",\"Package\":\"demo/test\"" more "}"
}
function say(test, line) { event("output", test ",\"Output\":\"" line "\\n\"") }
function report(  test) {
	test = ",\"Test\":\"Test" name "\""
	event("run", test); say(test, "=== RUN   Test" name)
	say(test, "--- " (passed ? "PASS" : "FAIL") ": Test" name " (0.00s)"); event(passed ? "pass" : "fail", test)
}
function summary() {
	say("", failures ? "FAIL" : "PASS"); say("", (failures ? "FAIL" : "ok  ") "\\tdemo/test\\t0.1s")
	event(failures ? "fail" : "pass", "")
}`,
		},
		{
			name: "TAP", file: jsFile, test: jsTest, settings: "test = 'awk -f runner.awk test/*'\n",
			report: `BEGIN { print "TAP version 13" }
function report() {
	print "# Subtest: " name "\n" (passed ? "" : "not ") "ok " tests " - " name "\n  ---\n  duration_ms: 0.1\n  ..."
}
function summary() {
	print "1.." tests "\n# tests " tests "\n# suites 0\n# pass " (tests - failures) "\n# fail " failures
	print "# cancelled 0\n# skipped 0\n# todo 0\n# duration_ms 1"
}`,
		},
		{
			name: "JUnit XML", file: jsFile, test: jsTest,
			settings: "test = 'awk -f runner.awk test/* > report.xml'\nreport = 'report.xml'\n",
			report: `BEGIN { print "<testsuite>" }
function report() {
	print "<testcase file=\"" FILENAME "\" name=\"" name "\">" (passed ? "" : "<failure/>") "</testcase>"
}
function summary() { print "</testsuite>" }`,
		},
		{
			name: "jest's JSON", file: jsFile, test: jsTest, settings: "test = 'node tools/jest/bin/jest.js'\n",
			report: `BEGIN { printf "{\"testResults\":[" }
function report() {
	if (FNR == 1) printf "%s{\"name\":\"%s\",\"assertionResults\":[", (tests > 1 ? "]}," : ""), FILENAME
	printf "%s{\"title\":\"%s\",\"status\":\"%s\"}", (FNR > 1 ? "," : ""), name, (passed ? "passed" : "failed")
}
function summary() { print "]}]}" }`,
		},
	}
}

package results

import (
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// A summary is the counts of a run, with expected failures among the skipped.
type summary struct {
	Runner                  string
	Passed, Failed, Skipped int
	Packages                bool
}

func tests(runner string, passed, failed, skipped int) *summary {
	return &summary{Runner: runner, Passed: passed, Failed: failed, Skipped: skipped}
}

func packages(passed, failed int) *summary {
	return &summary{Runner: "go test", Passed: passed, Failed: failed, Packages: true}
}

// samples gives the counts of the files in testdata, by pattern.
var samples = map[string]*summary{
	"go/plain":           packages(1, 0),
	"go/cached":          packages(1, 0),
	"go/cover":           packages(1, 0),
	"go/bench":           packages(1, 0),
	"go/in-folder":       packages(1, 0),
	"go/failing":         packages(1, 2),
	"go/missing-package": packages(0, 1),
	"go/verbose":         tests("go test", 2, 0, 1),
	"go/verbose-failing": tests("go test", 4, 3, 1),
	"go/json":            tests("go test", 2, 0, 1),
	"go/json-failing":    tests("go test", 2, 3, 0),
	"go/*-nested":        tests("go test", 2, 0, 0),
	"go/all-skipped":     tests("go test", 0, 0, 1),
	"go/*no-*":           tests("go test", 0, 0, 0),

	"cargo/passing":          tests("cargo test", 4, 0, 1),
	"cargo/colour":           tests("cargo test", 4, 0, 1),
	"cargo/quiet":            tests("cargo test", 4, 0, 1),
	"cargo/failing":          tests("cargo test", 3, 1, 1),
	"cargo/no-match":         tests("cargo test", 0, 0, 0),
	"cargo/build-error":      nil,
	"cargo/own-harness":      nil,
	"cargo/nextest":          tests("cargo nextest", 3, 0, 1),
	"cargo/nextest-failing":  tests("cargo nextest", 2, 1, 1),
	"cargo/nextest-no-match": tests("cargo nextest", 0, 0, 4),

	"jest/passing":     tests("jest", 2, 0, 2),
	"jest/colour":      tests("jest", 2, 0, 2),
	"jest/failing":     tests("jest", 3, 1, 2),
	"jest/suite-error": tests("jest", 0, 1, 0),
	"jest/no-files":    tests("jest", 0, 0, 0),
	"jest/no-match":    tests("jest", 0, 0, 4),

	"vitest/passing":     tests("vitest", 2, 0, 2),
	"vitest/colour":      tests("vitest", 2, 0, 2),
	"vitest/failing":     tests("vitest", 3, 1, 2),
	"vitest/suite-error": tests("vitest", 0, 1, 0),
	"vitest/no-files":    tests("vitest", 0, 0, 0),
	"vitest/empty-file":  tests("vitest", 0, 0, 0),
	"vitest/no-match":    tests("vitest", 0, 0, 4),

	"node/*-passing":        tests("node:test", 2, 0, 2),
	"node/*-failing":        tests("node:test", 1, 1, 0),
	"node/*-script":         tests("node:test", 1, 0, 0),
	"node/*-empty-file":     tests("node:test", 0, 0, 0),
	"node/*-no-files":       tests("node:test", 0, 0, 0),
	"node/20-*-no-match":    tests("node:test", 0, 0, 2),
	"node/2[24]-*-no-match": tests("node:test", 0, 0, 0),

	"pytest/passing":          tests("pytest", 2, 0, 2),
	"pytest/colour":           tests("pytest", 2, 0, 2),
	"pytest/quiet":            tests("pytest", 2, 0, 2),
	"pytest/xdist":            tests("pytest", 2, 0, 2),
	"pytest/quiet-uncaptured": tests("pytest", 1, 0, 0),
	"pytest/nested":           tests("pytest", 1, 0, 0),
	"pytest/*failing":         tests("pytest", 1, 2, 0),
	"pytest/collection-error": tests("pytest", 0, 1, 0),
	"pytest/collect-only":     tests("pytest", 0, 0, 0),
	"pytest/*deselected":      tests("pytest", 0, 0, 0),
	"pytest/*no-tests":        tests("pytest", 0, 0, 0),

	"unittest/passing":        tests("unittest", 2, 0, 1),
	"unittest/verbose":        tests("unittest", 2, 0, 1),
	"unittest/new-colour":     tests("unittest", 2, 0, 1),
	"unittest/failing":        tests("unittest", 1, 2, 1),
	"unittest/all-skipped":    tests("unittest", 0, 0, 1),
	"unittest/*class-skipped": tests("unittest", 1, 0, 1),
	"unittest/*no-tests":      tests("unittest", 0, 0, 0),

	"several/make":         tests("go test, node:test, unittest", 4, 0, 1),
	"several/*-workspaces": tests("node:test", 4, 0, 0),
}

type sample struct {
	name, output string
	want         *summary
}

// loadSamples returns every sample, and a folder with the files that node's samples name.
func loadSamples(t testing.TB) (all []sample, dir string) {
	dir = t.TempDir()
	writeFile(t, filepath.Join(dir, "script.test.js"), `require("node:assert").equal(1, 1)`)
	writeFile(t, filepath.Join(dir, "pay.test.js"), `require("node:test")("card", () => {})`)
	for pattern, want := range samples {
		names, _ := filepath.Glob(filepath.Join("testdata", "console", pattern+".txt"))
		for _, name := range names {
			all = append(all, sample{name, strings.ReplaceAll(readFile(t, name), "/project", dir), want})
		}
	}
	if names, _ := filepath.Glob("testdata/console/*/*.txt"); len(names) != len(all) {
		t.Fatalf("%d samples have %d expectations", len(names), len(all))
	}
	slices.SortFunc(all, func(a, b sample) int { return strings.Compare(a.name, b.name) })
	return all, dir
}

func readFile(t testing.TB, name string) string {
	t.Helper()
	data, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func writeFile(t testing.TB, name, content string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(name, []byte(content), 0o644); err != nil {
		t.Fatal(err)
	}
}

func count(dir, output string) *summary {
	run, _ := finish(nil, dir, output, 1)
	if len(run.Runners) == 0 {
		return nil
	}
	var runners []string
	for _, runner := range run.Runners {
		runners = append(runners, string(runner))
	}
	c := run.Counts
	return &summary{strings.Join(runners, ", "), c.Passed, c.Failed, c.Skipped + c.ExpectedFailures, c.Packages}
}

func TestRealOutput(t *testing.T) {
	all, dir := loadSamples(t)
	bar := strings.Repeat("downloading 42%\r", 5) + " \r\x1b[2K"
	forms := map[string]func(string) string{
		"as it is":         func(s string) string { return s },
		"with CRLF":        strings.NewReplacer("\n", "\r\n").Replace,
		"in colour":        strings.NewReplacer("\n", "\x1b[0m\n\x1b[1;32m").Replace,
		"after progress":   strings.NewReplacer("\n\n", "\n\n"+bar, "\n", "\n"+bar).Replace,
		"with no last EOL": func(s string) string { return strings.TrimRight(s, "\n") },
	}
	for _, s := range all {
		for name, form := range forms {
			if got := count(dir, form(s.output)); !reflect.DeepEqual(got, s.want) {
				t.Errorf("%s %s: got %+v, want %+v", s.name, name, got, s.want)
			}
		}
	}
}

func TestAnotherRunnerInsideATestIsNotCounted(t *testing.T) {
	all, dir := loadSamples(t)
	for _, s := range all {
		for _, indent := range []string{"  ", "    ", "        "} {
			if got := count(dir, indent+strings.ReplaceAll(s.output, "\n", "\n"+indent)); got != nil {
				t.Errorf("%s indented by %d: got %+v", s.name, len(indent), got)
			}
		}
		verbose := "=== RUN   TestOuter\n" + s.output + "--- PASS: TestOuter (0.10s)\nPASS\nok  \tshop\t0.1s\n"
		if got := count(dir, verbose); !reflect.DeepEqual(got, tests("go test", 1, 0, 0)) {
			t.Errorf("%s inside go test -v: got %+v", s.name, got)
		}
	}
}

func TestLookAlikesAreNotCounted(t *testing.T) {
	for _, output := range []string{
		"", "ok", "OK", "PASS", "FAIL", "FAILED (errors=1)", "ok 1 - connected", "ok  \tdatabase\tready",
		"FAIL\tlogin\tbad password", "--- FAIL: TestX (0.00s)", "Ran 3 tests in 0.1s\n\nOK",
		"2 failed in 0.50s", "...\nretrying\n1 error in 0.50s", "=== 2 failed in 0.50s ===", "1 warning in 0.02s",
		"✖ 3 problems (3 errors, 0 warnings)", "Found 2 errors in 1 file (checked 9 source files)",
		"Tests:       1 failed, 1 total", "      Tests  1 failed (1)", "No tests found", "running 0 tests",
		"test result: FAILED. 0 passed; 1 failed; 0 ignored", "# tests 3\n# pass 0\n# fail 3",
		`go: warning: "all" matched no packages`, `{"Time":"now","Action":"fail","User":"ann"}`,
		"web test: FAIL\tshop\t0.1s",
	} {
		if got := count("", output+"\n"); got != nil {
			t.Errorf("%q: got %+v", output, got)
		}
	}
}

func TestRarerLayouts(t *testing.T) {
	const cargoOK = "test result: ok. 1 passed; 0 failed; 0 ignored; 0 measured; 0 filtered out\n"
	for name, c := range map[string]struct {
		output string
		want   *summary
	}{
		"go output without a newline": {
			"=== RUN   TestA\nhello--- PASS: TestA (0.00s)\n=== RUN   TestB\n--- SKIP: TestB (0.00s)\n" +
				"ok  \tshop\t0.1s\n",
			tests("go test", 1, 0, 1),
		},
		"go output before a test": {
			"hello=== RUN   TestA\n--- PASS: TestA (0.00s)\nPASS\nok  \tshop\t0.1s\n", tests("go test", 1, 0, 0),
		},
		"cargo inside cargo": {
			"running 1 test\nrunning 1 test\ntest result: FAILED. 0 passed; 1 failed; 0 ignored\n" + cargoOK,
			tests("cargo test", 1, 0, 0),
		},
		"nextest remarks": {
			"    Starting 5 tests across 1 binary\n" +
				"     Summary [  61.0s] 4/5 tests run: 3 passed (1 slow, 1 flaky), 1 timed out, 0 skipped\n",
			tests("cargo nextest", 3, 1, 0),
		},
		"a long pytest run": {
			".. [100%]\n2 passed, 1 warning, 3 subtests passed in 75.10s (0:01:15)\n", tests("pytest", 2, 0, 0),
		},
		"a summary after a huge line": {strings.Repeat("x", 1<<20) + "\nok  \tshop\t0.1s\n", packages(1, 0)},
	} {
		if got := count("", c.output); !reflect.DeepEqual(got, c.want) {
			t.Errorf("%s: got %+v, want %+v", name, got, c.want)
		}
	}
}

func TestRunsAddUp(t *testing.T) {
	all, dir := loadSamples(t)
	all = slices.DeleteFunc(all, func(s sample) bool { return s.want == nil })
	rapid.Check(t, func(t *rapid.T) {
		var output []byte
		var want [3]int
		for _, s := range rapid.SliceOfN(rapid.SampledFrom(all), 1, 4).Draw(t, "runs") {
			output = append(output, s.output...)
			want = [3]int{want[0] + s.want.Passed, want[1] + s.want.Failed, want[2] + s.want.Skipped}
		}
		if got := count(dir, string(output)); got == nil || [3]int{got.Passed, got.Failed, got.Skipped} != want {
			t.Fatalf("got %+v, want %v", got, want)
		}
	})
}

func FuzzCounts(f *testing.F) {
	all, dir := loadSamples(f)
	for _, s := range all {
		f.Add(s.output)
	}
	f.Fuzz(func(t *testing.T, output string) {
		if c := count(dir, output); c != nil && (c.Runner == "" || min(c.Passed, c.Failed, c.Skipped) < 0) {
			t.Fatalf("got %+v", c)
		}
	})
}

func TestAnOutcomeInAPytestParameterOrReasonIsOnlyText(t *testing.T) {
	reader := NewReader(t.TempDir(), func(string) {})
	for _, line := range []string{
		"===== test session starts =====",
		"test_a.py::test_log[1 FAILED 2 ERROR 3] PASSED [ 33%]",
		"test_a.py::test_log[all PASSED ok] FAILED [ 66%]",
		"test_a.py::test_old SKIPPED (it FAILED or PASSED by chance) [100%]",
		"===== 1 failed, 1 passed, 1 skipped in 0.01s =====",
	} {
		reader.Line(line)
	}
	unit := Unit{Runner: Pytest, File: "test_a.py"}
	want := []Test{
		{unit, "test_log[1 FAILED 2 ERROR 3]", Passed}, {unit, "test_log[all PASSED ok]", Failed}, {unit, "test_old", Skipped},
	}
	if got := reader.Finish(nil, 1).Tests; !slices.Equal(got, want) {
		t.Errorf("got %#v", got)
	}
}

func TestALongLineDoesNotEndGotestsumsReport(t *testing.T) {
	dir := t.TempDir()
	report := `{"Action":"build-output","Output":"` + strings.Repeat("x", 100_000) + `"}
{"Action":"run","Package":"shop","Test":"TestAdd"}
{"Action":"fail","Package":"shop","Test":"TestAdd"}
{"Action":"fail","Package":"shop"}
`
	path := filepath.Join(dir, "gotestsum.go")
	if err := os.WriteFile(path, []byte(report), 0o600); err != nil {
		t.Fatal(err)
	}
	if got := readGoJSON(newTree(dir), path).Counts; got != (Counts{Failed: 1}) {
		t.Errorf("got %+v", got)
	}
}

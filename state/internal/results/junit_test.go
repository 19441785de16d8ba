package results

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"
)

const sampleReport = `<?xml version="1.0" encoding="UTF-8"?>
<testsuites>
  <testsuite name="Sums" failures="1">
    <testcase classname="shop.Sums" name="adds café"><flakyFailure/></testcase>
    <testcase classname="shop.Sums" name="fails"><failure>got 1</failure></testcase>
    <testcase name="skips"><skipped/></testcase>
  </testsuite>
</testsuites>
`

const sampleRun = "[junit]: 1 passed, 1 failed, 1 skipped, 0 expected to fail; hidden_failure\n" +
	"failed shop.Sums: fails\npassed shop.Sums: adds café\nskipped Sums: skips\n"

// reportOf reads what a command has written to the file, as checks.report would have it.
func reportOf(t *testing.T, text, output string) string {
	dir := t.TempDir()
	hooks := install(t, "true", dir, Options{Report: "./out/**/*.xml"})
	writeFile(t, filepath.Join(dir, "out", "deep", "report.xml"), text)
	run, _ := finish(hooks, dir, output, 0)
	return describe(run, 0)
}

func TestAReportReadsTheSameHoweverItIsSaved(t *testing.T) {
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().
		String(strings.Replace(sampleReport, "UTF-8", "UTF-16", 1))
	for name, text := range map[string]string{
		"as it is":        sampleReport,
		"with CRLF":       strings.ReplaceAll(sampleReport, "\n", "\r\n"),
		"with a BOM":      "\ufeff" + sampleReport,
		"in UTF-16":       wide,
		"in Latin-1":      strings.NewReplacer("UTF-8", "ISO-8859-1", "é", "\xe9").Replace(sampleReport),
		"with colours":    strings.Replace(sampleReport, "got 1", "\x1b[31mgot 1 & \xff&#27;[0m &#x1B; &nbsp;", 1),
		"with no wrapper": strings.NewReplacer("<testsuites>", "", "</testsuites>", "").Replace(sampleReport),
	} {
		if got := reportOf(t, text, ""); got != sampleRun {
			t.Errorf("%s: got\n%s", name, got)
		}
	}
}

func TestOddReports(t *testing.T) {
	for name, c := range map[string]struct{ text, want string }{
		"empty":     {"", "unfinished out/deep/report.xml"},
		"cut short": {sampleReport[:200], "unfinished out/deep/report.xml"},
		"other XML": {"<coverage/>", "no_counts"},
		"no tests":  {"<testsuites/>", "no_tests"},
		"a failure in no test": {
			`<testsuite name="Sums" errors="1"><testcase name="adds"/></testsuite>`, "broken Sums",
		},
	} {
		if got := reportOf(t, c.text, ""); !strings.Contains(got, c.want) {
			t.Errorf("%s: got\n%s", name, got)
		}
	}
}

func TestAReportNamesTheTestsThatAConsoleOnlyCounts(t *testing.T) {
	got := reportOf(t, sampleReport,
		"Test Suites: 1 failed, 1 total\nTests:       1 failed, 1 skipped, 1 passed, 3 total")
	if want := strings.Replace(sampleRun, "junit", "jest junit", 1); got != want {
		t.Errorf("got\n%s", got)
	}
}

func TestAReportRepeatsNoTest(t *testing.T) {
	report := `<testsuite><testcase classname="shop" name="TestA"/></testsuite>`
	got := reportOf(t, report, "=== RUN   TestA\n--- PASS: TestA (0.00s)\nPASS\nok  \tshop\t0.1s\n")
	want := "[go test]: 1 passed, 0 failed, 0 skipped, 0 expected to fail; no flaw\npassed shop: TestA\n"
	if got != want {
		t.Errorf("got\n%s", got)
	}
}

func TestOnlyReportsOfThisRunAreRead(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{"stale.xml", "again.xml"} {
		writeFile(t, filepath.Join(dir, name), sampleReport)
		if err := os.Chtimes(filepath.Join(dir, name), time.Time{}, time.Unix(1e9, 0)); err != nil {
			t.Fatal(err)
		}
	}
	hooks := install(t, "true", dir, Options{Report: "**/*.xml"})
	writeFile(t, filepath.Join(dir, "again.xml"), sampleReport)
	writeFile(t, filepath.Join(dir, ".worktrees", "other", "new.xml"), sampleReport)
	if run, _ := finish(hooks, dir, "", 0); describe(run, 0) != sampleRun {
		t.Errorf("got\n%s", describe(run, 0))
	}
}

package command

import "testing"

func TestExpectedFailure(t *testing.T) {
	for _, expected := range []string{
		"FAIL", "**FAIL** (no such function)", "still fails, as 0 rows load", "10 failures",
		"the new test is failing", "FAIL if unwired",
		"exit 1", "Exits with code 2", "exit status: 1", "a non-zero exit", "3 passed, 1 failed",
		"old ones pass; the new one FAILS",
		"编译失败", "无法编译，测试失败", "테스트 실패", "`FAIL`", "no output, exit 1",
	} {
		if !SaysFailure(expected) {
			t.Errorf("%q is a failure", expected)
		}
	}
	for _, expected := range []string{
		"", "PASS", "PASS (1 fails on CI, FAIL is known)", "12 tests, 0 failures", "no new failures",
		"0 tests failed", "failures: 0",
		"it no longer fails", "doesn't fail", "All pass. A failure means a stale cache.",
		"if it fails, rebuild", "exit 0, with failure paths covered",
		"the failover works", "test_failure_path is listed", "a fail-safe default", "a non-zero count",
		"the previously failing test is green",
		"没有失败", "除已知失败外，全部通过", "通过；若失败则重试",
	} {
		if SaysFailure(expected) {
			t.Errorf("%q is no failure", expected)
		}
	}
}

func TestExpectedLiteral(t *testing.T) {
	for value, want := range map[string]string{
		"`3 rows.`": "3 rows.", "`ok`.": "ok", "``a `b` c``": "a `b` c",
		`"it's up"`: "it's up", "'up'": "up", "“up”": "up", "**`up`**": "up",
		"PASS": "", "`a` or `b`": "", `"a" then "b"`: "", "`out/` exists": "", "prints `ok`": "", `""`: "", `"`: "",
	} {
		if got := LiteralIn(value); got != want {
			t.Errorf("%q holds the literal %q, not %q", value, got, want)
		}
	}
}

package config

import (
	"strings"
	"testing"
)

func TestIsTest(t *testing.T) {
	for _, c := range []struct{ config, tests, others string }{
		{
			"",
			"a_test.go x/y/a.test.tsx a.spec.js test_a.py tests/a.rs a/test/b/c.sh a/__tests__/b.js spec/a.rb " +
				"a/src/BTest.java a/BTests.kt Tests/A/b.swift A.Tests/B.cs ATest.php a.bats src/a/tests.rs",
			"a.go latest.go contest/a.py specs/a/tasks.md .spec-workflow/specs/a/test-design.md " +
				"Latest.java script/test src/lib.rs",
		},
		{
			"test_files = ['*.t', 'qa/*.sh', 'cases/', 'a\\b\\']", "x/y.t qa/a.sh x/cases/y/z a/b/c",
			"a_test.go x/qa/a.sh cases x/a/b/c",
		},
		{"test_files = []", "", "a_test.go"},
	} {
		s := parse(t, c.config).For("")
		for paths, want := range map[string]bool{c.tests: true, c.others: false} {
			for path := range strings.FieldsSeq(paths) {
				if s.IsTest(path) != want {
					t.Errorf("with %q, IsTest(%q) is %v", c.config, path, !want)
				}
			}
		}
	}
}

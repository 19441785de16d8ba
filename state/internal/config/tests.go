package config

import (
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// defaultTestFiles leaves out specs/, where plans lie.
func defaultTestFiles() []string {
	return []string{
		"*_test.*", "*.test.*", "*.spec.*", "test_*.*", "*_spec.rb", "*.cy.{js,jsx,ts,tsx}", "*.bats",
		"test.{js,mjs,cjs,ts,py,sh}", "tests.{py,rs}", "*_tests.{py,rs}", "conftest.py",
		"*{Test,Tests}.{java,kt,scala,groovy,swift,cs,php}", "*Spec.{kt,scala,groovy,swift}",
		"test/", "tests/", "Tests/", "__tests__/", "spec/", "testdata/", "*.Tests/",
	}
}

// IsTest reports whether a slash-separated path in the repository is a test
// file. A pattern without "/" matches the base name at any depth. One that ends
// in "/" matches all that is in a folder, at any depth if that is its only "/".
func (s Settings) IsTest(path string) bool {
	patterns := s.TestFiles
	if patterns == nil {
		patterns = defaultTestFiles()
	}
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		pattern, isFolder := strings.CutSuffix(pattern, "/")
		if !strings.Contains(pattern, "/") {
			pattern = "**/" + pattern
		}
		if isFolder {
			pattern += "/**/*"
		}
		return doublestar.MatchUnvalidated(pattern, path)
	})
}

// testPattern keeps the closing "/" that makes a pattern a folder's.
func testPattern(n node) (string, error) {
	p, err := pattern(n)
	if written, _ := text(n); strings.HasSuffix(written, "/") || strings.HasSuffix(written, `\`) {
		p += "/"
	}
	return p, err
}

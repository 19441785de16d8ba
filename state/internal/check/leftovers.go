package check

import (
	"path"
	"slices"
	"strings"
)

// CacheOf returns the cache or coverage profile that a file is or lies in. Nobody writes such a file by hand.
func CacheOf(file string) (cache string, found bool) {
	caches := []string{
		"__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".hypothesis", ".tox", ".coverage",
		"node_modules", ".nyc_output", ".eslintcache", ".turbo", ".parcel-cache", ".phpunit.result.cache",
	}
	parts := strings.Split(file, "/")
	for i, part := range parts {
		if slices.Contains(caches, part) {
			return path.Join(parts[:i+1]...), true
		}
	}
	for _, pattern := range []string{
		"*.pyc", "*.tsbuildinfo", "*.gcda", "*.gcno", "*.profraw", "cover*.out", "coverage.xml", "lcov.info",
	} {
		if matched, _ := path.Match(pattern, path.Base(file)); matched {
			return file, true
		}
	}
	return "", false
}

// LooksLikeOutput reports whether a file has the name of a log, a report or a build's product. It may still be work,
// such as a test's expected output.
func LooksLikeOutput(file string) bool {
	folder, name := path.Split(file)
	switch path.Ext(name) {
	case ".log", ".out", ".tmp", ".pid", ".prof", ".lcov", ".cov", ".o", ".class", ".db", ".sqlite", ".sqlite3":
		return true
	case ".xml", ".json", ".info", ".txt", ".html":
		if hasPrefix(name, "junit", "coverage", "lcov", "TEST-", "test-results") {
			return true
		}
	}
	top, _, _ := strings.Cut(folder, "/")
	return slices.Contains([]string{"coverage", "htmlcov", "test-results", "playwright-report", "target", "dist"}, top)
}

package testfiles

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"github.com/notch/notch/internal/lazy"
)

var (
	export      = lazy.Regexp(`(?m)^(export\s+(\w|\{\s*\w|\*)|(module\.)?exports\b)`)
	writtenFile = lazy.Regexp(`\bwriteFile(?:Sync)?\((?:[\w.]+\(\w+, *)?['"](?:[^'"\n]*/)?([^'"/\n]+)['"]`)
)

// IsImported reports whether an unchanged test file may depend on a changed one: it mentions the changed file's name,
// or a file that the changed one writes. A changed file that exports anything always counts. loaded holds the files in
// which a runner found tests.
func (p Project) IsImported(sorted Sorted, loaded map[string]bool) bool {
	changed := map[string]bool{}
	var stems [][]byte
	for _, name := range sorted.TestPaths() {
		changed[name] = true
		// No other package sees a Go package's tests, and no other crate a crate's inline ones.
		if path.Ext(name) == ".go" || isRust(name) && !p.isTestFile(name) {
			continue
		}
		stem := strings.TrimSuffix(path.Base(name), path.Ext(name))
		if stem == "index" || stem == "mod" {
			return true // it goes by its folder's name
		}
		stems = append(stems, []byte(stem))
		text := slices.Concat(p.Old(name), []byte("\n"), p.New(name))
		if export().Match(text) {
			return true // any file may pass it on
		}
		for _, match := range writtenFile().FindAllSubmatch(text, -1) {
			stems = append(stems, match[1])
		}
	}
	if len(stems) == 0 {
		return false
	}
	return slices.ContainsFunc(p.OldPaths(), func(name string) bool {
		if changed[name] || !loaded[name] && !p.isTestFile(name) {
			return false
		}
		text := p.Old(name)
		return slices.ContainsFunc(stems, func(stem []byte) bool { return bytes.Contains(text, stem) })
	})
}

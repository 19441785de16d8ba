// Package testfiles separates a project's tests from its source: it classifies each changed file, splits a file that
// contains both, and finds the tests that a file declares. It reads files only through the functions that it is given.
package testfiles

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/internal/sets"
)

// Project is a task's change, and the two trees between which it lies.
type Project struct {
	Changes []git.Change
	// IsTest knows the test files by their paths.
	IsTest func(path string) bool
	// Old and New read a file of the base and of the task. They give nil for one that is absent, or too large to split.
	Old, New func(path string) []byte
	// OldPaths lists the files of the base.
	OldPaths func() []string
}

// Sorted is a change, file by file. A file whose two halves have both changed is in Mixed alone.
type Sorted struct {
	// Tests holds the test files with their fixtures, snapshots and runner settings.
	Tests        []git.Change
	Source, Docs []git.Change
	Mixed        []Mixed
}

// Mixed is a changed file that is part source and part test: a manifest, or Rust with inline tests.
type Mixed struct {
	git.Change
	// OldTests is the new source with the old tests, and NewTests the old source with the new ones.
	OldTests, NewTests []byte
	// HadTests is false when the old file was all source.
	HadTests bool
}

// SourceChanged reports whether anything other than tests and docs has changed.
func (s Sorted) SourceChanged() bool { return len(s.Source)+len(s.Mixed) > 0 }

// TestsChanged reports whether any test, fixture or runner setting has changed.
func (s Sorted) TestsChanged() bool { return len(s.Tests)+len(s.Mixed) > 0 }

// OldTestsChanged reports whether the change could hide a failure of a test that the base has. A new file can,
// if it is one that runners load by themselves.
func (s Sorted) OldTestsChanged() bool {
	hides := func(c git.Change) bool { return !c.Created || isLoadedUnasked(c.Path) }
	mixedHides := func(m Mixed) bool { return m.HadTests || !isRust(m.Path) && !m.Created }
	return slices.ContainsFunc(s.Tests, hides) || slices.ContainsFunc(s.Mixed, mixedHides)
}

// Without returns the change less those files on the tests' side.
func (s Sorted) Without(names map[string]bool) Sorted {
	s.Tests = slices.DeleteFunc(slices.Clone(s.Tests), func(c git.Change) bool { return names[c.Path] })
	s.Mixed = slices.DeleteFunc(slices.Clone(s.Mixed), func(m Mixed) bool { return names[m.Path] })
	return s
}

// TestPaths returns the files in which something on the tests' side has changed.
func (s Sorted) TestPaths() []string {
	paths := git.Paths(s.Tests)
	for _, mixed := range s.Mixed {
		paths = append(paths, mixed.Path)
	}
	return paths
}

// Sort classifies the changed files. Besides the files that match the test patterns, it counts as tests those that the
// commands execute, and those in loaded, in which a runner found tests.
func (p Project) Sort(commands, loaded []string) Sorted {
	runs := p.runsOf(commands)
	isLoaded := sets.Of(loaded)
	var sorted Sorted
	for _, change := range p.Changes {
		name := change.Path
		switch halves := halvesOf(name, runs.targets); {
		case p.isTestFile(name), runs.holds(name), isLoaded[name] && p.holdsOnlyTests(name):
			sorted.Tests = append(sorted.Tests, change)
		case halves != nil:
			p.sortHalves(&sorted, change, halves)
		case IsDocument(name):
			sorted.Docs = append(sorted.Docs, change)
		default:
			sorted.Source = append(sorted.Source, change)
		}
	}
	return sorted
}

// HadTests reports whether the base has any test file.
func (p Project) HadTests() bool { return slices.ContainsFunc(p.OldPaths(), p.IsTest) }

func (p Project) isTestFile(name string) bool {
	return p.IsTest(name) || isRunnerSetting(name) || matchesAny(name, fixturePatterns)
}

// holdsOnlyTests reports whether a file in which a runner found tests is a pure test file. It is false for source with
// doctests, or with Rust's or vitest's inline tests.
func (p Project) holdsOnlyTests(name string) bool {
	text := p.New(name)
	return !isRust(name) && len(declarations(name, text)) > 0 && !strings.Contains(string(text), "import.meta.vitest")
}

func (p Project) sortHalves(sorted *Sorted, change git.Change, halves splitter) {
	old, current := p.Old(change.Path), p.New(change.Path)
	unread := old == nil && !change.Created || current == nil && !change.Deleted
	before, oldFits := halves(old)
	after, newFits := halves(current)
	switch {
	case unread || !oldFits || !newFits || before.tests == after.tests:
		sorted.Source = append(sorted.Source, change)
	case before.source == after.source:
		sorted.Tests = append(sorted.Tests, change)
	default:
		sorted.Mixed = append(sorted.Mixed, Mixed{
			Change: change, OldTests: after.with(before.tests), NewTests: before.with(after.tests),
			HadTests: before.tests != "",
		})
	}
}

const (
	fixturePatterns = "**/{fixtures,__fixtures__,__snapshots__,__mocks__,test-data,test_data}/** " +
		"**/*.{snap,snapshot,golden,ambr} **/*.{approved,verified}.* **/{test-*,*-test}.{js,mjs,cjs,ts,sh} " +
		"**/*.expected **/{expected,golden,goldens,snapshots}/**/*." + dataEndings +
		" **/{,*[._-]}{expected,golden,fixture,fixtures}{,[._-]*}." + dataEndings
	dataEndings     = "{txt,out,json,jsonl,csv,tsv,xml,html,yaml,yml}"
	settingPatterns = "**/{jest,vitest,ava,playwright,cypress}.{config,setup,workspace}.* " +
		"**/{setupTests,karma.conf}.* **/.{mocharc,c8rc,nycrc,taprc}{,.*} **/{mocha.opts,jasmine.json,bunfig.toml} " +
		"**/{,.}pytest.{ini,toml} **/{tox.ini,noxfile.py,conftest.py,.coveragerc} " +
		"**/.rspec **/phpunit{,.dist}.xml{,.dist} **/.config/nextest.toml " +
		"**/{CTestCustom.cmake,junit-platform.properties}"
	// hookPatterns are the other files that a runner applies to tests that never name them.
	hookPatterns = "**/__mocks__/** **/{__init__.py,main_test.go,setup_test.go,spec_helper.rb,test_helper.rb}"

	documentPatterns = "**/*.{md,markdown,mdx,rst,adoc,asciidoc} " +
		"**/{readme,license,licence,copying,notice,authors,contributors,changelog,changes,history,news}{,.txt} " +
		"**/license-{mit,apache} {doc,docs}/**/*.{txt,png,jpg,jpeg,gif,svg,webp,pdf}"
)

func isRunnerSetting(name string) bool { return matchesAny(name, settingPatterns) }

func isLoadedUnasked(name string) bool {
	return isRunnerSetting(name) || matchesAny(name, hookPatterns) || !isRust(name) && halvesOf(name, nil) != nil
}

// IsDocument reports whether a file is prose, or a picture in the docs.
func IsDocument(name string) bool { return matchesAny(strings.ToLower(name), documentPatterns) }

// HasInlineTests reports whether the file's language keeps tests inside its source files.
func HasInlineTests(name string) bool { return isRust(name) }

func isRust(name string) bool { return path.Ext(name) == ".rs" }

func matchesAny(name, patterns string) bool {
	for pattern := range strings.FieldsSeq(patterns) {
		if doublestar.MatchUnvalidated(pattern, name) {
			return true
		}
	}
	return false
}

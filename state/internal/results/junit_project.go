package results

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"mvdan.cc/sh/v3/syntax"

	"github.com/notch/notch/internal/shell"
)

// projectReports finds the JUnit reports that a command writes into the tree, and never one from an earlier run.
type projectReports struct {
	tree    *tree
	pattern string
	before  map[string]fs.FileInfo
}

func noteReports(t *tree, pattern string) *projectReports {
	p := &projectReports{tree: t, pattern: pattern}
	p.before = map[string]fs.FileInfo{}
	for _, name := range p.matches() {
		p.before[name], _ = os.Stat(name)
	}
	return p
}

func (p *projectReports) matches() []string {
	if p.pattern == "" {
		return nil
	}
	base, pattern := doublestar.SplitPattern(path.Clean(filepath.ToSlash(p.pattern)))
	if !filepath.IsAbs(base) {
		base = filepath.Join(p.tree.root, base)
	}
	// Hidden folders hold other tasks' worktrees, whose own runs may be writing reports.
	names, _ := doublestar.Glob(os.DirFS(base), pattern,
		doublestar.WithFilesOnly(), doublestar.WithNoFollow(), doublestar.WithNoHidden())
	slices.Sort(names)
	for i, name := range names {
		names[i] = filepath.Join(base, name)
	}
	return names
}

func (p *projectReports) read() Run {
	var run Run
	for _, name := range p.matches() {
		now, err := os.Stat(name)
		if err != nil || !now.Mode().IsRegular() {
			continue
		}
		old := p.before[name]
		if old == nil || !os.SameFile(old, now) || !old.ModTime().Equal(now.ModTime()) || old.Size() != now.Size() {
			run.add(readJUnit(p.tree, name, JUnit))
		}
	}
	return run
}

// usualReports returns where Maven or Gradle writes its reports, if the command names one of them.
func usualReports(command string) string {
	if !regexp.MustCompile(`\b(mvn|gradle)w?\b`).MatchString(command) {
		return ""
	}
	return "**/{target/surefire-reports,target/failsafe-reports,build/test-results/*}/TEST-*.xml"
}

// withUncachedGradle gives the script to each call of Gradle's wrapper, which no shim on PATH can reach.
func withUncachedGradle(command, script string) string {
	if !strings.Contains(command, "gradlew") {
		return command
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(command), "")
	if err != nil {
		return command
	}
	var ends []uint
	for node := range syntax.Preorder(file) {
		if call, ok := node.(*syntax.CallExpr); ok && len(call.Args) > 0 && path.Base(call.Args[0].Lit()) == "gradlew" {
			ends = append(ends, call.Args[0].End().Offset())
		}
	}
	slices.Sort(ends)
	for _, end := range slices.Backward(ends) {
		command = command[:end] + " --init-script " + shell.Quote(script) + command[end:]
	}
	return command
}

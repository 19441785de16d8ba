package detect

import (
	"slices"
	"strings"

	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state/internal/config"
	"github.com/notch/notch/state/internal/flow/evidence"
)

// project is what one language or build tool has in one folder.
type project struct {
	folder
	kind string
	// checks holds commands to be run in the folder.
	checks map[evidence.CheckName][]command
	// report is the pattern, from the root, of the JUnit XML files that its tests write.
	report string
	smoke  config.Smoke
	nested []string
	unread []string

	// builds reports whether a project of the same kind in a subfolder, given from here, is a part of this one.
	// It is nil if none ever is.
	builds func(subfolder string) bool
	// driver is the text of the script or recipe that runs its tests, which may enter other folders.
	driver string
	// guessed is true for a project that has no manifest.
	guessed bool
	// testedAbove is true if the tests of a project further up run this one's.
	testedAbove bool
	// leftOut says why none of its checks is taken.
	leftOut string
}

type command struct{ text, why string }

// add gives a check one more command, unless text is empty.
func (p *project) add(name evidence.CheckName, text, why string) {
	if text == "" {
		return
	}
	if p.checks == nil {
		p.checks = map[evidence.CheckName][]command{}
	}
	p.checks[name] = append(p.checks[name], command{text, why})
}

// command returns the check's first command, or "".
func (p *project) command(name evidence.CheckName) string {
	if commands := p.checks[name]; len(commands) > 0 {
		return commands[0].text
	}
	return ""
}

func (p *project) hasTests() bool { return p.command(evidence.CheckTest) != "" }

// enter returns the "cd … && " prefix that runs a command in the project's folder, or "" at the root.
func (p *project) enter() string {
	switch {
	case p.dir == ".":
		return ""
	case strings.HasPrefix(p.dir, "-"):
		return "cd " + shell.Quote("./"+p.dir) + " && "
	}
	return "cd " + shell.Quote(p.dir) + " && "
}

// below returns the path from the project to a folder under it.
func (p *project) below(dir string) (subfolder string, ok bool) {
	if p.dir == "." {
		return dir, dir != "."
	}
	return strings.CutPrefix(dir, p.dir+"/")
}

// whyUntested says why no test command covers the project, if none does.
func (p *project) whyUntested(all []*project) (Gap, bool) {
	if p.testedAbove || p.leftOut == "" && p.hasTests() {
		return Gap{}, false
	}
	// A manifest without tests is often only the top of a workspace, or a library that a sibling's tests use.
	isCovered := func(other *project) bool {
		_, isBelow := p.below(other.dir)
		return other.kind == p.kind && other.hasTests() && (isBelow || p.kind == dotnet) ||
			other.dir == p.dir && other.isRecipe()
	}
	if !p.hasTests() && (slices.ContainsFunc(all, isCovered) || p.command(evidence.CheckE2E) != "") {
		return Gap{}, false
	}
	if !p.hasTests() {
		return Gap{p.dir, p.kind, "no test command was found for it"}, true
	}
	return Gap{p.dir, p.kind, p.leftOut}, true
}

func always(string) bool { return true }

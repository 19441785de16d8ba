// Package detect works out a repository's checks from its files. It runs nothing.
//
// Each language has a function that describes the project in one folder. A survey finds the projects of the whole
// repository, and their commands are then joined into one for each check.
package detect

import (
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/notch/notch/internal/sets"
	"github.com/notch/notch/state/internal/config"
	"github.com/notch/notch/state/internal/flow/evidence"
)

// Typecheck is the name that detection gives to a type checker's check.
const Typecheck evidence.CheckName = "typecheck"

// Detected is what a repository's files say about its checks.
type Detected struct {
	// Kinds names the languages and build tools, such as "Go" and "Maven".
	Kinds []string
	// Checks has no Format, which would rewrite files that a task never touched, and no Timeout.
	Checks config.Checks
	// Why says what each command was taken from.
	Why map[evidence.CheckName]string
	// Smoke has a Start for the first server found, and a Port if its framework fixes one.
	Smoke config.Smoke
	// Uncovered holds the parts of the repository that the test command leaves out.
	Uncovered []Gap
	// Nested names the tools that look into worktrees inside the repository: "jest", "vitest" and "go.work".
	Nested []string
	// Unread has a line for each manifest that is too broken to read, with the reason.
	Unread []string
}

// Gap is a project whose code no detected test command runs.
type Gap struct{ Folder, Kind, Why string }

// Checks finds the checks of every project in a repository. within is the folder in which the user runs notch. If the
// root has no tests, only the project that contains that folder is used.
func Checks(files fs.FS, within string) Detected {
	all := survey(files, path.Clean(within))
	d := Detected{Why: map[evidence.CheckName]string{}}
	var taken []*project
	for _, p := range all {
		d.Unread = sets.Union(d.Unread, p.unread)
		if p.leftOut == "" {
			taken = append(taken, p)
		}
		if gap, found := p.whyUntested(all); found {
			d.Uncovered = append(d.Uncovered, gap)
		}
	}
	// End-to-end tests often lie above the projects that they span.
	above := &project{folder: folder{files, "."}}
	if !slices.ContainsFunc(taken, func(p *project) bool { return p.dir == "." }) {
		above.addSuites(taken)
	}
	d.combine(append(taken, above))
	return d
}

func (d *Detected) combine(projects []*project) {
	var reports []string
	for _, p := range projects {
		if p.kind != "" {
			d.Kinds = sets.Union(d.Kinds, []string{p.kind})
		}
		d.Nested = sets.Union(d.Nested, p.nested)
		if d.Smoke.Start == "" && p.smoke.Start != "" {
			d.Smoke = p.smoke
			d.Smoke.Start = p.enter() + p.smoke.Start
		}
		if p.report != "" && p.command(evidence.CheckTest) != "" {
			reports = sets.Union(reports, []string{p.report})
		}
	}
	d.Checks.Report = strings.Join(reports, ",")
	if len(reports) > 1 {
		d.Checks.Report = "{" + d.Checks.Report + "}"
	}
	for _, name := range []evidence.CheckName{
		evidence.CheckSetup, evidence.CheckLint, evidence.CheckTest, evidence.CheckBuild, Typecheck,
		evidence.CheckIntegration,
		evidence.E2ESetup, evidence.CheckE2E, evidence.E2ETeardown,
	} {
		if command, why := join(name, projects); command != "" {
			d.Checks.Set(name, command)
			d.Why[name] = why
		}
	}
}

// join returns one command that runs the check for all the projects, and what it was taken from.
func join(name evidence.CheckName, projects []*project) (command, why string) {
	var commands, alone, reasons []string
	for _, p := range projects {
		for _, c := range p.checks[name] {
			text := p.enter() + c.text
			alone = append(alone, text)
			if p.dir != "." {
				text = "(" + text + ")"
				c.why += " in " + p.dir
			}
			commands = append(commands, text)
			reasons = sets.Union(reasons, []string{c.why})
		}
	}
	why = strings.Join(reasons, "; ")
	if len(commands) <= 1 {
		return strings.Join(alone, ""), why
	}
	if name == evidence.CheckSetup || name == evidence.E2ESetup {
		return strings.Join(commands, " && "), why
	}
	// A failure that the base has too is passed over, so it must not keep the later commands from running.
	return fmt.Sprintf("s=0; %s || s=$?; exit $s", strings.Join(commands, " || s=$?; ")), why
}

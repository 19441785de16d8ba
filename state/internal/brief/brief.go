// Package brief owns the prompts for each role. They are templates that a project can override, one file at a time.
package brief

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"text/template"

	"github.com/notch/notch/internal/limit"
	"github.com/notch/notch/internal/prose"
	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state/internal/charset"
	"github.com/notch/notch/state/internal/deliverable"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/flow/evidence"
	"github.com/notch/notch/state/internal/flow/grading"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/search"
)

//go:embed templates/*.md
var builtins embed.FS

// Brief is all that a fresh agent needs for one stage of one task. Users' templates can read these fields and those of
// their types, so a field that no Go code reads may still be in use.
type Brief struct {
	Plan, PlanFile string
	// Request is what the plan was made for, if it says.
	Request     string
	Task, Title string
	// Overview holds the plan's Goal, Architecture and Tech Stack, where it opens with them.
	Overview []string
	// Text is the task's own lines in the plan. The fields after it are read from there.
	Text      string
	Prompt    plan.Prompt
	TestFocus string
	Files     []string
	Leverage  []string

	Stage, Role string
	// Tier is that of the model for the stage, where the workflow has tiers.
	Tier string
	// Dir is the absolute path of the tree to work in.
	Dir       string
	Documents []string
	// Shelves holds the same documents by folder, each with the lines that the task names.
	Shelves []Shelf
	// Lines is where the plan's text is, if that is too long for Text.
	Lines string
	// Attempt counts from 1. Attempts is 0 for a stage without a limit.
	Attempt, Attempts int
	// Rework counts the times that reviews have sent the task back, out of Reworks.
	Rework, Reworks int
	// MayCommit is false where only the reviewed tree is committed.
	MayCommit bool
	// ReadOnly is true of a reviewer who may mend nothing.
	ReadOnly bool
	// TakesLog is true where the stage's command takes the summary and the artifacts of the log.
	TakesLog bool
	// MayFail is true where an agent can report that its task failed.
	MayFail bool
	// ResultFile is where an agent of `notch run` writes its JSON, and otherwise empty.
	ResultFile string
	// FinalAnswer is true where that agent ends with its JSON instead.
	FinalAnswer bool
	// Setback is why the last try did not count.
	Setback string

	// Upstream holds the task's context tasks, and Earlier those that are done.
	Upstream, Earlier []Account
	// Phase is the heading of the phase that the task reviews, and Scope holds its other tasks.
	Phase    string
	Scope    []Account
	Produces []Artifact
	// Step is the one inside the task that it is on, and Unconverged the criteria of it that were not met.
	Step                  *deliverable.Step
	StepNumber, StepCount int
	Unconverged           []string
	PassRate              float64
	// Runs holds the task's Run lines; for a reviewer, those that have no place among Outputs.
	Runs    []plan.Run
	Outputs []Output
	// Rewritten is true where the task's own checks were edited after work on it began;
	// Original holds them as they were.
	Rewritten bool
	Original  []evidence.Check
	// Account is the implementer's own summary of the work.
	Account string
	// Tests is what comparing the tests with the base's showed, for a reviewer.
	Tests *Tests
	// Discoveries holds the board's most relevant records, and MoreDiscoveries counts the rest.
	Discoveries     []string
	MoreDiscoveries int
	// Problems holds what is wrong with a plan that a planner has written.
	Problems []string

	Directions []string
	Findings   []grading.Finding
	// Answered is true when the code has been through its checks again since those findings.
	Answered bool
	Reports  []flow.Report
	Waivers  []flow.Waiver
	Steps    []evidence.Step
	Checks   []evidence.Check
	// Failed holds the checks that did not pass when they last ran.
	Failed  []evidence.Check
	Related []search.Match

	// Diff is the command that shows the change under review; Changed lists its files.
	Diff                           string
	Changed, Undeclared, Untouched []string
	TestsTouched                   []string
	// OutOfRole holds the files whose edit, by a role that may not touch them, has sent the task back.
	OutOfRole []string
	// SameAsRound is the round that sent this very code back, or 0.
	SameAsRound int
	Rubric      *grading.Rubric
	// Reviewed is true where another review has just passed this very code.
	Reviewed bool
	// Scale is what a later review of the task will score. OwnScale is true where the plan or `start` gave it.
	Scale    *grading.Scale
	OwnScale bool
	Grades   []grading.Grade
	Verdicts map[grading.Verdict]string
	Expert   grading.Expert
	// PanelReport is the path of the phase's merged report, once there is one.
	PanelReport string

	// Shape is an example of the JSON to hand in, if the stage takes any.
	Shape   string
	Command string
	// GoHome goes before a Command that lands the task, since that removes the worktree.
	GoHome string
}

// Shelf is a folder, and the documents in it.
type Shelf struct {
	Folder string
	Names  []string
}

// Account is a task, and what was handed in with it.
type Account struct {
	Task, Title, Text string
	// Spec is its own text, for a reviewer of the whole plan. In a long plan, Lines says where that is instead.
	Spec, Lines         string
	Files, Requirements []string
	Success             string
	Tests               *Tests
}

// Tests sums up how a task's tests compare with the base's. Weak holds the witnesses that failed only to build or
// import.
type Tests struct {
	Witnesses, Weak []string
	Overrides       []flow.Override
}

// Artifact is a file to write, and what notch checks of it.
type Artifact struct {
	Path  string
	Rules []string
}

// Output is what a check printed, beside what the plan expected. File is empty where it ran on another machine.
type Output struct {
	Command, Detail, Expected, Tail, File string
	// Settled is true where notch has counted the tests, and the plan expects nothing that is left to judge.
	Settled bool
}

// The outer templates: for a task's full brief, for only what is new to an agent that did the previous stage, and for a
// brief about the whole plan.
const (
	Frame       = "frame"
	SequelFrame = "sequel"
	PlanFrame   = "plan-frame"
)

// Render fills in a frame around the first of the jobs that has a template. Both can call
// what parts.md defines. A file of the same name in overrides comes before the built-in one.
func Render(b Brief, overrides fs.FS, frame string, jobs ...string) (string, error) {
	page := template.New("").Funcs(template.FuncMap{
		"join": strings.Join, "quote": quote, "line": line,
		"command": shell.OneLine, "some": shortList, "reading": describeRun,
	})
	// A project's own parts.md need not define every part.
	if _, err := page.ParseFS(builtins, "templates/parts.md"); err != nil {
		return "", err
	}
	candidates := [][]string{{"parts"}, {frame}, jobs}
	for i, role := range []string{"parts", "frame", "job"} {
		name, text, err := findTemplate(overrides, candidates[i]...)
		if err != nil {
			return "", err
		}
		// It is parsed under its file's name, which errors then give.
		parsed, err := page.New(name).Parse(strings.TrimSpace(text))
		if err == nil && parsed.Tree != nil {
			_, err = page.AddParseTree(role, parsed.Tree)
		}
		if err != nil {
			return "", err
		}
	}
	var text strings.Builder
	err := page.ExecuteTemplate(&text, "frame", b)
	return strings.TrimSpace(text.String()) + "\n", err
}

// describeRun says how notch treats a Run line.
func describeRun(run plan.Run) string {
	outcome := "must exit 0"
	switch {
	case run.Kind == plan.RunCommit:
		return "a commit, which notch makes itself at the end: skip it"
	case run.Kind != plan.RunCheck:
		return "not a command, so notch does not run it"
	case run.Fails:
		outcome = "is expected to fail, so the closing check leaves it out"
	}
	if run.Literal != "" {
		outcome += fmt.Sprintf("; it must print %q", run.Literal)
	}
	return outcome
}

// findTemplate returns the first of the named templates that exists.
func findTemplate(overrides fs.FS, names ...string) (name, text string, err error) {
	own, _ := fs.Sub(builtins, "templates")
	for _, name := range names {
		name += ".md"
		for _, folder := range []fs.FS{overrides, own} {
			data, err := limit.ReadFS(folder, name)
			if errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrInvalid) {
				continue
			}
			return name, strings.ReplaceAll(string(charset.Lenient(data)), "\r\n", "\n"), err
		}
	}
	return "", "", fs.ErrNotExist
}

// quote sets a user's text off, so that no line of it reads as a part of the brief.
func quote(text string) string {
	lines := strings.Split(strings.TrimRight(text, "\n"), "\n")
	for i, line := range lines {
		lines[i] = ">"
		if line != "" {
			lines[i] += " " + line
		}
	}
	return strings.Join(lines, "\n")
}

func line(text string) string { return strings.Join(strings.Fields(text), " ") }

// shortList lists the first items, and says how many it left out.
func shortList(items []string) string { return line(prose.List(items, 40)) }

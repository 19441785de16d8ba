// Package prompt holds `notch brief`. It gathers what a fresh agent needs for a task's stage, for planning or for the
// final review, and has replies carry it. Package brief has the templates that put it into words.
package prompt

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/brief"
	"github.com/notch/notch/state/internal/check"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/flow/evidence"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/reply"
	"github.com/notch/notch/state/internal/repo"
	"github.com/notch/notch/state/internal/runner"
	"github.com/notch/notch/state/internal/store"
	"github.com/notch/notch/state/internal/store/lookup"
)

// BriefRequest asks for the prompt of a task's current stage.
type BriefRequest struct {
	Task reply.TaskID
	// Expert names the reviewer, at a stage with a review panel. Empty means the first that has not reported.
	Expert string
	// Planner asks instead for the prompt that has a plan's tasks written, and Gate for that of its final review.
	Planner, Gate bool
	// ResultFile words the prompt for an agent that `notch run` starts,
	// which writes its JSON there and makes no transition.
	ResultFile string
	// FinalAnswer has that agent end with its JSON, where its host holds the answer to a schema.
	FinalAnswer bool
	// LastRefusal is why the last attempt was refused. At a stage that needs no agent, the brief then asks an agent to
	// fix that.
	LastRefusal string
}

// BriefResult is all that a fresh agent needs to take a task through its current stage.
type BriefResult struct {
	reply.Reply
	// Task is absent from a brief about the whole plan.
	Task  reply.Task `json:"task,omitzero"`
	Role  string     `json:"role"`
	Model string     `json:"model,omitempty"`
	Brief string     `json:"brief"`
	// Shape is the brief's example of the JSON to hand in, or "".
	Shape string `json:"-"`
}

// Brief returns the prompt for the role of the task's stage. It runs no check and writes nothing.
func Brief(ctx context.Context, r *repo.Repo, request BriefRequest) (*BriefResult, error) {
	return lookup.OnPlan(r, func(s *store.Snapshot) (*BriefResult, error) {
		switch {
		case request.Planner && request.Gate, (request.Planner || request.Gate) && request.Task != "":
			return nil, fault.BadInput(errcode.Usage, "give only one of TASK, --planner and --gate").
				WithFix("notch next")
		case request.Planner:
			return plannerBrief(s, request)
		case request.Gate:
			return gateBrief(ctx, s, request)
		}
		return taskBrief(ctx, s, request)
	})
}

// newBrief returns a brief with the fields that all briefs share.
func newBrief(s *store.Snapshot, request BriefRequest) brief.Brief {
	return brief.Brief{
		Plan: s.Name, PlanFile: s.Repo.Path(s.File), Request: s.Request(), Documents: ReadingList(s),
		Dir: s.Repo.Home.Root, ResultFile: request.ResultFile, FinalAnswer: request.FinalAnswer,
		Setback: request.LastRefusal, Overview: s.Plan.Overview(),
	}
}

// render fills in the frame around the first of the named jobs that has a template.
func render(s *store.Snapshot, b brief.Brief, frame string, jobs ...string) (*BriefResult, error) {
	text, err := brief.Render(b, s.Repo.Confined(s.Settings.Briefs), frame, jobs...)
	if err != nil {
		return nil, fault.BadInput(errcode.BadTemplate, "%s: %v", s.Settings.Briefs, err).
			WithFix("mend or remove that template, then: %s", strings.TrimSpace("notch brief "+b.Task))
	}
	return &BriefResult{Reply: reply.Reply{Next: []string{b.Command}}, Role: b.Role, Brief: text, Shape: b.Shape}, nil
}

// ReadingList returns the absolute paths of the plan's documents: those that its workflow requires, and any with a
// conventional name.
func ReadingList(s *store.Snapshot) []string {
	names := companions(s)
	usual := []string{"requirements.md", "design.md", "spec.md", "plan.md", "proposal.md"}
	for _, name := range slices.Concat(s.DocumentNames(), usual) {
		if !s.Lacks(name) && !slices.Contains(names, s.Beside(name)) && s.Beside(name) != s.File {
			names = append(names, s.Beside(name))
		}
	}
	for i, name := range names {
		names[i] = s.Repo.Path(name)
	}
	return names
}

// companions returns the documents that the plan was written from, as slash paths of home: the
// REQUESTS.md of a PROGRESS.md, or the design that shares its name with a <name>.md.
func companions(s *store.Snapshot) []string {
	names := []string{"REQUESTS.md"}
	if path.Dir(s.File) != s.StateDir {
		design := strings.TrimSuffix(strings.TrimSuffix(s.Name, "-plan"), "-implementation") + "-design.md"
		names = []string{design, "../specs/" + design}
	}
	var files []string
	for _, name := range names {
		if !s.Lacks(name) {
			files = append(files, s.Beside(name))
		}
	}
	return files
}

// accounts returns what each of the tasks said of its work.
func accounts(s *store.Snapshot, tasks []*plan.Task) ([]brief.Account, error) {
	var accounts []brief.Account
	for _, task := range tasks {
		state, err := s.TaskState(task.ID)
		if err != nil {
			return nil, err
		}
		text := state.Summary
		if !s.Workflow.TakesResults() { // whose findings stand as they were reported
			text = s.SummaryOf(state)
		}
		accounts = append(accounts, brief.Account{
			Task: string(task.ID), Title: task.Title, Text: text, Files: task.Files, Tests: testsOf(state),
			Requirements: task.Requirements(), Success: task.Prompt().Success,
		})
	}
	return accounts, nil
}

// testsOf returns what a reviewer is told of a task's tests. It is nil where none were compared.
func testsOf(state flow.Task) *brief.Tests {
	if state.Evidence == nil || state.Evidence.Comparison == nil || state.Track.DocumentsOnly {
		return nil
	}
	tests := &brief.Tests{Witnesses: state.WitnessNames(), Overrides: state.Overrides()}
	for _, witness := range state.Witnesses() {
		if witness.Weak {
			tests.Weak = append(tests.Weak, witness.Name)
		}
	}
	return tests
}

// diffCommand returns the command that shows a change, in the folder that the brief names.
func diffCommand(from, to flow.Hash) string {
	return shell.Join("git", "diff", git.OID(from).Short(), git.OID(to).Short())
}

// withoutState returns the pathspecs that exclude state files from a diffCommand. It excludes their whole folder,
// unless a changed file is in it.
func withoutState(s *store.Snapshot, changed []string) string {
	inFolder := func(name string) bool { return s.StateDir == "." || strings.HasPrefix(name, s.StateDir+"/") }
	names := repo.StateFiles(s.Location)
	if s.StateDir != "." && !slices.ContainsFunc(changed, inFolder) {
		names = append(slices.DeleteFunc(names, inFolder), s.StateDir)
	}
	words := []string{"--"}
	for _, name := range names {
		words = append(words, ":!"+name)
	}
	return " " + shell.Join(words...)
}

// outputOf describes a check's result, with the end of its output if this machine ran it.
func outputOf(s *store.Snapshot, id plan.ID, result evidence.Result) brief.Output {
	output := brief.Output{Command: result.Command, Detail: result.Step().Detail}
	file := runner.OutputPath(s, id, result)
	tail, err := check.TailOf(file)
	output.Tail = tail
	if err == nil {
		output.File = file
	}
	return output
}

package prompt

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/notch/notch/internal/prose"
	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state/internal/brief"
	"github.com/notch/notch/state/internal/describe"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/flow/evidence"
	"github.com/notch/notch/state/internal/flow/grading"
	"github.com/notch/notch/state/internal/flow/workflow"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/policy"
	"github.com/notch/notch/state/internal/reply"
	"github.com/notch/notch/state/internal/store"
	"github.com/notch/notch/state/internal/submission"
	"github.com/notch/notch/state/internal/tier"
)

// startedMark is the line that `start` writes under a task's heading. It tells an agent nothing.
const startedMark = "**Status:** in progress"

// taskPrompt is the brief of one task, while it is being filled in.
type taskPrompt struct {
	snapshot *store.Snapshot
	task     *plan.Task
	state    flow.Task
	brief    *brief.Brief
}

func taskBrief(ctx context.Context, s *store.Snapshot, request BriefRequest) (*BriefResult, error) {
	task, state, err := s.Find(request.Task)
	if err != nil {
		return nil, err
	}
	if err := policy.RequireWorkable(s, task); err != nil {
		return nil, err
	}
	if err := state.RequireActive(); err != nil {
		return nil, err
	}
	expert, err := chooseExpert(s, state, request.Expert)
	if err != nil {
		return nil, err
	}
	described := describe.Task(s, task)
	b := newBrief(s, request)
	p := taskPrompt{snapshot: s, task: task, state: state, brief: &b}
	p.addTask(described)
	p.addStage(expert)
	p.addChange(ctx)
	stage := state.At()
	jobs := p.jobs()
	if request.LastRefusal != "" && stage.Clerical() {
		jobs = []string{"mend"}
		b.Role = policy.ForTask(state.Acting().AgentRole(), task)
		b.Shape, b.TakesLog = "", false
	}
	if stage.Command == workflow.Commit || stage.Command == workflow.Land {
		b.Documents, b.Leverage, b.Reports = nil, nil, nil
	}
	if len(stage.Fail.Revert) > 0 {
		b.Documents = nil // work that may be thrown away decides nothing of what the code does
	}
	if err := p.addContext(ctx); err != nil {
		return nil, err
	}
	if err := p.addRelated(); err != nil {
		return nil, err
	}
	b.Shelves = shelve(b.Documents, requirementLines(s, task))
	result, err := render(s, b, brief.Frame, jobs...)
	if err != nil {
		return nil, err
	}
	result.Task, result.Model = described, described.Model
	return result, nil
}

// jobs returns the names of the templates that may describe the stage, the most specific first.
func (p taskPrompt) jobs() []string {
	stage := p.state.At()
	return []string{policy.ForTask(stage.Brief, p.task), string(stage.Name), string(stage.Command)}
}

// chooseExpert returns the expert that was named, or else the first that has yet to report, if there is a panel.
func chooseExpert(s *store.Snapshot, state flow.Task, named string) (string, error) {
	expert := strings.ToLower(named)
	if owed := state.ExpertsOwed(); expert == "" && len(owed) > 0 {
		expert = owed[0]
		s.Note("This brief is for %s. Each of these needs its own, by --expert: %s.", expert, prose.SomeOf(owed))
	}
	return expert, state.RequireExpert(expert)
}

// addTask adds what the plan says of the task, and what has happened to it so far.
func (p taskPrompt) addTask(described reply.Task) {
	s, task, state, b := p.snapshot, p.task, p.state, p.brief
	b.Task, b.Title = string(task.ID), task.Title
	b.Text, b.Prompt, b.TestFocus = s.Plan.Text(task), task.Prompt(), task.TestFocus()
	b.Text = strings.Replace(b.Text, "\n\n"+startedMark+"\n", "\n", 1)
	b.Files, b.Leverage = task.Files, task.Leverage()
	b.Role = described.Role
	b.Tier = string(described.Tier)
	if b.Tier != "" && state.At().Rubric != nil {
		b.Tier = string(tier.Top)
	}
	b.Dir = cmp.Or(described.Worktree, b.Dir)
	b.Directions = state.Directions
	b.Findings, b.Unconverged = state.Findings, state.Unconverged
	b.Answered = state.Evidence != nil && !state.At().EachStep || state.At().Rubric != nil
	b.Reports, b.Steps = state.Reports, slices.Clone(state.Steps)
	for i, step := range b.Steps {
		if step == evidence.NotConfigured(step.Name) {
			b.Steps[i].Detail = ""
		}
	}
	b.Waivers = state.Waivers
	if state.At().Command == workflow.Verify {
		b.OutOfRole = state.Last.OutOfRole
	}
	b.TestsTouched = state.TestsTouched
	// Tests that have just failed as they were meant to are no failure to report.
	if state.Red == nil || state.Last.Seq != state.Red.Seq {
		b.Failed = state.Unmet
	}
	b.Attempt, b.Attempts = state.Attempt()
	b.Rework, b.Reworks = state.Rework()
	for _, round := range state.Rounds {
		if len(round.Rubric.Experts) > 0 {
			b.PanelReport = s.Repo.Path(s.RoundPath(task, state, round))
		}
	}
}

// addStage adds what the stage asks for, and the command that hands it in.
func (p taskPrompt) addStage(expert string) {
	s, state, b := p.snapshot, p.state, p.brief
	stage := state.At()
	b.Stage = string(stage.Name)
	b.PassRate = stage.PassRate
	b.MayCommit = !state.Workflow.Uses(workflow.Commit) && !state.Track.ChangesNoCode() && !state.Track.DocumentsOnly
	b.MayFail = state.Workflow.TakesResults()
	b.Checks, _ = state.Due(stage, policy.ChecksUnder(s, p.task, s.Settings), false)
	b.Checks = slices.DeleteFunc(b.Checks, func(c evidence.Check) bool { return c.Name.Reads() })
	b.TakesLog = state.TakesLog()
	if b.TakesLog {
		b.Account = state.Summary
	}
	b.Shape = state.Shape()
	b.Command = s.Runnable(state.Command(expert))
	// Runnable adds the cd only when the brief is requested in the worktree, but the agent will be working there
	// anyway.
	if state.LandsNext() && state.Claim.Branch != "" && !strings.HasPrefix(b.Command, "cd ") {
		b.GoHome = "cd " + shell.Quote(s.Repo.Home.Root) + " && "
	}
	if stage.Command == workflow.WriteLog {
		b.Shape = submission.LogShape
	}
	b.Rubric = state.Rubric()
	if b.Rubric == nil {
		return
	}
	b.Grades, b.Verdicts = b.Rubric.Grades, b.Rubric.Verdicts
	b.ReadOnly = !slices.ContainsFunc(b.Grades, func(g grading.Grade) bool { return g.Fixable })
	b.Scale, b.OwnScale = laterScale(state), state.Claim.Scale != nil
	b.Reviewed = justReviewed(state)
	if !b.Reviewed {
		b.Account = state.Summary
	}
	b.Tests = testsOf(state)
	if b.Tests != nil && state.Track.Covers(workflow.ItsPhase) && len(b.Tests.Witnesses)+len(b.Tests.Overrides) == 0 {
		b.Tests = nil // the review of a phase has no change of its own to prove
	}
	if i := slices.IndexFunc(b.Rubric.Experts, func(e grading.Expert) bool { return e.Name == expert }); i >= 0 {
		b.Expert = b.Rubric.Experts[i]
	}
}

// justReviewed reports whether one reviewer, at the stage before, has passed the code that the task now has.
func justReviewed(state flow.Task) bool {
	if len(state.Rounds) == 0 || state.Evidence == nil {
		return false
	}
	last := state.Rounds[len(state.Rounds)-1]
	return last.Tree == state.Evidence.Code.Tree && last.Stage.Pass == state.Stage && len(last.Rubric.Experts) == 0
}

// laterScale returns what the stage after this one scores, if anything.
func laterScale(state flow.Task) *grading.Scale {
	state.Stage = state.Track.After(state.At())
	if rubric := state.Rubric(); rubric != nil && rubric.Scores != nil {
		return &rubric.Scores.Scale
	}
	return nil
}

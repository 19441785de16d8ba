package prompt

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/notch/notch/internal/prose"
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
	jobs := []string{policy.ForTask(stage.Brief, task), string(stage.Name), string(stage.Command)}
	if request.LastRefusal != "" && stage.Clerical() {
		jobs = []string{"mend"}
		b.Role = policy.ForTask(state.Acting().AgentRole(), task)
		b.Shape = ""
	}
	if stage.Command == workflow.Commit || stage.Command == workflow.Land {
		b.Documents, b.Leverage, b.Reports = nil, nil, nil
	}
	if err := p.addContext(ctx); err != nil {
		return nil, err
	}
	if err := p.addRelated(); err != nil {
		return nil, err
	}
	result, err := render(s, b, brief.Frame, jobs...)
	if err != nil {
		return nil, err
	}
	result.Task, result.Model = described, described.Model
	return result, nil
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
	b.Reports, b.Steps = state.Reports, state.Steps
	b.Waivers = state.Waivers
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
	b.MayCommit = !state.Workflow.Uses(workflow.Commit) && !state.Track.ChangesNoCode()
	b.MayFail = state.Workflow.TakesResults()
	b.Checks, _ = state.Due(stage, policy.ChecksUnder(s, p.task, s.Settings), false)
	b.Checks = slices.DeleteFunc(b.Checks, func(c evidence.Check) bool { return c.Name.Reads() })
	b.Shape = state.Shape()
	b.Command = s.Runnable(state.Command(expert))
	if stage.Command == workflow.WriteLog {
		b.Shape = submission.LogShape
	}
	b.Rubric = state.Rubric()
	if b.Rubric == nil {
		return
	}
	b.Grades, b.Verdicts = b.Rubric.Grades, b.Rubric.Verdicts
	b.Scale = laterScale(state)
	b.Account = state.Summary
	b.Tests = testsOf(state)
	if i := slices.IndexFunc(b.Rubric.Experts, func(e grading.Expert) bool { return e.Name == expert }); i >= 0 {
		b.Expert = b.Rubric.Experts[i]
	}
}

// laterScale returns what the stage after this one scores, if anything.
func laterScale(state flow.Task) *grading.Scale {
	state.Stage = state.Track.After(state.At())
	if rubric := state.Rubric(); rubric != nil && rubric.Scores != nil {
		return &rubric.Scores.Scale
	}
	return nil
}

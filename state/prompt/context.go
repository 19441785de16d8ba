package prompt

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state/internal/brief"
	"github.com/notch/notch/state/internal/check"
	"github.com/notch/notch/state/internal/deliverable"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/policy"
	"github.com/notch/notch/state/internal/runner"
	"github.com/notch/notch/state/internal/store"
)

// earlierTasks is how many of the finished tasks a brief sums up.
const earlierTasks = 10

// briefContext adds what other tasks have handed in or produced, and what this one must produce or run.
func briefContext(ctx context.Context, current *store.Snapshot, b *brief.Brief, task *plan.Task, state flow.Task) (err error) {
	stage := state.At()
	if state.Workflow.TakesResults() {
		if b.Upstream, err = accounts(current, policy.ContextTasks(current, task)); err != nil {
			return err
		}
	}
	inFolder := func(name string) string { return filepath.Join(b.Dir, current.Beside(name)) }
	for _, name := range policy.UpstreamArtifacts(current, task) {
		b.Documents = append(b.Documents, inFolder(name))
	}
	if slices.Contains(stage.Checks, flow.CheckArtifact) {
		for _, name := range task.Produces() {
			b.Produces = append(b.Produces, brief.Artifact{Path: inFolder(name), Rules: deliverable.For(state.Workflow.Artifacts, name).Describe()})
		}
	}
	if part, stepping := state.Part(); stepping {
		steps := policy.PlannedSteps(current, git.Checkout{Root: b.Dir}, state.Track)
		b.Step, b.StepNumber, b.StepCount = &deliverable.Step{ID: part.ID}, state.PartsDone+1, len(state.Parts)
		if i := slices.IndexFunc(steps, func(s deliverable.Step) bool { return s.ID == part.ID }); i >= 0 {
			b.Step = &steps[i]
		}
	}
	if b.Rubric != nil {
		briefRewrite(ctx, current, b, task, state)
	}
	if state.Track.FollowsCode {
		return briefJudgedChange(ctx, current, b, task)
	}
	return briefRuns(current, b, task, state)
}

// accounts returns what each of the tasks said of its work.
func accounts(s *store.Snapshot, tasks []*plan.Task) ([]brief.Account, error) {
	var accounts []brief.Account
	for _, task := range tasks {
		state, err := s.TaskState(task.ID)
		if err != nil {
			return nil, err
		}
		accounts = append(accounts, brief.Account{Task: string(task.ID), Title: task.Title, Text: state.Summary, Files: task.Files})
	}
	return accounts, nil
}

// briefJudgedChange describes all that has landed since the first task that a judge looks at was started.
func briefJudgedChange(ctx context.Context, s *store.Snapshot, b *brief.Brief, judge *plan.Task) error {
	judged := policy.ContextTasks(s, judge)
	base, err := policy.FirstBase(s, func(task *plan.Task) bool { return slices.Contains(judged, task) })
	if err != nil || base == "" {
		return err
	}
	head, err := s.Repo.Home.Head(ctx)
	if err != nil {
		return err
	}
	if work, lost := s.WorkBetween(ctx, base, flow.Hash(head.Commit)); lost == nil {
		b.Diff, b.Changed = diffCommand(s, b.Dir, base, flow.Hash(head.Commit), true), git.Paths(work)
	}
	return nil
}

// briefRuns shows an implementer how the task's Run lines were read, and a reviewer what they printed beside what the plan expected.
func briefRuns(s *store.Snapshot, b *brief.Brief, task *plan.Task, state flow.Task) (err error) {
	switch {
	case slices.Contains(state.At().Checks, flow.CheckRun):
		done := slices.DeleteFunc(slices.Clone(s.Plan.Tasks), func(t *plan.Task) bool { return t.Mark != plan.Done || t.IsParent() })
		b.Runs = task.Runs()
		b.Earlier, err = accounts(s, done[max(len(done)-earlierTasks, 0):])
	case b.Rubric != nil && state.Evidence != nil && state.Evidence.Stage != "" && slices.Contains(state.Workflow.Stage(state.Evidence.Stage).Checks, flow.CheckRun):
		runs := slices.DeleteFunc(task.Runs(), func(run plan.Run) bool { return !run.MustPass() })
		b.Runs = slices.DeleteFunc(task.Runs(), plan.Run.MustPass)
		for i, result := range state.Evidence.Checks {
			output := briefOutput(s, task.ID, result)
			if i < len(runs) && shell.Mask(runs[i].Command) == shell.Mask(result.Command) {
				output.Expected = runs[i].Expected
			}
			b.Outputs = append(b.Outputs, output)
		}
	}
	return err
}

// briefRewrite shows a reviewer the task's own checks as they were first committed, if they differ now.
// The plan is no part of the diff, so an implementer could otherwise weaken them unseen.
func briefRewrite(ctx context.Context, s *store.Snapshot, b *brief.Brief, task *plan.Task, state flow.Task) {
	if state.FirstClaim == nil {
		return
	}
	blobs := s.Repo.Home.Blobs(ctx)
	defer blobs.Close()
	// A clone may lack the commit, and the commit the task. Then there is nothing to compare with.
	text, err := blobs.At(git.OID(state.FirstClaim.Claim.Base))(s.File)
	if err != nil {
		return
	}
	if first, err := plan.Parse(text); err == nil && first.Task(task.ID) != nil {
		b.Original = runner.WrittenChecks(first.Task(task.ID))
		b.Rewritten = !slices.Equal(b.Original, runner.WrittenChecks(task))
	}
}

// briefOutput has the end of what a check printed, if this machine ran it.
func briefOutput(s *store.Snapshot, id plan.ID, result flow.Result) brief.Output {
	output := brief.Output{Command: result.Command, Detail: result.Step().Detail, File: runner.OutputPath(s, id, result)}
	var err error
	if output.Tail, err = check.TailOf(output.File); err != nil {
		output.File = ""
	}
	return output
}

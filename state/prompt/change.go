package prompt

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/flow/evidence"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/policy"
	"github.com/notch/notch/state/internal/reply"
	"github.com/notch/notch/state/internal/runner"
)

// addChange describes the code that the checks last ran on. It diffs a snapshot tree, since a plain `git diff` would
// omit new files.
func (p taskPrompt) addChange(ctx context.Context) {
	s, state, b := p.snapshot, p.state, p.brief
	code := state.LastChecked
	if state.Evidence != nil {
		code = &state.Evidence.Code
	}
	if code == nil || state.Track.ChangesNoCode() {
		return
	}
	n := len(state.Rounds)
	if n > 0 && len(state.Findings) > 0 && state.At().Rubric != nil && state.Rounds[n-1].Tree == code.Tree {
		b.SameAsRound = n
	}
	from := cmp.Or(state.Claim.Since, code.Base)
	work, err := s.WorkBetween(ctx, from, code.Snapshot)
	if err != nil {
		s.Note("The task's change cannot be listed, since git no longer has its trees.")
		return
	}
	changes := reply.DiffOf(p.task, work)
	b.Diff = diffCommand(from, code.Snapshot)
	if state.Claim.Since != "" || state.Claim.Branch == "" {
		b.Diff += withoutState(s, changes.Files)
	}
	b.Changed = changes.Files
	if state.Claim.Since == "" {
		b.Undeclared, b.Untouched = changes.Undeclared, changes.Untouched
	}
}

// addReviewedChange describes all that has landed since the first of the tasks that this one reviews was started.
func (p taskPrompt) addReviewedChange(ctx context.Context) error {
	s, b := p.snapshot, p.brief
	reviewed := s.Plan.Context(p.task)
	base, err := policy.FirstBase(s, func(task *plan.Task) bool { return slices.Contains(reviewed, task) })
	if err != nil || base == "" {
		return err
	}
	head, err := s.Repo.Home.Head(ctx)
	if err != nil {
		return err
	}
	if work, lost := s.WorkBetween(ctx, base, flow.Hash(head.Commit)); lost == nil {
		b.Changed = git.Paths(work)
		b.Diff = diffCommand(base, flow.Hash(head.Commit)) + withoutState(s, b.Changed)
	}
	return nil
}

// addRuns shows an implementer how the task's Run lines were read, and what the latest finished tasks did.
func (p taskPrompt) addRuns() (err error) {
	p.brief.Runs = p.task.Runs()
	isRun := func(c evidence.Check) bool { return c.Name == evidence.CheckRun }
	p.brief.Checks = slices.DeleteFunc(p.brief.Checks, isRun)
	done := slices.DeleteFunc(slices.Clone(p.snapshot.Plan.Tasks), func(t *plan.Task) bool {
		return t.Mark != plan.Done || t.IsParent()
	})
	p.brief.Earlier, err = accounts(p.snapshot, done[max(len(done)-earlierTasks, 0):])
	return err
}

// addOutputs shows the first reviewer what the task's Run lines printed, beside what the plan expected.
func (p taskPrompt) addOutputs() {
	last := p.state.Evidence
	if last == nil || last.Stage == "" {
		return
	}
	checked := p.state.Workflow.Stage(last.Stage)
	if !slices.Contains(checked.Checks, evidence.CheckRun) || p.brief.Reviewed {
		return
	}
	ran := slices.DeleteFunc(p.task.Runs(), func(run plan.Run) bool { return !run.MustPass() })
	p.brief.Runs = slices.DeleteFunc(p.task.Runs(), plan.Run.MustPass)
	for i, result := range last.Checks {
		output := outputOf(p.snapshot, p.task.ID, result)
		if i < len(ran) && shell.Mask(ran[i].Command) == shell.Mask(result.Command) {
			output.Expected = ran[i].Expected
			output.Settled = result.Tests != nil && !needsJudging(ran[i])
		}
		p.brief.Outputs = append(p.brief.Outputs, output)
	}
}

// needsJudging reports whether the plan expects more of a run than notch can check: a pass, or a literal.
func needsJudging(run plan.Run) bool {
	bare := strings.ToLower(strings.Trim(run.Expected, " .*"))
	return run.Literal == "" && bare != "" && bare != "pass"
}

// addRewrite shows a reviewer the task's own checks as they were first committed, if they differ now.
// The plan is no part of the diff, so an implementer could otherwise weaken them unseen.
func (p taskPrompt) addRewrite(ctx context.Context) {
	if p.state.FirstClaim == nil {
		return
	}
	blobs := p.snapshot.Repo.Home.Blobs(ctx)
	defer blobs.Close()
	// A clone may lack the commit, and the commit the task. Then there is nothing to compare with.
	text, err := blobs.At(git.OID(p.state.FirstClaim.Claim.Base))(p.snapshot.File)
	if err != nil {
		return
	}
	if first, err := p.snapshot.Dialect().Parse(text); err == nil && first.Task(p.task.ID) != nil {
		p.brief.Original = runner.WrittenChecks(first.Task(p.task.ID))
		p.brief.Rewritten = !slices.Equal(p.brief.Original, runner.WrittenChecks(p.task))
	}
}

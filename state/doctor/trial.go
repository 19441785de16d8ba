package doctor

import (
	"context"
	"fmt"
	"os"
	"slices"

	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/checktree"
	"github.com/notch/notch/state/internal/config"
	"github.com/notch/notch/state/internal/flow/evidence"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/reply"
	"github.com/notch/notch/state/internal/repo"
	"github.com/notch/notch/state/internal/runner"
	"github.com/notch/notch/state/internal/store"
)

const (
	// trialID takes the place of a task ID in the paths of the trial's output.
	trialID plan.ID = "_doctor"
	// trialLock keeps one trial from clearing the output of another.
	trialLock repo.LockName = "doctor-checks"
)

const tryAgain = "notch doctor --checks"

// tryChecks runs each plan's checks on home's last commit, from which a task would start.
func (e *examination) tryChecks(ctx context.Context, snapshots []*store.Snapshot) error {
	if e.head.Commit == "" {
		e.add(errorProblem(errcode.NoCommit, "there is no commit yet to try the checks on", repo.FirstCommit))
		return nil
	}
	unlock, err := e.repo.Lock(ctx, trialLock)
	if err != nil {
		return err
	}
	defer unlock()
	bySetup := map[string][]evidence.Check{}
	for _, s := range snapshots {
		setup := s.Settings.Checks.Setup
		isTried := func(c evidence.Check) bool { return slices.Contains(bySetup[setup], c) }
		due := slices.DeleteFunc(usedChecks(s), isTried)
		bySetup[setup] = append(bySetup[setup], due...)
		if len(due) == 0 {
			continue
		}
		if err := e.try(ctx, store.WithoutPlan(e.repo, s.Name, s.Settings), e.head.Commit, due); err != nil {
			return err
		}
	}
	e.Notes = append(e.Notes, fmt.Sprintf("The checks ran on commit %s, in a check tree.", e.head.Commit.Short()))
	return nil
}

// usedChecks returns what a task runs, and what the plan's final gate adds.
func usedChecks(s *store.Snapshot) []evidence.Check {
	names := []evidence.CheckName{
		evidence.CheckFormat, evidence.CheckLint, evidence.CheckTest, evidence.CheckBuild, evidence.OwnChecks,
	}
	if s.Workflow != nil && len(s.Workflow.Gate) > 0 {
		names = append(names, evidence.CheckIntegration, evidence.CheckSmoke, evidence.E2ESetup, evidence.CheckE2E,
			evidence.E2ETeardown)
	}
	return runner.ConfiguredChecks(s.Settings, names...)
}

// try runs every one of the checks, unless setup fails.
func (e *examination) try(ctx context.Context, s *store.Snapshot, commit git.OID, checks []evidence.Check) error {
	defer func() { e.Notes = append(e.Notes, s.Notes.List...) }()
	if len(e.Checks) == 0 {
		if err := os.RemoveAll(s.Local.OutputDir(trialID)); err != nil {
			return err
		}
	}
	tree, err := checktree.Lease(ctx, runner.Job{Snapshot: s, ID: trialID, Settings: s.Settings, Work: e.repo.Home})
	if err != nil {
		return err
	}
	defer tree.Close()
	setup, err := tree.Hold(ctx, commit, "")
	if err != nil {
		return err
	}
	if setup != nil {
		e.judge(*setup)
		if setup.Report.Unmet() {
			return nil
		}
	}
	for _, c := range checks {
		result, err := tree.Run(ctx, c, 0)
		if err != nil {
			return err
		}
		e.judge(result)
	}
	return nil
}

// judge records a check's result. A command that does not work is an error. One that works and finds faults is only a
// warning, since tasks are not blamed for failures that their base has.
func (e *examination) judge(result runner.Result) {
	c := result.Report
	e.Checks = append(e.Checks, c)
	mend := func(code errcode.Code, what string) {
		message := fmt.Sprintf("check %s %s: %s. Mend that, or change the command in %s",
			c.Name, what, c.Command, config.FileName)
		e.add(errorProblem(code, message, tryAgain))
	}
	someTestsFail := c.Tests != nil && c.Tests.Failed > 0 && c.Tests.Passed > 0
	hasDiagnostics := c.Tests == nil && len(result.Diagnostics.Found) > 0 && result.Recorded.Name != evidence.CheckTest
	findsFaults := someTestsFail || hasDiagnostics
	switch {
	case c.Outcome == reply.OutcomePassed:
	case c.Missing:
		mend(errcode.ProgramMissing, "cannot be run")
	case c.Outcome == reply.OutcomeTimedOut:
		mend(errcode.CheckTimedOut, "does not end within checks.timeout")
	case c.Outcome == reply.OutcomeNoTests:
		e.add(warning(errcode.NoTests, fmt.Sprintf("check %s runs no test: %s", c.Name, c.Command), tryAgain))
	case findsFaults && result.Recorded.Name != evidence.CheckSetup:
		message := fmt.Sprintf("check %s works, and finds faults before any task. A task must add none", c.Name)
		e.add(warning(errcode.CheckFailed, message, tryAgain))
	default:
		mend(errcode.CheckFailed, "fails on a fresh checkout")
	}
}

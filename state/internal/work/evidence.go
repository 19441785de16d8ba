package work

import (
	"context"
	"errors"
	"io/fs"
	"slices"

	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/state/internal/config"
	"github.com/notch/notch/state/internal/describe"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/local"
	"github.com/notch/notch/state/internal/policy"
	"github.com/notch/notch/state/internal/reply"
	"github.com/notch/notch/state/internal/runner"
	"github.com/notch/notch/state/internal/workspace"
)

// checkResults is the checks of one gate, run in order up to the first that failed.
type checkResults struct {
	// asked has the commands as they were written. The other two have their secrets masked.
	asked   []flow.Check
	results []flow.Result
	checks  []reply.Check
}

// runChecks runs a stage's checks on the working files, and makes sure that they saw one tree.
func runChecks(ctx context.Context, w *workspace.Workspace, state flow.Task, stage *flow.Stage) (checkResults, error) {
	var g checkResults
	settings, err := configuredChecks(ctx, w)
	if err != nil {
		return g, err
	}
	due, err := state.Due(stage, policy.ChecksUnder(w.Snapshot, w.Task, settings), changesCode(w))
	if err != nil {
		return g, err
	}
	var watched map[string]local.Stamp
	ran := false
	for _, c := range due {
		run, reused := reuse(w, g, state, stage, c)
		// The watch begins after the formatter, which may write any file.
		if !reused && !ran && c.Name != flow.CheckFormat && !c.Name.Reads() {
			ran = true
			if watched, err = watchStrays(ctx, w); err != nil {
				return g, err
			}
		}
		if !reused {
			run, err = runOne(ctx, w, c, settings, stage)
			if err != nil {
				return g, err
			}
		}
		g.asked = append(g.asked, c)
		g.results = append(g.results, run.Recorded)
		g.checks = append(g.checks, run.Report)
		if reply.AnyFailed(g.checks) {
			break
		}
	}
	if ran {
		if err := w.Snapshot.Local.Restamp(w.Tree, w.Task.ID, w.Scratch); err != nil {
			return g, err
		}
		if err := requireUntouched(ctx, w, g, watched); err != nil {
			return g, err
		}
	}
	return g, noteMaskedPasses(w, g)
}

// runOne runs one check of a gate.
func runOne(
	ctx context.Context, w *workspace.Workspace, c flow.Check, settings config.Settings, stage *flow.Stage,
) (runner.Result, error) {
	if c.Name.Reads() {
		return readArtifacts(w, c), nil
	}
	run, err := runner.Run(ctx, w.Snapshot, w.Tree, w.Task.ID, c, settings, stage.PassRate)
	if err != nil {
		return run, err
	}
	if len(run.Recorded.Failing) > 0 {
		run.Recorded.Failing = committable(ctx, w, run.Recorded.Failing)
	}
	if c.Name == flow.CheckFormat {
		return run, w.TakeSnapshot(ctx)
	}
	return run, nil
}

// reuse finds a pass of the same command on the same tree, in this run or in the journal.
func reuse(w *workspace.Workspace, g checkResults, state flow.Task, stage *flow.Stage, c flow.Check) (runner.Result, bool) {
	result, found := earlierPass(w, state, stage, c)
	i := slices.IndexFunc(g.asked, func(other flow.Check) bool {
		return other.Command == c.Command && other.Prints == c.Prints && other.Name != flow.CheckFormat
	})
	if i >= 0 && !c.Name.Reads() {
		result, found = g.results[i], true
		result.Name, result.Reused = c.Name, true
	}
	return runner.Result{Recorded: result, Report: reply.CheckOf(result)}, found
}

// configuredChecks come from home's notch.toml. A task that works in home can edit that very
// file, so until a waiver it is judged by the one that it started from, if that had tests at all.
func configuredChecks(ctx context.Context, w *workspace.Workspace) (config.Settings, error) {
	settings := w.Snapshot.Settings
	// The probes are the final gate's: a phase may not have built their endpoints yet.
	settings.Smoke.Probes = nil
	if w.InWorktree() || len(ChangedRules(w)) == 0 {
		return settings, nil
	}
	blobs := w.Tree.Blobs(ctx)
	defer blobs.Close()
	data, err := blobs.At(w.Base)(config.FileName)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return settings, err
	}
	original, err := config.Parse(data)
	if err == nil && original.For(w.Snapshot.Name).Checks.Test != "" {
		settings.Checks = original.For(w.Snapshot.Name).Checks
	}
	return settings, err
}

// ChangedRules returns the files that judge the task and that it has changed without a waiver.
func ChangedRules(w *workspace.Workspace) []string {
	if w.State.Waived(flow.GateConfig) {
		return nil
	}
	return slices.DeleteFunc(git.Paths(w.Changes), func(name string) bool { return !slices.Contains(w.Snapshot.RuleFiles(), name) })
}

// Recheck repeats, on the working files, the checks that the task passed last.
// Where they have already passed on this tree, nothing runs and nothing is recorded.
func Recheck(ctx context.Context, w *workspace.Workspace) ([]reply.Check, error) {
	evidence := w.State.Evidence
	if evidence == nil || evidence.Stage == "" {
		return nil, nil
	}
	g, err := runChecks(ctx, w, w.State, w.State.Workflow.Stage(evidence.Stage))
	if err != nil {
		return nil, err
	}
	same := slices.EqualFunc(g.results, evidence.Checks, func(a, b flow.Result) bool { return a.Reused && a.Check == b.Check })
	if same && !evidence.Owed {
		return g.checks, nil
	}
	if err := w.Record(ctx, flow.Event{Kind: flow.Rechecked, Code: w.CodeIdentity(), Checks: g.results}); err != nil || !reply.AnyFailed(g.checks) {
		return g.checks, err
	}
	return nil, describe.CheckFailed(w.Snapshot, w.State, g.checks, w.Tree)
}

// gateEvent gives an event the code and what its checks showed.
func gateEvent(ctx context.Context, w *workspace.Workspace, state flow.Task, e flow.Event, g checkResults) (_ flow.Event, err error) {
	e.Code, e.Checks = w.CodeIdentity(), g.results
	if i := policy.InputsResult(e.Checks); i >= 0 && state.Track.ApprovalAfter {
		e.Checks[i].Output = policy.JudgedDigest(w.Snapshot, w.Task)
	}
	if len(state.Parts) == 0 {
		e.Parts = policy.PartsOf(policy.PlannedSteps(w.Snapshot, w.Tree, state.Track))
	}
	e.TestFiles, err = testFiles(ctx, w, state)
	return e, err
}

// runScreenedChecks is runGate for checks that must leave no risky file behind, which would stop the task later.
func runScreenedChecks(ctx context.Context, w *workspace.Workspace, state flow.Task, stage *flow.Stage) (checkResults, error) {
	g, err := runChecks(ctx, w, state, stage)
	if err != nil {
		return g, err
	}
	return g, w.RequireNoRisk(ctx)
}

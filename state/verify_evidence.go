package state

import (
	"context"
	"errors"
	"io/fs"
	"slices"

	"github.com/notch/notch/state/internal/config"
	"github.com/notch/notch/state/internal/flow"
)

// gateRun is the checks of one gate, run in order up to the first that failed.
type gateRun struct {
	// asked has the commands as they were written. The other two have their secrets masked.
	asked   []flow.Check
	results []flow.Result
	checks  []Check
}

// runGate runs a stage's checks on the working files, and makes sure that they saw one tree.
func (w *workspace) runGate(ctx context.Context, state flow.Task, stage *flow.Stage) (gateRun, error) {
	var g gateRun
	settings, err := w.configuredChecks()
	if err != nil {
		return g, err
	}
	due, err := state.Due(stage, w.checksUnder(w.task, settings), w.changesCode())
	if err != nil {
		return g, err
	}
	var watched map[string]stamp
	ran := false
	for _, c := range due {
		run, reused := w.reuse(g, state, stage, c)
		// The watch begins after the formatter, which may write any file.
		if !reused && !ran && c.Name != flow.CheckFormat && !c.Name.Reads() {
			ran = true
			if watched, err = w.watchStrays(); err != nil {
				return g, err
			}
		}
		if !reused {
			run, err = w.runOne(ctx, c, settings, stage)
			if err != nil {
				return g, err
			}
		}
		g.asked = append(g.asked, c)
		g.results = append(g.results, run.result)
		g.checks = append(g.checks, run.report)
		if failed(g.checks) {
			break
		}
	}
	if ran {
		if err := w.restamp(w.tree, w.task.ID, w.scratch); err != nil {
			return g, err
		}
		if err := w.requireUntouched(g, watched); err != nil {
			return g, err
		}
	}
	return g, w.noteMaskedPasses(g)
}

// runOne runs one check of a gate.
func (w *workspace) runOne(
	ctx context.Context, c flow.Check, settings config.Settings, stage *flow.Stage,
) (checkRun, error) {
	if c.Name.Reads() {
		return w.readArtifacts(c), nil
	}
	run, err := w.runCheck(ctx, w.tree, w.task.ID, c, settings, stage.PassRate)
	if err != nil {
		return run, err
	}
	if len(run.result.Failing) > 0 {
		run.result.Failing = w.committable(run.result.Failing)
	}
	if c.Name == flow.CheckFormat {
		return run, w.look()
	}
	return run, nil
}

// reuse finds a pass of the same command on the same tree, in this run or in the journal.
func (w *workspace) reuse(g gateRun, state flow.Task, stage *flow.Stage, c flow.Check) (checkRun, bool) {
	result, found := w.earlierPass(state, stage, c)
	i := slices.IndexFunc(g.asked, func(other flow.Check) bool {
		return other.Command == c.Command && other.Prints == c.Prints && other.Name != flow.CheckFormat
	})
	if i >= 0 && !c.Name.Reads() {
		result, found = g.results[i], true
		result.Name, result.Reused = c.Name, true
	}
	return checkRun{result: result, report: checkOf(result)}, found
}

// configuredChecks come from home's notch.toml. A task that works in home can edit that very
// file, so until a waiver it is judged by the one that it started from, if that had tests at all.
func (w *workspace) configuredChecks() (config.Settings, error) {
	settings := w.settings
	// The probes are the final gate's: a phase may not have built their endpoints yet.
	settings.Smoke.Probes = nil
	if w.inWorktree() || len(w.changedRules()) == 0 {
		return settings, nil
	}
	blobs := w.tree.Blobs()
	defer blobs.Close()
	data, err := blobs.At(w.base)(config.FileName)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return settings, err
	}
	original, err := config.Parse(data)
	if err == nil && original.For(w.Name).Checks.Test != "" {
		settings.Checks = original.For(w.Name).Checks
	}
	return settings, err
}

// changedRules returns the files that judge the task and that it has changed without a waiver.
func (w *workspace) changedRules() []string {
	if w.progress.Waived(flow.GateConfig) {
		return nil
	}
	return slices.DeleteFunc(paths(w.work), func(name string) bool { return !slices.Contains(w.rules(), name) })
}

// recheck repeats, on the working files, the checks that the task passed last.
// Where they have already passed on this tree, nothing runs and nothing is recorded.
func (w *workspace) recheck(ctx context.Context) ([]Check, error) {
	evidence := w.progress.Evidence
	if evidence == nil || evidence.Stage == "" {
		return nil, nil
	}
	g, err := w.runGate(ctx, w.progress, w.progress.Workflow.Stage(evidence.Stage))
	if err != nil {
		return nil, err
	}
	same := slices.EqualFunc(g.results, evidence.Checks, func(a, b flow.Result) bool { return a.Reused && a.Check == b.Check })
	if same && !evidence.Owed {
		return g.checks, nil
	}
	if err := w.record(ctx, flow.Event{Kind: flow.Rechecked, Code: w.code(), Checks: g.results}); err != nil || !failed(g.checks) {
		return g.checks, err
	}
	return nil, w.checkFailed(w.progress, g.checks, w.tree)
}

// gateEvent gives an event the code and what its checks showed.
func (w *workspace) gateEvent(state flow.Task, e flow.Event, g gateRun) (_ flow.Event, err error) {
	e.Code, e.Checks = w.code(), g.results
	if i := inputsResult(e.Checks); i >= 0 && state.Track.ApprovalAfter {
		e.Checks[i].Output = w.judgedDigest(w.task)
	}
	if len(state.Parts) == 0 {
		e.Parts = partsOf(w.plannedSteps(w.tree, state.Track))
	}
	e.TestFiles, err = w.testFiles(state)
	return e, err
}

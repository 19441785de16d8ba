package work

import (
	"context"
	"slices"

	"github.com/notch/notch/state/internal/config"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/flow/evidence"
	"github.com/notch/notch/state/internal/flow/workflow"
	"github.com/notch/notch/state/internal/local"
	"github.com/notch/notch/state/internal/policy"
	"github.com/notch/notch/state/internal/reply"
	"github.com/notch/notch/state/internal/runner"
	"github.com/notch/notch/state/internal/trial"
	"github.com/notch/notch/state/internal/workspace"
)

// checkResults is the checks of one gate, run in order up to the first that failed.
type checkResults struct {
	// asked has the commands as they were written. In results and checks, their secrets are masked.
	asked   []evidence.Check
	results []evidence.Result
	checks  []reply.Check
	// waivers holds the events that apply a plan-wide waiver to this task. They are recorded before the results.
	waivers    []flow.Event
	comparison *evidence.Comparison
	// advice explains a failure by comparison with the base, and fix is the command to suggest, if there is one.
	advice, fix string
}

func (r *checkResults) add(c evidence.Check, run runner.Result) {
	r.asked = append(r.asked, c)
	r.results = append(r.results, run.Recorded)
	r.checks = append(r.checks, run.Report)
}

func (r *checkResults) failed() bool { return reply.AnyFailed(r.checks) }

// checker runs the checks of one stage on the working files.
type checker struct {
	w        *workspace.Workspace
	state    flow.Task
	stage    *workflow.Stage
	settings config.Settings
	place    *place
	due      []evidence.Check
	ran      checkResults
	trial    *trial.Trial
	// unbuilt is true when a comparison has used the check tree since the last check, so the build's output is gone.
	unbuilt bool
	// watched holds the stamps of stray files. It is nil until a check other than the formatter runs on the working
	// files.
	watched map[string]local.Stamp
}

// runChecks runs a stage's checks on the working files, and makes sure that they saw one tree.
func runChecks(
	ctx context.Context, w *workspace.Workspace, state flow.Task, stage *workflow.Stage,
) (checkResults, error) {
	settings, err := configuredChecks(ctx, w)
	if err != nil {
		return checkResults{}, err
	}
	k := &checker{w: w, state: state, stage: stage, settings: settings, place: newPlace(w, settings)}
	defer k.place.close()
	err = k.runAll(ctx)
	if k.trial != nil {
		k.trial.Close()
	}
	return k.ran, err
}

// runScreenedChecks is runChecks with the role rules enforced before it, and a search for risky files after it.
func runScreenedChecks(ctx context.Context, w *workspace.Workspace, state flow.Task) (checkResults, error) {
	if err := requireDocumentsOnly(ctx, w, state); err != nil {
		return checkResults{}, err
	}
	if err := requirePlannedSteps(ctx, w, state); err != nil {
		return checkResults{}, err
	}
	if err := requireTestsKept(ctx, w, state); err != nil {
		return checkResults{}, err
	}
	if err := detectChecks(ctx, w); err != nil {
		return checkResults{}, err
	}
	ran, err := runChecks(ctx, w, state, state.At())
	if err != nil {
		return ran, err
	}
	return ran, w.RequireNoRisk(ctx)
}

func (k *checker) runAll(ctx context.Context) (err error) {
	w := k.w
	k.due, err = k.state.Due(k.stage, policy.ChecksUnder(w.Snapshot, w.Task, k.settings), changesCode(w))
	if err != nil {
		return err
	}
	for _, c := range k.due {
		if err := k.runAndJudge(ctx, c); err != nil {
			return err
		}
		if k.ran.failed() {
			break
		}
	}
	if k.watched != nil {
		if err := w.Snapshot.Local.Restamp(w.Tree, w.Task.ID, w.Scratch); err != nil {
			return err
		}
		if err := requireUntouched(ctx, w, k.ran, k.watched); err != nil {
			return err
		}
	}
	if err := k.conclude(ctx); err != nil {
		return err
	}
	return noteMaskedPasses(w, k.ran)
}

// runAndJudge adds a check's result, and runs it unless it has passed on this tree.
func (k *checker) runAndJudge(ctx context.Context, c evidence.Check) error {
	if result, found := k.reuse(c); found {
		k.ran.add(c, runner.Result{Recorded: result, Report: reply.CheckOf(result)})
		return nil
	}
	run, err := k.run(ctx, c)
	if err != nil {
		return err
	}
	counts, err := k.judge(ctx, c, &run)
	if err == nil && counts {
		k.ran.add(c, run)
	}
	return err
}

func (k *checker) run(ctx context.Context, c evidence.Check) (run runner.Result, err error) {
	w := k.w
	if c.Name.Reads() {
		return readArtifacts(w, c), nil
	}
	// The watch begins after the formatter, which may write any file.
	if k.place.inPlace() && k.watched == nil && c.Name != evidence.CheckFormat {
		k.watched, err = watchStrays(ctx, w)
		if err != nil {
			return run, err
		}
	}
	if err := k.rebuild(ctx, c); err != nil {
		return run, err
	}
	run, err = k.place.run(ctx, c, k.stage.PassRate)
	if err != nil {
		return run, err
	}
	if len(run.Recorded.Failing) > 0 {
		run.Recorded.Failing = committable(ctx, w, run.Recorded.Failing)
	}
	if c.Name == evidence.CheckFormat {
		return run, w.TakeSnapshot(ctx)
	}
	return run, nil
}

// reuse finds a pass of the same command on the same tree, in this run or in the journal.
func (k *checker) reuse(c evidence.Check) (evidence.Result, bool) {
	i := slices.IndexFunc(k.ran.asked, func(other evidence.Check) bool {
		return other.Command == c.Command && other.Prints == c.Prints && other.Name != evidence.CheckFormat
	})
	if i < 0 || c.Name.Reads() {
		return k.journalledPass(c)
	}
	result := k.ran.results[i]
	result.Name = c.Name
	result.Reused = true
	return result, result.Serves(c.Name)
}

// journalledPass finds an earlier pass in the task's journal, or in that of a task which shares its change, so that the
// project's checks run once for all of them.
func (k *checker) journalledPass(c evidence.Check) (evidence.Result, bool) {
	s := k.w.Snapshot
	result, found := earlierPass(k.w, k.state, k.stage, c)
	for _, id := range s.Companions(k.w.Task.ID) {
		other := s.Replayed[id]
		if !found && !c.Name.IsTasks() && other.Claim.Base == k.state.Claim.Base {
			result, found = earlierPass(k.w, other, k.stage, c)
		}
	}
	return result, found
}

// Recheck repeats, on the working files, the checks that the task passed last.
// Where they have already passed on this tree, nothing runs and nothing is recorded.
func Recheck(ctx context.Context, w *workspace.Workspace) ([]reply.Check, error) {
	last := w.State.Evidence
	if last == nil || last.Stage == "" {
		return nil, nil
	}
	ran, err := runChecks(ctx, w, w.State, w.State.Workflow.Stage(last.Stage))
	if err != nil {
		return nil, err
	}
	reused := func(now, then evidence.Result) bool { return now.Reused && now.Check == then.Check }
	same := ran.comparison == last.Comparison && slices.EqualFunc(ran.results, last.Checks, reused)
	if same && !last.Owed {
		return ran.checks, nil
	}
	before := w.State
	e := flow.Event{Kind: flow.Rechecked, Code: w.CodeIdentity(), Checks: ran.results, Comparison: ran.comparison}
	if err := w.Record(ctx, append(ran.waivers, e)...); err != nil {
		return nil, err
	}
	if refusal := ran.refusal(w, before); refusal != nil {
		return nil, refusal
	}
	if err := w.RequireNoPerson(reply.ErrorDetails{Checks: ran.checks}); err != nil {
		return nil, err
	}
	return ran.checks, requireStillChecked(ctx, w)
}

// requireStillChecked refuses working files that were edited while the checks ran on a copy of them. The landing would
// otherwise leave the edit out.
func requireStillChecked(ctx context.Context, w *workspace.Workspace) error {
	if err := w.TakeSnapshot(ctx); err != nil {
		return err
	}
	if !w.State.Covers(flow.Hash(w.Files.Code)) {
		return w.State.StaleEvidence()
	}
	return nil
}

// addEvidence gives an event the code and what its checks showed.
func addEvidence(ctx context.Context, w *workspace.Workspace, state flow.Task, e *flow.Event, ran checkResults) {
	e.Code = w.CodeIdentity()
	e.Checks = ran.results
	e.Comparison = ran.comparison
	if i := policy.InputsResult(e.Checks); i >= 0 && state.Track.ApprovalAfter {
		e.Checks[i].Output = policy.JudgedDigest(w.Snapshot, w.Task)
	}
	if len(state.Parts) == 0 {
		e.Parts = policy.PartsOf(policy.PlannedSteps(w.Snapshot, w.Tree, state.Track))
	}
	e.TestFiles = testFiles(ctx, w, state)
}

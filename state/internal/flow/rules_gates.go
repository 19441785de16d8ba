package flow

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/notch/notch/internal/sets"
	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state/internal/flow/evidence"
	"github.com/notch/notch/state/internal/flow/workflow"
)

func (d *draft) check(e Event) error {
	if err := d.requireCode(e, workflow.Verify); err != nil {
		return err
	}
	if err := d.task().RequireIndependent(e.Actor); err != nil {
		return err
	}
	if err := d.task().RequireWork(*e.Code, e.Reason); err != nil {
		return err
	}
	stage := d.at()
	d.addImplementer(e)
	d.learnParts(e.Parts)
	if e.Artifacts != nil {
		d.Artifacts = e.Artifacts
	}
	if err := d.keepRun(stage, e); err != nil {
		return err
	}
	if stage.Expect != workflow.ExpectFailure {
		return d.passOrFail(stage, e)
	}
	if NotRed(e) != "" {
		if !d.task().excused(stage) {
			d.fail(stage, nil)
			return nil
		}
		for _, check := range slices.Concat(stage.Checks, stage.Fallback) {
			d.useWaiver(d.Workflow.GateOf(check))
		}
	}
	d.Red, d.TestsTouched = &e, nil
	d.greenSeen = false
	d.pass(stage)
	return nil
}

// keepRun records the results of a stage's checks, whether they passed or not.
func (d *draft) keepRun(stage *workflow.Stage, e Event) error {
	if !d.Track.AllowNoTests && slices.ContainsFunc(e.Checks, func(r evidence.Result) bool { return r.MayBeEmpty }) {
		return errors.New("this task's tests may not be empty")
	}
	hasOtherRate := func(r evidence.Result) bool { return r.PassRate != 0 && r.PassRate != stage.PassRate }
	if slices.ContainsFunc(e.Checks, hasOtherRate) {
		return errors.New("this stage has another pass rate")
	}
	d.keepResults(e)
	d.takeBase(e.Code)
	if d.Red != nil {
		d.TestsTouched = e.TestFiles
	}
	if stage.Steps || d.Steps != nil {
		d.Steps = stepsOf(d.Workflow.StageWithTable(), e.Checks, d.task().Excuses)
	}
	if stage.Steps {
		d.StepsFailed = !evidence.AllPassed(e.Checks)
	}
	d.keepSummary(e)
	return d.keepComparison(stage, e)
}

func (d *draft) keepResults(e Event) {
	d.LastChecked = e.Code
	for _, result := range e.Checks {
		check := result.Check
		if len(d.Unmet) > 0 || result.Outcome() != evidence.Passed {
			// An older notch recorded a command with its secrets.
			check.Command = shell.Mask(check.Command)
		}
		d.Unmet = sets.Without(d.Unmet, func(c evidence.Check) bool { return c.Command == check.Command })
		if result.Outcome() != evidence.Passed {
			d.Unmet = append(d.Unmet, check)
		} else if !result.Reused {
			d.passes = &passedCheck{tree: e.Code.Tree, result: result, earlier: d.passes}
		}
	}
}

// keepSummary records the event's summary. Later roles read the last result's findings from it, so those are appended
// until another result replaces them.
func (d *draft) keepSummary(e Event) {
	if e.Summary == "" {
		return
	}
	if (e.Kind == Reported || e.Kind == Reviewed) && d.at().Result {
		d.found = e.Summary
	}
	d.Summary = e.Summary
	if !strings.Contains(e.Summary, d.found) {
		d.Summary = strings.TrimRight(e.Summary, ". \n") + ". Findings: " + d.found
	}
}

// passOrFail decides a stage by its checks.
func (d *draft) passOrFail(stage *workflow.Stage, e Event) error {
	short := d.task().Shortfall(stage, e.Comparison)
	question, lacks := missingFile(e.Checks)
	switch {
	case lacks:
		d.escalate(question)
	case !evidence.AllPassed(e.Checks):
		d.fail(stage, e.Checks)
	case !d.task().enoughToPass(stage, e):
		return d.task().noChecks()
	case short.Any():
		d.fallShort(stage, short)
	default:
		d.Evidence = &Evidence{
			Stage: stage.Name, Code: *e.Code, Checks: e.Checks, Comparison: e.Comparison, NoChange: e.Reason,
		}
		d.greenSeen = true
		d.pass(stage)
		d.askAboutOverrides(stage, e.Comparison)
	}
	return nil
}

// missingFile returns an escalation if an artifact is absent or corrupt. That goes straight to a person, with no retry.
func missingFile(results []evidence.Result) (escalation, bool) {
	for _, result := range results {
		if result.Name.Reads() && result.Missing {
			return escalation{reason: result.Detail, exhausted: true}, true
		}
	}
	return escalation{}, false
}

func (d *draft) report(e Event) error {
	if err := d.requireCode(e, workflow.HandInReport); err != nil {
		return err
	}
	if err := d.task().RequireIndependent(e.Actor); err != nil {
		return err
	}
	if err := d.task().ValidReport(e); err != nil {
		return err
	}
	d.HandedIn = &e
	stage := d.at()
	switch {
	case stage.Rubric != nil:
		// A reviewer reports without a verdict only when there was nothing to review.
		question, lacks := missingFile(e.Checks)
		if !lacks {
			return errors.New("this stage takes a verdict")
		}
		d.escalate(question)
		return nil
	case stage.Sealed():
		return d.reportOnSealed(e)
	case d.task().Reverts(e):
		d.keepReport(Report{Stage: stage.Name, Actor: e.Actor, Answers: e.Report.With(stage.Fail.Revert)})
		d.pass(stage)
		return nil
	}
	changed := d.Evidence == nil || !d.task().Covers(e.Code.Tree)
	d.keepReport(Report{Stage: stage.Name, Actor: e.Actor, Answers: e.Report, Changed: changed})
	if changed {
		d.addImplementer(e)
	}
	if err := d.keepRun(stage, e); err != nil {
		return err
	}
	if d.task().emptied(e) || len(e.OutOfRole) > 0 {
		d.fail(stage, nil)
		return nil
	}
	if d.Evidence != nil && e.Code.Files == 0 {
		e.Reason = d.Evidence.NoChange
	}
	return d.passOrFail(stage, e)
}

// reportOnSealed applies a report at a sealed stage, where the code must be unchanged and no checks run.
func (d *draft) reportOnSealed(e Event) error {
	if !d.task().Covers(e.Code.Tree) {
		return d.task().StaleEvidence()
	}
	stage := d.at()
	d.keepReport(Report{Stage: stage.Name, Actor: e.Actor, Answers: e.Report})
	d.keepSummary(e)
	d.Unconverged = unmet(e.Criteria)
	if len(d.Unconverged) > 0 {
		d.fail(stage, nil)
	} else {
		d.pass(stage)
	}
	return nil
}

// keepReport replaces the stage's last report. List fields are merged with their earlier values, which are still true.
func (d *draft) keepReport(report Report) {
	fields := d.at().Fields
	if len(fields) == 0 {
		return
	}
	same := func(r Report) bool { return r.Stage == report.Stage }
	if i := slices.IndexFunc(d.Reports, same); i >= 0 {
		report.Answers = maps.Clone(report.Answers)
		for _, field := range fields {
			if earlier := d.Reports[i].Answers[field.Name]; field.List && len(earlier) > 0 {
				report.Answers[field.Name] = sets.Sorted(earlier, report.Answers[field.Name])
			}
		}
	}
	d.Reports = append(sets.Without(d.Reports, same), report)
}

func (d *draft) requireCode(e Event, command workflow.Command) error {
	if err := d.task().Require(command); err != nil {
		return err
	}
	if e.Code == nil || e.Code.Tree == "" {
		return errIncomplete
	}
	return nil
}

// NotRed says why a gate that expects failing tests is not met, or returns "".
func NotRed(e Event) string {
	results := e.Checks
	if len(e.TestFiles) == 0 {
		return "no test file has changed"
	}
	if evidence.AllPassed(results) {
		return "the tests pass, so they show nothing that is missing (does the runner find the new ones?)"
	}
	switch last := results[len(results)-1]; {
	case last.TimedOut:
		return "the tests timed out, which is not a failure of theirs"
	case last.Missing:
		return "the test command could not run at all"
	case last.RanNoTest():
		return "no test ran"
	case e.Comparison != nil && len(e.Comparison.Red) == 0:
		return "no new or changed test fails on the base's source: what fails is something else"
	}
	return ""
}

func stepsOf(stage *workflow.Stage, results []evidence.Result, waived func(evidence.CheckName) bool) []evidence.Step {
	var steps []evidence.Step
	for _, name := range stage.Checks {
		before := len(steps)
		for _, result := range results {
			if result.Name == name {
				steps = append(steps, result.Step())
			}
		}
		switch {
		case len(steps) > before || name == evidence.CheckTask:
		case waived(name):
			steps = append(steps, evidence.Step{Name: name, Mark: evidence.Skip, Detail: "waived by a person"})
		case !evidence.AllPassed(results):
			steps = append(steps, evidence.Step{Name: name, Mark: evidence.Skip, Detail: "an earlier step failed"})
		default:
			steps = append(steps, evidence.NotConfigured(name))
		}
	}
	return steps
}

package flow

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/notch/notch/internal/shell"
)

func (d *draft) check(e Event) error {
	if err := d.requireCode(e, Verify); err != nil {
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
	if stage.Expect != ExpectFailure {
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

// keepRun keeps what a stage's run of checks showed, whatever follows from it.
func (d *draft) keepRun(stage *Stage, e Event) error {
	if !d.Track.AllowNoTests && slices.ContainsFunc(e.Checks, func(r Result) bool { return r.MayBeEmpty }) {
		return errors.New("this task's tests may not be empty")
	}
	if slices.ContainsFunc(e.Checks, func(r Result) bool { return r.PassRate != 0 && r.PassRate != stage.PassRate }) {
		return errors.New("this stage has another pass rate")
	}
	d.keepResults(e)
	d.takeBase(e.Code)
	if d.Red != nil {
		d.TestsTouched = e.TestFiles
	}
	if stage.Steps || d.Steps != nil {
		d.Steps = stepsOf(d.Workflow.stepped(), e.Checks, d.task().Excuses)
	}
	if stage.Steps {
		d.StepsFailed = !allPassed(e.Checks)
	}
	d.keepSummary(e)
	return d.keepComparison(stage, e)
}

func (d *draft) keepResults(e Event) {
	d.LastChecked = e.Code
	for _, result := range e.Checks {
		check := result.Check
		if len(d.Unmet) > 0 || result.Outcome() != Passed {
			// An older notch recorded a command with its secrets.
			check.Command = shell.Mask(check.Command)
		}
		d.Unmet = without(d.Unmet, func(c Check) bool { return c.Command == check.Command })
		if result.Outcome() != Passed {
			d.Unmet = append(d.Unmet, check)
		} else if !result.Reused {
			d.passes = &passedCheck{tree: e.Code.Tree, result: result, earlier: d.passes}
		}
	}
}

// keepSummary takes an event's summary. Later roles read a result's findings there, so only another replaces those.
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
func (d *draft) passOrFail(stage *Stage, e Event) error {
	short := d.task().Shortfall(stage, e.Comparison)
	switch question, lacks := missingFile(e.Checks); {
	case lacks:
		d.escalate(question)
	case !allPassed(e.Checks):
		d.fail(stage, e.Checks)
	case !d.task().proven(stage, e.Checks) && !d.task().unchecked(stage, e):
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

// missingFile returns the question for a person, who is asked at once, if an artifact is absent or corrupt.
func missingFile(results []Result) (escalation, bool) {
	for _, result := range results {
		if result.Name.Reads() && result.Missing {
			return escalation{reason: result.Detail, exhausted: true}, true
		}
	}
	return escalation{}, false
}

func (d *draft) report(e Event) error {
	if err := d.requireCode(e, HandInReport); err != nil {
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
		d.keepReport(Report{Stage: stage.Name, Actor: e.Actor, Answers: e.Report.with(stage.Fail.Revert)})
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

// reportOnSealed takes an account of code that has passed its checks.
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

// keepReport replaces the stage's last report. A list adds to the earlier one, since what that named is still there.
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
				report.Answers[field.Name] = union(earlier, report.Answers[field.Name])
			}
		}
	}
	d.Reports = append(without(d.Reports, same), report)
}

func (d *draft) requireCode(e Event, command Command) error {
	if err := d.task().Require(command); err != nil {
		return err
	}
	if e.Code == nil || e.Code.Tree == "" {
		return errIncomplete
	}
	return nil
}

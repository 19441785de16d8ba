package flow

import (
	"errors"
	"maps"
	"slices"
)

func (t *Task) check(e Event) error {
	if err := t.requireCode(e, Verify); err != nil {
		return err
	}
	if err := t.RequireWork(*e.Code, e.Reason); err != nil {
		return err
	}
	stage := t.At()
	t.implement(e.Actor)
	t.learnParts(e.Parts)
	if err := t.observe(stage, e); err != nil {
		return err
	}
	if stage.Expect != ExpectFailure {
		return t.weigh(stage, e)
	}
	if NotRed(e.TestFiles, e.Checks) != "" {
		if !t.excused(stage) {
			t.fail(stage, nil)
			return nil
		}
		for _, check := range slices.Concat(stage.Checks, stage.Fallback) {
			t.leanOn(t.Workflow.GateOf(check))
		}
	}
	t.Red, t.TestsTouched = &e, nil
	t.pass(stage)
	return nil
}

// observe keeps what a run of checks showed, whatever follows from it.
func (t *Task) observe(stage *Stage, e Event) error {
	if !t.Track.AllowNoTests && slices.ContainsFunc(e.Checks, func(r Result) bool { return r.MayBeEmpty }) {
		return errors.New("this task's tests may not be empty")
	}
	if slices.ContainsFunc(e.Checks, func(r Result) bool { return r.PassRate != 0 && r.PassRate != stage.PassRate }) {
		return errors.New("this stage has another pass rate")
	}
	t.remember(e.Code, e.Checks)
	t.Claim.Base = e.Code.Base
	if t.Red != nil {
		t.TestsTouched = e.TestFiles
	}
	if stage.Steps || t.Steps != nil {
		t.Steps = t.stepsOf(t.Workflow.stepped(), e.Checks)
	}
	t.sumUp(e)
	return nil
}

// weigh passes or fails a stage on its checks.
func (t *Task) weigh(stage *Stage, e Event) error {
	switch {
	case t.lacksFile(e.Checks):
	case !allPassed(e.Checks):
		t.fail(stage, e.Checks)
	case !t.proven(stage, e.Checks):
		return t.noChecks()
	default:
		t.Evidence = &Evidence{Stage: stage.Name, Code: *e.Code, Checks: e.Checks, NoChange: e.Reason}
		t.pass(stage)
	}
	return nil
}

// lacksFile hands the task to a person at once if an artifact is absent or corrupt, and reports whether one is.
func (t *Task) lacksFile(results []Result) bool {
	i := slices.IndexFunc(results, func(r Result) bool { return r.Name.Reads() && r.Missing })
	if i >= 0 {
		t.escalate(escalation{reason: results[i].Detail, exhausted: true})
	}
	return i >= 0
}

// Reverts reports whether a report with these results has the stage's edits undone.
func (t Task) Reverts(e Event) bool {
	return t.At().Fail.Revert != nil && t.Evidence != nil && (!allPassed(e.Checks) || t.emptied(e))
}

// emptied reports whether a report's stage has taken away all of the task's change.
func (t Task) emptied(e Event) bool {
	return e.Code.Files == 0 && !t.Track.AllowNoChange && (t.Evidence == nil || t.Evidence.NoChange == "")
}

func (t *Task) report(e Event) error {
	if err := t.requireCode(e, HandInReport); err != nil {
		return err
	}
	stage := t.At()
	if err := t.ValidReport(e); err != nil {
		return err
	}
	report := Report{Stage: stage.Name, Actor: e.Actor, Answers: e.Report, Changed: t.Evidence == nil || !t.Covers(e.Code.Tree)}
	switch {
	case stage.Rubric != nil:
		return t.unjudged(e)
	case stage.Sealed():
		return t.reportOnSealed(e)
	}
	if t.Reverts(e) {
		report.Answers, report.Changed = e.Report.with(stage.Fail.Revert), false
		t.keep(report)
		t.pass(stage)
		return nil
	}
	if t.keep(report); report.Changed {
		t.implement(e.Actor)
	}
	if err := t.observe(stage, e); err != nil {
		return err
	}
	if t.emptied(e) {
		t.fail(stage, nil)
		return nil
	}
	if t.Evidence != nil && e.Code.Files == 0 {
		e.Reason = t.Evidence.NoChange
	}
	return t.weigh(stage, e)
}

// unjudged is the report of a judge whose checks failed, so that there was nothing to judge.
func (t *Task) unjudged(e Event) error {
	if !t.lacksFile(e.Checks) {
		return errors.New("this stage takes a verdict")
	}
	return nil
}

// reportOnSealed takes an account of code that has passed its checks.
func (t *Task) reportOnSealed(e Event) error {
	if !t.Covers(e.Code.Tree) {
		return t.StaleEvidence()
	}
	stage := t.At()
	t.keep(Report{Stage: stage.Name, Actor: e.Actor, Answers: e.Report})
	t.sumUp(e)
	if t.Unconverged = unmet(e.Criteria); len(t.Unconverged) > 0 {
		t.fail(stage, nil)
	} else {
		t.pass(stage)
	}
	return nil
}

// keep replaces the stage's last report. A list adds to the earlier one, since what that named is still there.
func (t *Task) keep(report Report) {
	if len(t.At().Fields) == 0 {
		return
	}
	same := func(r Report) bool { return r.Stage == report.Stage }
	if i := slices.IndexFunc(t.Reports, same); i >= 0 {
		report.Answers = maps.Clone(report.Answers)
		for _, field := range t.At().Fields {
			if earlier := t.Reports[i].Answers[field.Name]; field.List && len(earlier) > 0 {
				report.Answers[field.Name] = slices.Compact(slices.Sorted(slices.Values(slices.Concat(earlier, report.Answers[field.Name]))))
			}
		}
	}
	t.Reports = append(slices.DeleteFunc(slices.Clone(t.Reports), same), report)
}

// seal passes a stage that only asks for the code to be as its gates saw it.
func (t *Task) seal(e Event, command Command) error {
	if err := t.requireCode(e, command); err != nil {
		return err
	}
	if !t.Covers(e.Code.Tree) {
		return t.StaleEvidence()
	}
	t.LastChecked = e.Code
	t.pass(t.At())
	return nil
}

func (t *Task) log(e Event) error {
	if e.Log == nil || !e.Log.named() {
		return errIncomplete
	}
	t.Logged = &e
	t.sumUp(e)
	logged := *t
	logged.Waivers, t.AsLogged = t.onRecord(), &logged
	return t.seal(e, WriteLog)
}

// goStale costs no attempt.
func (t *Task) goStale(e Event) error {
	if err := t.requireSealed(e); err != nil {
		return err
	}
	if t.Covers(e.Code.Tree) {
		return errors.New("the evidence still holds")
	}
	t.goBack(t.Track.onEdit(t.At()))
	return nil
}

// rebase carries the verdicts over to the new tree, where the checks are owed again.
func (t *Task) rebase(e Event) error {
	if err := t.requireSealed(e); err != nil {
		return err
	}
	t.Claim.Base = e.Code.Base
	if t.Evidence != nil {
		carried := *t.Evidence
		carried.Owed = carried.Stage != "" && (carried.Owed || carried.Code.Tree != e.Code.Tree)
		carried.Code = *e.Code
		t.Evidence = &carried
	}
	return nil
}

// recheck costs no attempt either: what broke the task may be another task's code.
func (t *Task) recheck(e Event) error {
	if err := t.requireSealed(e); err != nil {
		return err
	}
	if !allPassed(e.Checks) {
		t.remember(e.Code, e.Checks)
		t.goBack(t.Track.onEdit(t.At()))
		return nil
	}
	return t.renew(e)
}

// renew moves the evidence to the event's code, on which its checks have passed again.
func (t *Task) renew(e Event) error {
	switch {
	case t.Evidence == nil || t.Evidence.Stage == "":
		return errors.New("there are no checks to repeat")
	case !allPassed(e.Checks) || !t.proven(t.Workflow.Stage(t.Evidence.Stage), e.Checks):
		return t.noChecks()
	}
	t.remember(e.Code, e.Checks)
	t.Evidence = &Evidence{Stage: t.Evidence.Stage, Code: *e.Code, Checks: e.Checks, NoChange: t.Evidence.NoChange}
	return nil
}

func (t *Task) land(e Event) error {
	if err := t.requireCode(e, Land); err != nil {
		return err
	}
	if e.Landing == nil || !(Log{ID: e.Landing.LogID, Name: e.Landing.Log}).named() || t.Logged != nil && t.Logged.Log.Name != e.Landing.Log {
		return errIncomplete
	}
	if !t.Covers(e.Code.Tree) || t.Evidence != nil && t.Evidence.Owed {
		return t.StaleEvidence()
	}
	if t.Logged == nil {
		t.sumUp(e)
	}
	t.Status, t.Stage, t.Holder, t.Landed, t.SentBackBy = Done, "", "", &e, ""
	t.Waivers = t.onRecord()
	return nil
}

func (t Task) requireCode(e Event, command Command) error {
	if err := t.Require(command); err != nil {
		return err
	}
	if e.Code == nil || e.Code.Tree == "" {
		return errIncomplete
	}
	return nil
}

func (t Task) requireSealed(e Event) error {
	if err := t.RequireActive(); err != nil {
		return err
	}
	if !t.At().Sealed() {
		return errors.New("edits are expected at this stage")
	}
	return t.requireCode(e, t.At().Command)
}

// Covers reports whether the task's evidence holds for the tree. A task at a
// sealed stage lacks evidence only where waivers stand in for it.
func (t Task) Covers(tree Hash) bool { return t.Evidence == nil || t.Evidence.Code.Tree == tree }

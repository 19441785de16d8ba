package flow

import (
	"errors"

	"github.com/notch/notch/state/internal/flow/evidence"
	"github.com/notch/notch/state/internal/flow/workflow"
)

// passUnchanged passes a stage that only asks for the code to be as its gates saw it.
func (d *draft) passUnchanged(e Event, command workflow.Command) error {
	if err := d.requireCode(e, command); err != nil {
		return err
	}
	if !d.task().Covers(e.Code.Tree) {
		return d.task().StaleEvidence()
	}
	if err := d.task().RequireIndependent(e.Actor); err != nil {
		return err
	}
	d.LastChecked = e.Code
	d.pass(d.at())
	return nil
}

// log records the task's log. A task that is already past its log stage can replace the log, and does not move.
func (d *draft) log(e Event) error {
	if e.Log == nil || !e.Log.named() {
		return errIncomplete
	}
	d.Logged = &e
	d.keepSummary(e)
	d.Artifacts = e.Log.Artifacts
	logged := Task(*d)
	logged.Waivers = withWaivers(d.Waivers, d.usedWaivers)
	d.AsLogged = &logged
	if !d.task().HasPassed(workflow.WriteLog) {
		return d.passUnchanged(e, workflow.WriteLog)
	}
	if err := d.requireSealed(e); err != nil {
		return err
	}
	if !d.task().Covers(e.Code.Tree) {
		return d.task().StaleEvidence()
	}
	return nil
}

// goStale sends back a task whose code changed after its gate. It costs no attempt.
func (d *draft) goStale(e Event) error {
	if err := d.requireSealed(e); err != nil {
		return err
	}
	if d.task().Covers(e.Code.Tree) {
		return errors.New("the evidence still holds")
	}
	d.goBack(d.Track.OnEdit(d.at()))
	return nil
}

// rebase carries the verdicts over to the new tree. The checks must run again there.
func (d *draft) rebase(e Event) error {
	if err := d.requireSealed(e); err != nil {
		return err
	}
	d.takeBase(e.Code)
	if d.Evidence != nil {
		carried := *d.Evidence
		carried.Owed = carried.hasChecks() && (carried.Owed || carried.Code.Tree != e.Code.Tree)
		carried.Code = *e.Code
		d.Evidence = &carried
	}
	return nil
}

// recheck applies a repeat of the checks before landing. A failure costs no attempt, since another task's code may have
// caused it.
func (d *draft) recheck(e Event) error {
	if err := d.requireSealed(e); err != nil {
		return err
	}
	if err := d.keepComparison(d.at(), e); err != nil {
		return err
	}
	if !evidence.AllPassed(e.Checks) || d.task().Shortfall(d.at(), e.Comparison).Any() {
		d.keepResults(e)
		d.goBack(d.Track.OnEdit(d.at()))
		return nil
	}
	return d.renewEvidence(e)
}

// renewEvidence moves the evidence to the event's code, on which its checks have passed again.
func (d *draft) renewEvidence(e Event) error {
	if !d.Evidence.hasChecks() {
		return errors.New("there are no checks to repeat")
	}
	stage := d.Workflow.Stage(d.Evidence.Stage)
	if !evidence.AllPassed(e.Checks) || !d.task().enoughToPass(stage, e) {
		return d.task().noChecks()
	}
	if d.task().Shortfall(d.at(), e.Comparison).Any() {
		return errors.New("its code falls short of the gate that the evidence is of")
	}
	d.keepResults(e)
	d.Evidence = &Evidence{
		Stage: d.Evidence.Stage, Code: *e.Code, Checks: e.Checks, Comparison: e.Comparison,
		NoChange: d.Evidence.NoChange,
	}
	if d.AsLogged != nil && d.Logged != nil && e.Comparison != nil {
		// The log must show the comparison with the new base.
		logged := *d.AsLogged
		logged.Evidence, logged.overrides, logged.flaky = d.Evidence, d.overrides, d.flaky
		logged.Waivers = withWaivers(logged.Waivers, d.Waivers)
		d.AsLogged = &logged
	}
	d.askAboutOverrides(d.Workflow.Stage(d.Track.OnEdit(d.at())), e.Comparison)
	return nil
}

func (d *draft) land(e Event) error {
	if err := d.requireCode(e, workflow.Land); err != nil {
		return err
	}
	switch {
	case e.Landing == nil || !e.Landing.log().named(), d.Logged != nil && d.Logged.Log.Name != e.Landing.Log:
		return errIncomplete
	case !d.task().Covers(e.Code.Tree), d.Evidence != nil && d.Evidence.Owed:
		return d.task().StaleEvidence()
	case e.Text != nil && d.task().RewordedInFlight(e.Text.Digest):
		return d.task().StaleText()
	}
	if d.Logged == nil {
		d.keepSummary(e)
	}
	d.unclaim()
	d.Status = Done
	d.Landed = &e
	d.SentBackBy = ""
	d.Waivers = withWaivers(d.Waivers, d.usedWaivers)
	return nil
}

func (d *draft) requireSealed(e Event) error {
	if err := d.task().RequireActive(); err != nil {
		return err
	}
	if !d.at().Sealed() {
		return errors.New("edits are expected at this stage")
	}
	return d.requireCode(e, d.at().Command)
}

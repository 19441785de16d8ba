package flow

import (
	"cmp"
	"fmt"
	"maps"

	"github.com/notch/notch/internal/sets"
	"github.com/notch/notch/state/internal/flow/evidence"
	"github.com/notch/notch/state/internal/flow/grading"
	"github.com/notch/notch/state/internal/flow/workflow"
)

// enter moves the task to a stage, and on past any that it skips. Skipping a stage of checks clears the evidence, so
// that earlier results cannot be mistaken for that stage's.
func (d *draft) enter(name workflow.StageName) {
	d.Stage = name
	stage := d.at()
	if !d.task().skips(stage) {
		return
	}
	if stage.Command == workflow.Verify || name == d.Track.First {
		d.Evidence = nil
	}
	d.useWaiver(workflow.Gate(name))
	d.leave(stage)
}

// pass moves the task on from a stage whose gate it has met. An earlier waiver of that gate no longer affects the
// label, unless the stage repeats per step and the waiver may have been used for another.
func (d *draft) pass(stage *workflow.Stage) {
	if !stage.EachStep {
		d.usedWaivers = sets.Without(d.usedWaivers, func(w Waiver) bool { return w.Gate == workflow.Gate(stage.Name) })
	}
	d.leave(stage)
}

// leave moves to the next stage. After the last stage that repeats per step, it goes back to the first if steps remain.
func (d *draft) leave(stage *workflow.Stage) {
	d.dropped = sets.Sorted(d.dropped, stage.Drops)
	next := d.Track.After(stage)
	if stage.EachStep && !d.Workflow.Stage(next).EachStep {
		d.PartsDone = min(d.PartsDone+1, len(d.Parts))
		d.Unconverged = nil
		first := d.Workflow.Stage(d.Track.First)
		for !first.EachStep && first.Command != workflow.Land {
			first = d.Workflow.Stage(d.Track.After(first))
		}
		if first.EachStep && d.PartsDone < len(d.Parts) {
			next = first.Name
		}
	}
	d.enter(next)
}

// goBack returns the task to a stage at which its code is judged afresh.
func (d *draft) goBack(name workflow.StageName) {
	if name == reviewedTasks {
		d.awaitRework()
		return
	}
	d.dropEvidence()
	d.enter(name)
}

// dropEvidence discards the results for the old code. A panel's failing reviews are kept, so that an edit or a
// reopening in the middle of a round cannot erase a finding.
func (d *draft) dropEvidence() {
	d.Evidence = nil
	d.Logged = nil
	d.HandedIn = nil
	d.Heard = sets.Without(d.Heard, func(r grading.Review) bool { return !r.Objects })
}

// startOver forgets how far the task had come. Its counters, rounds and implementers stay.
func (d *draft) startOver() {
	if d.Landed != nil {
		d.Included = nil
		d.owedEarlier = d.task().Owed()
	}
	d.dropEvidence()
	d.Landed = nil
	d.LastChecked, d.Unmet, d.passes, d.Steps = nil, nil, nil, nil
	d.Red, d.TestsTouched = nil, nil
	d.Lost, d.overrides, d.toldShort = evidence.TestList{}, nil, false
	d.ExpectFail, d.flaky = "", nil
	d.Reports, d.Findings = nil, nil
	d.PartsDone, d.Unconverged = 0, nil
	d.Waivers, d.usedWaivers = nil, nil
	d.Summary, d.found = "", ""
	d.Artifacts = nil
	d.dropped, d.recalled = nil, nil
}

// count adds one failure to the counter, if there is one.
func (d *draft) count(counter workflow.Counter) {
	if counter == "" {
		return
	}
	counters := map[workflow.Counter]int{}
	maps.Copy(counters, d.Counters)
	counters[counter]++
	d.Counters = counters
	d.spent = counter
}

// fail follows the stage's route for a failure, and escalates past the counter's limit.
func (d *draft) fail(stage *workflow.Stage, results []evidence.Result) {
	counter := stage.Fail.Counter
	if len(results) > 0 {
		counter = cmp.Or(stage.Fail.Counters[results[len(results)-1].Name], counter)
	}
	counter = d.task().counter(counter)
	d.count(counter)
	d.Raised = d.Raised || stage.Fail.RaisesTier
	to := failTarget(stage.Fail)
	switch failures := d.Counters[counter]; {
	case counter != "" && failures > d.task().retries(counter):
		reason := fmt.Sprintf("stage %s is out of attempts: %s has failed %d times", stage.Name, counter, failures)
		d.escalate(escalation{reason: reason, exhausted: true, resume: to, revise: to})
	case to != "" && !d.task().Waived(workflow.Gate(to)):
		d.goBack(to)
	}
}

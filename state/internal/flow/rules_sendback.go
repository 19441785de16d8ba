package flow

import (
	"cmp"
	"errors"
	"slices"

	"github.com/notch/notch/state/internal/flow/grading"
	"github.com/notch/notch/state/internal/flow/workflow"
)

// reviewedTasks is a pseudo-stage, the target of a failure that reopens the tasks which this one reviews. The space
// keeps it from clashing with a real stage's name.
const reviewedTasks workflow.StageName = " reviewed"

// awaitRework puts a reviewer out of flight until the tasks that it reviews have landed again.
func (d *draft) awaitRework() {
	before := *d
	d.startOver()
	d.Findings = before.Findings
	d.VerdictAt = before.at()
	d.unclaim()
	if n := len(d.Rounds); n > 0 && d.Rounds[n-1].Verdict == grading.Conditional {
		d.beforeVerdict = &before
	}
}

// unclaim leaves the task to be started from the beginning. A blocked one stays blocked.
func (d *draft) unclaim() {
	d.Stage = ""
	d.Holder = ""
	if d.Status != IsBlocked {
		d.Status = Pending
	}
}

// restart makes a phase's review start over. It is counted only if the review has begun and not landed. A person's
// answer allows one restart past the limit.
func (d *draft) restart() error {
	if d.Status == NeedsHuman {
		return d.task().RequireActive()
	}
	if d.Stage != "" {
		if !d.task().MayRestart() {
			return errors.New("it has started over as often as it may")
		}
		d.count(d.Track.Restarts)
	}
	// The code is about to change, so every expert reports again, and is shown what was objected to.
	d.startOver()
	for _, review := range d.Heard {
		d.Findings = slices.Concat(d.Findings, review.Findings)
	}
	d.Heard = nil
	d.unclaim()
	return nil
}

// sendBack opens a task again on another's verdict. It waits, unclaimed, for its turn.
func (d *draft) sendBack(e Event) {
	before := *d
	d.beforeVerdict = nil
	if d.Status == Done {
		d.beforeVerdict = &before
		d.reenters = true
	}
	if d.task().InFlight() {
		d.SetAside = e.Code
	}
	d.startOver()
	d.Findings = e.Findings
	d.SentBackBy = cmp.Or(e.By, "the final review")
	d.addDirection("Sent back: " + e.Reason)
	d.unclaim()
}

func (d *draft) reinstate(e Event) error {
	if !d.task().Reinstatable(e.By) {
		return errors.New("it has not just been sent back by that task")
	}
	*d = *d.beforeVerdict
	return nil
}

// failTarget returns where a failure leads, or "" for staying.
func failTarget(r workflow.Route) workflow.StageName {
	if r.Reopens != "" {
		return reviewedTasks
	}
	return r.To
}

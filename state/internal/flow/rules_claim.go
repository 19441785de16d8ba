package flow

import (
	"slices"

	"github.com/notch/notch/internal/sets"
)

// start claims the task. One that was released or blocked resumes at its old stage, unless its workflow or track has
// changed. If the approved design has changed, its reviews must be repeated.
func (d *draft) start(e Event, definitions Definitions) error {
	switch {
	case d.Status == Done:
		return d.task().alreadyDone()
	case d.task().InFlight() && d.Holder != "":
		return d.task().Claimed()
	}
	before := d.Claim
	if err := d.claim(e, definitions); err != nil {
		return err
	}
	switch {
	case d.Stage == "" || e.Afresh || d.Claim.Definition != before.Definition || d.Claim.Track != before.Track:
		open := d.Findings
		first := d.task().Entry(d.Track)
		d.startOver()
		d.Rules = e.Version
		d.Findings = open
		d.Parts = nil
		d.reenters = false
		d.escalation = d.escalation.withoutRoutes()
		d.Text = ""
		d.learnParts(e.Parts)
		d.enter(first)
	case d.Claim.Design != before.Design:
		d.voidVerdicts()
	default:
		d.Claim.KeepRules(before)
	}
	d.takeText(e)
	d.Holder = e.Actor
	d.addImplementer(e)
	return nil
}

// takeBase records the task's new base. A task started with --here keeps its first, since its working base may be on no
// branch.
func (d *draft) takeBase(code *Code) {
	if !d.Claim.Here {
		d.Claim.Base = code.Base
	}
}

// KeepRules copies the checks and rules of the task's first claim, so that releasing and restarting it cannot drop any.
func (c *Claim) KeepRules(first Claim) {
	c.Checks, c.TestFiles, c.Strict = first.Checks, first.TestFiles, first.Strict
}

// voidVerdicts makes every review, including a panel's, due again.
func (d *draft) voidVerdicts() {
	d.dropped = nil
	d.recalled = nil
	if d.at().Sealed() {
		d.goBack(d.Track.OnEdit(d.at()))
	}
}

// reopen discards evidence and waivers. A task at a stage that allows edits stays there, so that it skips no gate.
func (d *draft) reopen(e Event, definitions Definitions) error {
	before := Task(*d)
	d.addDirection("Reopened: " + e.Reason)
	if before.InFlight() && (!d.at().Sealed() || d.at().EachStep) {
		d.Waivers = nil
		if d.at().Sealed() && !d.Evidence.hasChecks() {
			// A waiver stood in for this step's checks.
			d.goBack(d.Track.OnEdit(d.at()))
		}
		return nil
	}
	if err := d.claim(e, definitions); err != nil {
		return err
	}
	d.startOver()
	if before.InFlight() {
		d.Red, d.TestsTouched = before.Red, before.TestsTouched
		d.Claim.KeepRules(before.Claim)
		d.Findings = before.Findings
		d.Unmet = before.Unmet
		d.usedWaivers = before.usedWaivers
	} else {
		d.Rules = e.Version
	}
	d.Text = ""
	if e.Afresh && !before.InFlight() {
		d.enter(d.Track.First)
	} else {
		d.enter(d.Track.Reopen)
	}
	d.takeText(e)
	return nil
}

func (d *draft) claim(e Event, definitions Definitions) error {
	claim := e.Claim
	if !claim.complete() {
		return errIncomplete
	}
	definition, err := definitions(claim.Definition)
	if err != nil {
		return err
	}
	track := definition.TrackNamed(claim.Track)
	if err := claim.requirePlace(track, d.ID); err != nil {
		return err
	}
	if claim.Definition != d.Claim.Definition {
		// These are in terms of the other definition's stages.
		d.Heard = nil
		d.Steps = nil
		d.escalation = d.escalation.withoutRoutes()
	}
	d.Workflow, d.Track = definition, track
	d.Claim = *claim
	d.SetAside = nil
	d.VerdictAt = nil
	d.beforeVerdict = nil
	d.Status, d.Reason = InProgress, ""
	if track.Judges {
		d.Implementers = nil
	}
	d.Implementers = sets.Sorted(d.Implementers, claim.Authors)
	if d.FirstClaim == nil {
		d.FirstClaim = &e
	}
	if d.escalation != nil {
		d.escalate(*d.escalation)
	}
	return nil
}

func (d *draft) addImplementer(e Event) {
	if d.Track.Judges {
		return
	}
	if !sets.ContainsFold(d.Implementers, e.Actor) {
		d.Implementers = append(slices.Clip(d.Implementers), e.Actor)
	}
	if !sets.ContainsFold(d.builders, e.Actor) && (e.Kind == Started || !d.at().Independent) {
		d.builders = append(slices.Clip(d.builders), e.Actor)
	}
}

// learnParts records the task's steps only once, so that editing the list later cannot skip one.
func (d *draft) learnParts(parts []Part) {
	if len(d.Parts) == 0 && d.Track.StepsFrom != "" {
		d.Parts = parts
	}
}

// stepAside applies a block, a release or a reset. The task keeps its stage, and the next start resumes there. A reset
// means that the design will change, so it also voids the verdicts.
func (d *draft) stepAside(e Event) error {
	// A block is also allowed on a task that has not started, or is blocked already.
	if e.Kind != Blocked || d.Status == Done {
		if err := d.task().requireInFlight(); err != nil {
			return err
		}
	}
	if d.task().InFlight() {
		d.SetAside = e.Code
	}
	if e.Kind == Reset {
		d.escalation = nil
		d.voidVerdicts()
	}
	d.Holder = ""
	d.Status, d.Reason = Pending, ""
	if e.Kind == Blocked {
		d.Status, d.Reason = IsBlocked, e.Reason
	}
	return nil
}

// unblock also records the clearing of a block that a person wrote into the plan.
func (d *draft) unblock() {
	if d.Status == IsBlocked {
		d.Status, d.Reason = Pending, ""
	}
}

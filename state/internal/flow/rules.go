package flow

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
)

var errIncomplete = errors.New("it lacks a field that it needs")

// apply holds every rule about which event may follow which. Each rule works on its own copy of the task.
func (t Task) apply(e Event, definitions Definitions) (Task, error) {
	var err error
	switch e.Kind {
	case Started:
		err = t.start(e, definitions)
	case Reopened:
		err = t.reopen(e, definitions)
	case Checked:
		err = t.check(e)
	case Reported:
		err = t.report(e)
	case Reviewed:
		err = t.review(e)
	case Committed:
		err = t.seal(e, Commit)
	case Logged:
		err = t.log(e)
	case Stale:
		err = t.goStale(e)
	case Rebased:
		err = t.rebase(e)
	case Rechecked:
		err = t.recheck(e)
	case Landed:
		err = t.land(e)
	case Waived:
		err = t.waive(e)
	case Included:
		err = t.include(e)
	case Escalated:
		err = t.raise(e)
	case Resolved:
		err = t.resolve(e)
	case Blocked, Released, Reset:
		err = t.stepAside(e)
	case Unblocked:
		t.unblock()
	case Restarted:
		err = t.restart()
	case SentBack:
		t.sendBack(e)
	case Reinstated:
		err = t.reinstate(e)
	default:
		err = fmt.Errorf("this notch knows no event of type %q", e.Kind)
	}
	return t, err
}

// start resumes a task that stepped aside at the stage where it was, unless its
// workflow or track has changed. A verdict does not outlive the design that it was given on.
func (t *Task) start(e Event, definitions Definitions) error {
	switch {
	case t.Status == Done:
		return t.alreadyDone()
	case t.InFlight() && t.Holder != "":
		return t.Claimed()
	}
	before := t.Claim
	if err := t.claim(e, definitions); err != nil {
		return err
	}
	if t.Stage == "" || e.Afresh || t.Claim.Definition != before.Definition || t.Claim.Track != before.Track {
		open, first := t.Findings, t.Entry(t.Track)
		t.startOver()
		t.Findings, t.Parts, t.reentry, t.escalation = open, nil, false, t.escalation.unrouted()
		t.learnParts(e.Parts)
		t.enter(first)
	} else if t.Claim.Design != before.Design {
		t.voidVerdicts()
	}
	t.Holder = e.Actor
	t.implement(e.Actor)
	return nil
}

// voidVerdicts has every review given again, a panel's too, wherever the task stands.
func (t *Task) voidVerdicts() {
	if t.dropped, t.recalled = nil, nil; t.At().Sealed() {
		t.goBack(t.Track.onEdit(t.At()))
	}
}

// Entry returns the stage at which the task begins, if it does so afresh on that track.
func (t Task) Entry(track Track) StageName {
	if t.reentry {
		return track.Reopen
	}
	return track.First
}

// reopen voids evidence and waivers. A task whose code is still open stays where it is, so no gate ahead is skipped.
func (t *Task) reopen(e Event, definitions Definitions) error {
	if t.InFlight() && (!t.At().Sealed() || t.At().EachStep) {
		t.Waivers = nil
		t.direct("Reopened: " + e.Reason)
		if t.At().Sealed() && (t.Evidence == nil || t.Evidence.Stage == "") {
			// A waiver stood in for this step's checks.
			t.goBack(t.Track.onEdit(t.At()))
		}
		return nil
	}
	before := *t
	if err := t.claim(e, definitions); err != nil {
		return err
	}
	if t.startOver(); before.InFlight() {
		t.Red, t.TestsTouched, t.Findings, t.Unmet = before.Red, before.TestsTouched, before.Findings, before.Unmet
		t.leanedOn = before.leanedOn
	}
	t.direct("Reopened: " + e.Reason)
	t.enter(t.Track.Reopen)
	return nil
}

func (t *Task) claim(e Event, definitions Definitions) (err error) {
	c := e.Claim
	if c == nil || c.Base == "" || strings.HasPrefix(c.Branch, "-") || c.Folder != "" && (!fs.ValidPath(c.Folder) || c.Folder == ".") {
		return errIncomplete
	}
	if t.Workflow, err = definitions(c.Definition); err != nil {
		return err
	}
	if err := c.requirePlace(t.Workflow.trackNamed(c.Track), t.ID); err != nil {
		return err
	}
	if c.Definition != t.Claim.Definition {
		// These are in terms of the other definition's stages.
		t.Heard, t.Steps, t.escalation = nil, nil, t.escalation.unrouted()
	}
	t.Claim, t.Track, t.SetAside = *c, t.Workflow.trackNamed(c.Track), nil
	if t.HandedBack, t.undone = nil, nil; t.Track.Judges {
		t.Implementers = c.Authors
	}
	if t.Status, t.Reason = InProgress, ""; t.FirstClaim == nil {
		t.FirstClaim = &e
	}
	if t.escalation != nil {
		t.escalate(*t.escalation)
	}
	return nil
}

func (t *Task) implement(actor string) {
	if !t.implementedBy(actor) && !t.Track.Judges {
		t.Implementers = append(slices.Clip(t.Implementers), actor)
	}
}

func (t Task) implementedBy(actor string) bool { return Among(t.Implementers, actor) }

func (t *Task) waive(e Event) error {
	if t.Waivable(e.Gate) {
		*t = *t.undone
	}
	if err := t.requireInFlight(); err != nil {
		return err
	}
	if !slices.Contains(t.Workflow.Gates(), e.Gate) {
		return t.unknownGate(e.Gate)
	}
	if e.Reason == "" {
		return errIncomplete
	}
	t.Waivers = withWaivers(t.Waivers, []Waiver{{Gate: e.Gate, Reason: e.Reason, Actor: e.Actor}})
	if t.Evidence != nil && e.Gate == Gate(t.Evidence.Stage) {
		t.Evidence = &Evidence{Code: t.Evidence.Code, NoChange: t.Evidence.NoChange}
	}
	if e.Gate == Gate(t.Stage) {
		t.settle()
		t.Heard = nil
		t.enter(t.Stage)
	}
	return nil
}

// include takes only paths inside the repository, and never the whole of it.
func (t *Task) include(e Event) error {
	if err := t.RequireActive(); err != nil {
		return err
	}
	unfit := func(name string) bool { return name == "." || !fs.ValidPath(name) }
	if len(e.Paths) == 0 || slices.ContainsFunc(e.Paths, unfit) {
		return errIncomplete
	}
	t.Included = slices.Compact(slices.Sorted(slices.Values(slices.Concat(t.Included, e.Paths))))
	return nil
}

func (t *Task) raise(e Event) error {
	err := t.RequireActive()
	if err == nil {
		t.escalate(escalation{reason: e.Reason})
	}
	return err
}

// resolve leaves a spent counter as it is, so the next failure escalates again.
func (t *Task) resolve(e Event) error {
	if t.Status != NeedsHuman {
		return t.notEscalated()
	}
	question := *t.escalation
	t.settle()
	t.direct("A person answered: " + e.Reason)
	to := question.resume
	if e.Revise {
		to = question.revise
		t.spend(question.counter)
	}
	if to != "" && (to != judged || !e.Stop) {
		t.goBack(to)
	}
	return nil
}

// stepAside keeps the task's stage, so that the next start resumes there. A
// reset is a person's decision to change the design, which voids the verdicts on the old one.
func (t *Task) stepAside(e Event) error {
	if err := t.requireInFlight(); t.Status == Done || err != nil && e.Kind != Blocked {
		return err
	}
	if t.InFlight() {
		t.SetAside = e.Code
	}
	if e.Kind == Reset {
		t.escalation = nil
		t.voidVerdicts()
	}
	t.Status, t.Holder, t.Reason = Pending, "", ""
	if e.Kind == Blocked {
		t.Status, t.Reason = IsBlocked, e.Reason
	}
	return nil
}

// unblock also records the clearing of a block that a person wrote into the plan.
func (t *Task) unblock() {
	if t.Status == IsBlocked {
		t.Status, t.Reason = Pending, ""
	}
}

// restart counts only for a task that has begun and not landed. A person's answer grants one past the limit.
func (t *Task) restart() error {
	if t.Status == NeedsHuman {
		return t.RequireActive()
	}
	if t.Stage != "" {
		if !t.MayRestart() {
			return errors.New("it has started over as often as it may")
		}
		t.spend(t.Track.Restarts)
	}
	// The code is about to change, so every expert reports again, and is shown what was objected to.
	t.startOver()
	for _, review := range t.Heard {
		t.Findings = slices.Concat(t.Findings, review.Findings)
	}
	t.Heard, t.Stage, t.Holder = nil, "", ""
	if t.Status != IsBlocked {
		t.Status = Pending
	}
	return nil
}

package flow

import (
	"cmp"
	"errors"
)

// judged stands, where a stage's name would, for the tasks that a task judges. No stage can have this name.
const judged StageName = " judged"

// target returns where a failure leads, or "" for staying.
func (r Route) target() StageName {
	if r.Reopens != "" {
		return judged
	}
	return r.To
}

// handBack puts a judge out of flight until what it judged has landed again.
func (t *Task) handBack() {
	before := *t
	t.startOver()
	t.Findings, t.HandedBack = before.Findings, before.At()
	t.Status, t.Stage, t.Holder = Pending, "", ""
	if n := len(t.Rounds); n > 0 && t.Rounds[n-1].Verdict == Conditional {
		t.undone = &before
	}
}

// Waivable reports whether a person can still excuse the verdict with which the task handed its context back.
func (t Task) Waivable(gate Gate) bool {
	return t.HandedBack != nil && t.undone != nil && t.Status == Pending && gate == Gate(t.HandedBack.Name)
}

// sendBack opens a task again on another's verdict. It waits, unclaimed, for its turn.
func (t *Task) sendBack(e Event) {
	before := *t
	t.undone, t.reentry = nil, t.Status == Done || t.reentry
	if before.Status == Done {
		t.undone = &before
	} else if before.InFlight() {
		t.SetAside = e.Code
	}
	t.startOver()
	t.Findings, t.SentBackBy = e.Findings, cmp.Or(e.By, finalReview)
	t.direct("Sent back: " + e.Reason)
	if t.Stage, t.Holder = "", ""; t.Status != IsBlocked {
		t.Status = Pending
	}
}

const finalReview = "the final review"

// Reinstatable reports whether the task had landed when the judge sent it back, and has not been taken up since.
func (t Task) Reinstatable(by string) bool {
	return t.Last.Kind == SentBack && t.Last.By == by && t.undone != nil
}

func (t *Task) reinstate(e Event) error {
	if !t.Reinstatable(e.By) {
		return errors.New("it has not just been sent back by that task")
	}
	*t = *t.undone
	return nil
}

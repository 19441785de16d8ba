package flow

import (
	"slices"

	"github.com/notch/notch/state/internal/flow/evidence"
)

// Label says what a tick is worth.
type Label string

// The labels. Where several apply, the weakest is shown.
const (
	LabelProven     Label = "proven"
	LabelChecked    Label = "checked"
	LabelOverridden Label = "overridden"
	LabelWaived     Label = "waived"
	LabelManual     Label = "manual"
	LabelStale      Label = "stale"
	LabelUnproven   Label = "unproven"
)

// Label returns what the task's tick is worth, or will be once it has landed.
func (t Task) Label() Label {
	switch {
	case t.Reworded && (t.SignedOff() || t.waived() || t.wasJudged()):
		return LabelStale
	case t.SignedOff():
		return LabelManual
	case t.waived():
		return LabelWaived
	case !t.wasJudged():
		return LabelUnproven
	case !t.Overridden().IsZero():
		return LabelOverridden
	case len(t.Witnesses()) > 0:
		return LabelProven
	}
	return LabelChecked
}

func (t Task) waived() bool { return len(t.Waivers)+len(t.usedWaivers) > 0 }

// wasJudged reports whether a check has tested the task's work, or a review has reached a verdict.
func (t Task) wasJudged() bool {
	proves := func(r evidence.Result) bool { return r.Name.Proves() }
	return t.Evidence != nil && slices.ContainsFunc(t.Evidence.Checks, proves) || len(t.Rounds) > 0
}

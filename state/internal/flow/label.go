package flow

import "slices"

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

// Label returns what the task's tick is worth, for the text that it landed with. Of a task that has passed its gates
// and is about to land, it returns what the tick will be worth.
func (t Task) Label() Label {
	switch {
	case len(t.Waivers)+len(t.usedWaivers) > 0:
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

// wasJudged reports whether a check has run for the task's evidence, or it reviews others and so has none to run.
func (t Task) wasJudged() bool {
	proves := func(r Result) bool { return r.Name.Proves() }
	return t.Evidence != nil && slices.ContainsFunc(t.Evidence.Checks, proves) || len(t.Rounds) > 0
}

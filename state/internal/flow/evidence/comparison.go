package evidence

import (
	"slices"
	"time"
)

// Comparison is the outcome of comparing a task's passing checks with the same checks on its base. A runner that names
// no tests counts as one test, named after its check.
type Comparison struct {
	// Source is true when the task changes more than tests and docs.
	Source bool `json:"source,omitempty"`
	// Witnesses fail without the change and pass with it. MoreWitnesses counts those past MaxNames.
	Witnesses     []Witness `json:"witnesses,omitempty"`
	MoreWitnesses int       `json:"more_witnesses,omitempty"`
	// SharedWith names the other tasks that have the same change. Only the task's own command is then its witness.
	SharedWith []string `json:"shared_with,omitempty"`
	// Lost holds the old tests that passed on the base, and that do not on the new code.
	Lost TestList `json:"lost,omitzero"`
	// Retired holds the old tests that the task deleted or skipped although they still passed. No rule depends on them,
	// so those past MaxNames are only counted, in MoreRetired.
	Retired     TestList `json:"retired,omitzero"`
	MoreRetired int      `json:"more_retired,omitempty"`
	// Red holds, where failure is expected, the new or changed tests that fail on the base's source.
	// StillRed holds, at the next stage, those of them that do not pass.
	Red      []string `json:"red,omitempty"`
	StillRed []string `json:"still_red,omitempty"`
	// Mended holds the tests that pass now, and that tasks which landed up to MendedAsOf recorded as owed or inherited.
	Mended     TestList  `json:"mended,omitzero"`
	MendedAsOf time.Time `json:"mended_as_of,omitzero"`
	// Replaced lists the commands that were changed or removed after the start.
	Replaced []Replacement `json:"replaced,omitempty"`
	// Flaky holds the tests that gave both results on one tree.
	Flaky []string `json:"flaky,omitempty"`
	// Inconclusive says why a comparison could show nothing.
	Inconclusive string `json:"inconclusive,omitempty"`
	// Strict is what notch.toml required at the time. The rules recorded in the task's claim apply as well.
	Strict Strictness `json:"strict,omitzero"`
}

// Witness is a test, or a command of the task's own, that fails without the task's change and passes with it.
type Witness struct {
	Name string `json:"name"`
	// Weak is true when it failed only to build or import.
	Weak bool `json:"weak,omitempty"`
	// Command is true when Name is a command and no test's name.
	Command bool `json:"command,omitempty"`
}

// Replacement is a check's command as it was at the task's start, and as it is now. Now is empty if it was removed.
type Replacement struct {
	Name CheckName `json:"name"`
	Was  string    `json:"was"`
	Now  string    `json:"now,omitempty"`
}

// Strictness is what notch.toml asks of a task beyond its checks.
type Strictness struct {
	// Witness requires every change to source to have a witness.
	Witness bool `json:"witness,omitempty"`
	// Person requires a person to approve each override.
	Person bool `json:"person,omitempty"`
}

// PassedOver lists the failures of a check that passes anyway, because none of them is the task's fault.
type PassedOver struct {
	// Inherited holds the tests that fail on the base too. Diagnostics holds the TestKey of each linter complaint that
	// the base has too.
	Inherited   TestList `json:"inherited,omitzero"`
	Diagnostics []string `json:"diagnostics,omitempty"`
	// Owed holds the tests that this task lands failing on purpose. StillOwed holds those that an earlier task landed
	// failing.
	Owed      TestList `json:"owed,omitzero"`
	StillOwed TestList `json:"still_owed,omitzero"`
	// Flaky holds the tests that failed, and then passed on the same tree.
	Flaky []string `json:"flaky,omitempty"`
	// NoTestsYet is true when the runner found no test, here or on the base.
	NoTestsYet bool `json:"no_tests_yet,omitempty"`
}

// RunFlaw is a reason to distrust a run, even one that exited 0.
type RunFlaw string

// The flaws.
const (
	Unfinished RunFlaw = "unfinished" // a runner began, and never finished
	NoCounts   RunFlaw = "no_counts"  // no runner spoke, where one did on the base
)

// Serves reports whether this pass can be reused for the same command under another check's name. A task's own command
// must really pass, so it cannot reuse a run in which owed tests still failed.
func (r Result) Serves(name CheckName) bool {
	return !name.IsTasks() || r.PassedOver == nil || r.PassedOver.StillOwed.IsZero()
}

// OwesTests reports whether the results land tests that fail on purpose.
func OwesTests(results []Result) bool {
	owes := func(r Result) bool { return r.PassedOver != nil && !r.PassedOver.Owed.IsZero() }
	return slices.ContainsFunc(results, owes)
}

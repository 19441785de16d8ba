package flow

import (
	"slices"
	"time"
)

// Comparison is what a task's passing checks showed beside those of its base. A runner that names no test
// counts as one test, called after its check.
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
	// Retired holds those that the task deleted or skipped while they still passed.
	Retired TestList `json:"retired,omitzero"`
	// Red holds, where failure is expected, the new or changed tests that fail on the base's source.
	// StillRed holds, at the next stage, those of them that do not pass.
	Red      []string `json:"red,omitempty"`
	StillRed []string `json:"still_red,omitempty"`
	// Mended holds the tests that pass now, of those which ticks up to MendedAsOf record as owed or inherited.
	Mended     TestList  `json:"mended,omitzero"`
	MendedAsOf time.Time `json:"mended_as_of,omitzero"`
	// Replaced lists the commands that were changed or removed after the start.
	Replaced []Replacement `json:"replaced,omitempty"`
	// Flaky holds the tests that gave both results on one tree.
	Flaky []string `json:"flaky,omitempty"`
	// Inconclusive says why a comparison could show nothing.
	Inconclusive string `json:"inconclusive,omitempty"`
	// Strict is what notch.toml asked at the time. The claim's rules hold as well.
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

// Replacement is a command as the start recorded it, and what now stands in its place, if anything does.
type Replacement struct {
	Name CheckName `json:"name"`
	Was  string    `json:"was"`
	Now  string    `json:"now,omitempty"`
}

// Strictness is what notch.toml asks of a task beyond its checks.
type Strictness struct {
	// Witness refuses a change to source that has none.
	Witness bool `json:"witness,omitempty"`
	// Person has each override wait for one.
	Person bool `json:"person,omitempty"`
}

// PassedOver accounts for all that a check reported as wrong, none of which is the task's fault.
type PassedOver struct {
	// Inherited holds the tests that fail on the base too. Diagnostics holds a TestKey for each of a linter's that do.
	Inherited   TestList `json:"inherited,omitzero"`
	Diagnostics []string `json:"diagnostics,omitempty"`
	// Owed holds the tests that this task lands failing, on purpose. StillOwed holds those that another has.
	Owed      TestList `json:"owed,omitzero"`
	StillOwed TestList `json:"still_owed,omitzero"`
	// Flaky holds the tests that failed, and then passed on the same tree.
	Flaky []string `json:"flaky,omitempty"`
	// NoTestsYet is true when the runner found no test, here or on the base.
	NoTestsYet bool `json:"no_tests_yet,omitempty"`
}

// RunFlaw is why a run that may have exited 0 shows nothing.
type RunFlaw string

// The flaws.
const (
	Unfinished RunFlaw = "unfinished" // a runner began, and never finished
	NoCounts   RunFlaw = "no_counts"  // no runner spoke, where one did on the base
)

// Serves reports whether a pass can stand for the same command under another name.
// A task whose own command is the whole suite must pay the tests that are owed.
func (r Result) Serves(name CheckName) bool {
	return !name.IsTasks() || r.PassedOver == nil || r.PassedOver.StillOwed.IsZero()
}

// OwesTests reports whether the results land tests that fail on purpose.
func OwesTests(results []Result) bool {
	owes := func(r Result) bool { return r.PassedOver != nil && !r.PassedOver.Owed.IsZero() }
	return slices.ContainsFunc(results, owes)
}

// Override lets a task land although it has lost these tests.
type Override struct {
	Tests  TestList
	Reason string
	Actor  string
	// Approver is the person who has agreed, where one was asked.
	Approver string
}

// Comparison returns what stands behind the task's evidence. It is empty where nothing was compared.
func (t Task) Comparison() Comparison {
	if !t.Evidence.hasChecks() || t.Evidence.Comparison == nil {
		return Comparison{}
	}
	return *t.Evidence.Comparison
}

// Witnesses returns the task's witnesses. It has none where the most that notch saw is that the checks pass.
func (t Task) Witnesses() []Witness { return t.Comparison().Witnesses }

// WitnessNames returns their names, and a last entry that counts those which are not named.
func (t Task) WitnessNames() []string {
	var names []string
	for _, witness := range t.Witnesses() {
		names = append(names, witness.Name)
	}
	return withMore(names, t.Comparison().MoreWitnesses)
}

// Overrides returns the overrides that the task's evidence needs, each with the tests that are lost still.
func (t Task) Overrides() []Override {
	lost := t.Comparison().Lost
	var needed []Override
	for _, override := range t.overrides {
		override.Tests = override.Tests.Among(lost)
		if !override.Tests.IsZero() {
			needed = append(needed, override)
		}
	}
	return needed
}

// Overridden returns the lost tests with which the task lands.
func (t Task) Overridden() TestList { return t.Comparison().Lost }

// Inherited returns the failures that the task's checks passed over because the base has them too.
func (t Task) Inherited() TestList {
	return t.passedOver(func(p *PassedOver) TestList { return p.Inherited })
}

// Owed returns the tests that the task lands failing. A reopening sheds none that still fail.
func (t Task) Owed() TestList {
	return t.passedOver(func(p *PassedOver) TestList { return p.Owed.With(p.StillOwed.Among(t.owedEarlier)) })
}

// OwedEarlier returns the tests that the task landed failing before it was reopened.
func (t Task) OwedEarlier() TestList { return t.owedEarlier }

// Overriding returns the tests that an override covers, whether they are lost now or not.
func (t Task) Overriding() TestList {
	var tests TestList
	for _, override := range t.overrides {
		tests = tests.With(override.Tests)
	}
	return tests
}

// SharedFrom returns the events that give the task the included files and the overrides of one with the same change.
func (t Task) SharedFrom(other Task) []Event {
	var events []Event
	paths := without(other.Included, func(name string) bool { return slices.Contains(t.Included, name) })
	if len(paths) > 0 {
		events = append(events, Event{Kind: Included, Paths: paths})
	}
	covered, named := t.Overriding(), t.Lost
	for _, override := range other.overrides {
		tests := override.Tests.Without(covered)
		if !named.IsZero() {
			tests = tests.Among(named)
		}
		if !tests.IsZero() {
			events = append(events, Event{Kind: Overridden, Tests: tests, Reason: override.Reason})
			covered, named = covered.With(tests), named.Without(tests)
		}
	}
	return events
}

// Flaky returns the tests that have given both results on one tree while the task was worked on.
func (t Task) Flaky() []string { return t.flaky }

func (t Task) passedOver(pick func(*PassedOver) TestList) TestList {
	var all TestList
	if t.Evidence == nil {
		return all
	}
	for _, result := range t.Evidence.Checks {
		if result.PassedOver != nil {
			all = all.With(pick(result.PassedOver))
		}
	}
	return all
}

// Shortfall is why a task whose checks pass does not pass its gate. The zero value is that it does.
type Shortfall struct {
	// Lost holds the lost tests that no override covers.
	Lost     TestList
	StillRed []string
	// NoWitness is true when one is required.
	NoWitness bool
}

// Any reports whether the gate is not met.
func (s Shortfall) Any() bool { return !s.Lost.IsZero() || len(s.StillRed) > 0 || s.NoWitness }

// Shortfall judges a comparison at a stage.
func (t Task) Shortfall(stage *Stage, c *Comparison) Shortfall {
	if c == nil {
		return Shortfall{}
	}
	short := Shortfall{Lost: c.Lost.Without(t.Overriding()), StillRed: c.StillRed}
	required := (t.Claim.Strict.Witness || c.Strict.Witness) && !t.Waived(GateWitness)
	short.NoWitness = required && c.Source && len(c.Witnesses) == 0 && t.IsLastChance(stage)
	return short
}

// IsLastChance reports whether no later stage, or later step, runs a command that could be a witness.
func (t Task) IsLastChance(stage *Stage) bool {
	if stage.EachStep && t.PartsDone+1 < len(t.Parts) {
		return false
	}
	for range t.Workflow.Stages {
		if stage.Command == Land {
			break
		}
		stage = t.Workflow.Stage(t.Track.After(stage))
		runsOwn := slices.Contains(stage.Checks, CheckTask) || slices.Contains(stage.Checks, CheckRun)
		if stage.Command == Verify && (runsOwn || slices.Contains(stage.Checks, CheckTest)) {
			return false
		}
	}
	return true
}

// RedTests returns the tests that failed at red, until the task has passed the stage after it.
func (t Task) RedTests() []string {
	if t.Red == nil || t.Red.Comparison == nil || t.greenSeen {
		return nil
	}
	return t.Red.Comparison.Red
}

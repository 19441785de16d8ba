package flow

import (
	"slices"

	"github.com/notch/notch/internal/sets"
	"github.com/notch/notch/state/internal/flow/evidence"
	"github.com/notch/notch/state/internal/flow/workflow"
)

// Override lets a task land although it has lost these tests.
type Override struct {
	Tests  evidence.TestList
	Reason string
	Actor  string
	// Approver is the person who has agreed, where one was asked.
	Approver string
}

// Comparison returns how the task's tests compared with the base's when it last passed. It is empty if nothing was
// compared.
func (t Task) Comparison() evidence.Comparison {
	if !t.Evidence.hasChecks() || t.Evidence.Comparison == nil {
		return evidence.Comparison{}
	}
	return *t.Evidence.Comparison
}

// Witnesses returns the tests that fail without the task's change and pass with it.
func (t Task) Witnesses() []evidence.Witness { return t.Comparison().Witnesses }

// WitnessNames returns the witnesses' names, and a last entry that counts those too many to name.
func (t Task) WitnessNames() []string {
	var names []string
	for _, witness := range t.Witnesses() {
		names = append(names, witness.Name)
	}
	return evidence.WithMore(names, t.Comparison().MoreWitnesses)
}

// Overrides returns the overrides that still apply, each cut down to the tests that are still lost.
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
func (t Task) Overridden() evidence.TestList { return t.Comparison().Lost }

// Inherited returns the failing tests that did not count against the task, because they fail on its base too.
func (t Task) Inherited() evidence.TestList {
	return t.passedOver(func(p *evidence.PassedOver) evidence.TestList { return p.Inherited })
}

// Owed returns the tests that the task lands failing on purpose, including those from before a reopening that still
// fail.
func (t Task) Owed() evidence.TestList {
	return t.passedOver(func(p *evidence.PassedOver) evidence.TestList {
		return p.Owed.With(p.StillOwed.Among(t.owedEarlier))
	})
}

// OwedEarlier returns the tests that the task landed failing before it was reopened.
func (t Task) OwedEarlier() evidence.TestList { return t.owedEarlier }

// Overriding returns the tests that an override covers, whether they are lost now or not.
func (t Task) Overriding() evidence.TestList {
	var tests evidence.TestList
	for _, override := range t.overrides {
		tests = tests.With(override.Tests)
	}
	return tests
}

// SharedFrom returns the events that copy to t the included files and the overrides of another task with the same
// change.
func (t Task) SharedFrom(other Task) []Event {
	var events []Event
	paths := sets.Without(other.Included, func(name string) bool { return slices.Contains(t.Included, name) })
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

func (t Task) passedOver(pick func(*evidence.PassedOver) evidence.TestList) evidence.TestList {
	var all evidence.TestList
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
	Lost     evidence.TestList
	StillRed []string
	// NoWitness is true when a witness is required and the task has none.
	NoWitness bool
}

// Any reports whether the gate is not met.
func (s Shortfall) Any() bool { return !s.Lost.IsZero() || len(s.StillRed) > 0 || s.NoWitness }

// Shortfall returns what in the comparison keeps the task from passing the stage.
func (t Task) Shortfall(stage *workflow.Stage, c *evidence.Comparison) Shortfall {
	if c == nil {
		return Shortfall{}
	}
	short := Shortfall{Lost: c.Lost.Without(t.Overriding()), StillRed: c.StillRed}
	required := (t.Claim.Strict.Witness || c.Strict.Witness) && !t.Waived(workflow.GateWitness)
	short.NoWitness = required && c.Source && len(c.Witnesses) == 0 && t.IsLastChance(stage)
	return short
}

// IsLastChance reports whether no later stage, or later step, runs a command that could be a witness.
func (t Task) IsLastChance(stage *workflow.Stage) bool {
	if stage.EachStep && t.PartsDone+1 < len(t.Parts) {
		return false
	}
	for range t.Workflow.Stages {
		if stage.Command == workflow.Land {
			break
		}
		stage = t.Workflow.Stage(t.Track.After(stage))
		runsOwn := slices.Contains(stage.Checks, evidence.CheckTask) || slices.Contains(stage.Checks, evidence.CheckRun)
		if stage.Command == workflow.Verify && (runsOwn || slices.Contains(stage.Checks, evidence.CheckTest)) {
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

package flow

import (
	"errors"
	"fmt"
	"slices"

	"github.com/notch/notch/internal/prose"
	"github.com/notch/notch/internal/sets"
	"github.com/notch/notch/state/internal/flow/evidence"
	"github.com/notch/notch/state/internal/flow/workflow"
)

// keepComparison records the flaky and lost tests that the event found, whether the gate passes or not.
func (d *draft) keepComparison(stage *workflow.Stage, e Event) error {
	for _, result := range e.Checks {
		if over := result.PassedOver; over != nil {
			d.keepFlaky(over.Flaky)
		}
	}
	if e.ExpectFail != "" {
		d.ExpectFail = e.ExpectFail
	}
	c := e.Comparison
	if c == nil {
		return nil
	}
	if evidence.OwesTests(e.Checks) && (d.ExpectFail == "" || c.Source || len(c.Witnesses) > 0) {
		return errors.New("only a task that changes no source may land failing tests, with a reason and no witness")
	}
	d.keepFlaky(c.Flaky)
	d.Lost = d.task().Shortfall(stage, c).Lost
	return nil
}

func (d *draft) keepFlaky(names []string) {
	if len(names) > 0 && len(d.flaky) < evidence.MaxNames {
		d.flaky = sets.Sorted(d.flaky, names)
	}
}

// fallShort keeps a task at a gate although its checks pass. The first refusal for lost tests or a missing witness
// costs no attempt: the task may call for that change, and its worker could not know which tests it affects.
func (d *draft) fallShort(stage *workflow.Stage, short Shortfall) {
	free := len(short.StillRed) == 0 && !d.toldShort
	d.toldShort = d.toldShort || free
	if !free {
		d.fail(stage, nil)
	}
}

// override allows lost tests. If the last refusal named any, it may cover only those.
func (d *draft) override(e Event) error {
	if err := d.task().RequireActive(); err != nil {
		return err
	}
	if e.Reason == "" || e.Tests.IsZero() {
		return errIncomplete
	}
	if !d.Lost.IsZero() && !e.Tests.Without(d.Lost).IsZero() {
		return errors.New("it covers tests that the last refusal did not name")
	}
	d.overrides = append(slices.Clip(d.overrides), Override{Tests: e.Tests, Reason: e.Reason, Actor: e.Actor})
	d.Lost = d.Lost.Without(e.Tests)
	d.toldShort = false
	return nil
}

// askAboutOverrides escalates a task that has just passed the stage, if its overrides need a person's approval.
func (d *draft) askAboutOverrides(stage *workflow.Stage, c *evidence.Comparison) {
	if c == nil || !d.Claim.Strict.Person && !c.Strict.Person {
		return
	}
	var tests evidence.TestList
	var reasons []string
	for _, override := range d.overrides {
		if lost := override.Tests.Among(c.Lost); override.Approver == "" && !lost.IsZero() {
			tests = tests.With(lost)
			reasons = append(reasons, override.Reason)
		}
	}
	if tests.IsZero() {
		return
	}
	reason := fmt.Sprintf("it overrides lost tests (%s): %s", prose.SomeOf(tests.Shown()), prose.SomeOf(reasons))
	d.escalate(escalation{reason: reason, revise: stage.Name, overrides: tests})
}

// answerOverrides approves the overrides of those tests if the answer is resume, and otherwise removes them.
func (d *draft) answerOverrides(tests evidence.TestList, e Event) {
	asked := func(o Override) bool { return o.Approver == "" && !o.Tests.Among(tests).IsZero() }
	if e.Revise || e.Stop {
		d.overrides = sets.Without(d.overrides, asked)
		return
	}
	d.overrides = slices.Clone(d.overrides)
	for i, override := range d.overrides {
		if asked(override) {
			d.overrides[i].Approver = e.Actor
		}
	}
}

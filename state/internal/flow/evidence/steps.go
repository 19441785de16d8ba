package evidence

import (
	"fmt"
	"slices"

	"github.com/notch/notch/internal/prose"
)

// Mark is the result of a step, or of the final gate.
type Mark string

// The results. Partial is the gate's alone.
const (
	Pass    Mark = "PASS"
	Fail    Mark = "FAIL"
	Skip    Mark = "SKIP"
	Partial Mark = "PARTIAL"
)

// Step is one row of a report: a check that ran, or why it did not.
type Step struct {
	Name   CheckName `json:"name"`
	Mark   Mark      `json:"result"`
	Detail string    `json:"detail"`
	// Owed holds the command of a step that applies and did not run, for a person to run.
	Owed string `json:"owed,omitempty"`
}

// String says in a few words what a runner counted.
func (t Tests) String() string {
	unit := "test"
	if t.Packages {
		unit = "package"
	}
	if t.Passed != 1 {
		unit += "s"
	}
	text := fmt.Sprintf("%d %s passed", t.Passed, unit)
	if t.Failed > 0 {
		text += fmt.Sprintf(", %d failed", t.Failed)
	}
	if t.Skipped > 0 {
		text += fmt.Sprintf(", %d skipped", t.Skipped)
	}
	return text
}

// Step returns the result as a row.
func (r Result) Step() Step {
	step := Step{Name: r.Name, Mark: Fail, Detail: fmt.Sprintf("exit status %d", r.Exit)}
	if r.Outcome() == Passed {
		step.Mark = Pass
	}
	switch {
	case r.PassedOver != nil && !r.PassedOver.Inherited.IsZero():
		step.Detail = "passed over, as inherited: " + prose.SomeOf(r.PassedOver.Inherited.Shown())
	case r.PassedOver != nil && r.PassedOver.NoTestsYet:
		step.Detail = "no tests yet"
	case r.Flaw == Unfinished && r.PassedOver == nil:
		step.Detail = "its runner never finished"
	case r.Detail != "":
		step.Detail = r.Detail
	case r.Unprinted:
		step.Detail = "its output lacks " + r.Prints
	case r.TimedOut:
		step.Detail = "timed out"
	case r.Missing:
		step.Detail = "its program is missing"
	case r.Tests != nil && (r.Exit == 0 || r.Tests.Failed > 0):
		step.Detail = r.Tests.String()
	}
	return step
}

// NotConfigured returns the row of a step that does not apply.
func NotConfigured(name CheckName) Step {
	key := "checks." + string(name)
	if name == CheckSmoke {
		key = "smoke.start"
	}
	return Step{Name: name, Mark: Skip, Detail: "does not apply: " + key + " is not set"}
}

// Final is one run of a plan's final gate.
type Final struct {
	Steps   []Step `json:"steps"`
	Verdict Mark   `json:"verdict"`
	// Reviewed is true when the workflow requires a final review after the steps.
	Reviewed bool `json:"review_owed,omitempty"`
}

// Conclude derives the gate's verdict. A step that does not apply allows a pass.
func Conclude(steps []Step) Final {
	final := Final{Steps: steps, Verdict: Pass}
	switch {
	case slices.ContainsFunc(steps, func(s Step) bool { return s.Mark == Fail }):
		final.Verdict = Fail
	case slices.ContainsFunc(steps, func(s Step) bool { return s.Owed != "" }):
		final.Verdict = Partial
	}
	return final
}

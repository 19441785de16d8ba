package reply

import (
	"slices"

	"github.com/notch/notch/state/internal/flow/evidence"
)

// Outcome is what a run of a check means.
type Outcome string

// The outcomes of a check. Only OutcomePassed is a pass.
const (
	OutcomePassed   = Outcome(evidence.Passed)
	OutcomeFailed   = Outcome(evidence.Failed)
	OutcomeTimedOut = Outcome(evidence.TimedOut)
	OutcomeNoTests  = Outcome(evidence.NoTests)
)

// Check is one run of a check.
type Check struct {
	// Name is the check's key in notch.toml, or what the task brings: "task", "run", "artifact" or "inputs".
	Name    Gate        `json:"name"`
	Command string      `json:"command"`
	Outcome Outcome     `json:"outcome"`
	Exit    int         `json:"exit"`
	Millis  int64       `json:"duration_ms"`
	Tests   *TestCounts `json:"tests,omitempty"`
	// Reused is true when the same command had already passed on the same tree, or setup on the same manifests.
	Reused bool `json:"reused,omitempty"`
	// Expected is true of a failure that its stage asked for. Detail is a smoke test's finding.
	Expected bool   `json:"expected,omitempty"`
	Detail   string `json:"detail,omitempty"`
	// Missing is true when the command could not run at all, or an artifact is absent or corrupt.
	Missing bool `json:"missing,omitempty"`
	// Lacks is a text that the output had to hold, and did not. Failing names the failed tests, where some may fail.
	Lacks   string   `json:"lacks,omitempty"`
	Failing []string `json:"failing,omitempty"`
	// Flaw is "unfinished" or "no_counts" for a run that shows nothing, whatever its exit status.
	Flaw string `json:"flaw,omitempty"`
	// PassedOver names the failures that did not count: inherited, owed or flaky.
	PassedOver []string `json:"passed_over,omitempty"`
	// Tail is the end of a failed check's output, and Output the file that holds all of it.
	Tail   string `json:"tail,omitempty"`
	Output string `json:"output,omitempty"`
}

// TestCounts are the counts that a known test runner printed.
type TestCounts struct {
	Runner  string `json:"runner"`
	Passed  int    `json:"passed"`
	Failed  int    `json:"failed"`
	Skipped int    `json:"skipped"`
	// Packages is true when the runner printed a line a package, not a test.
	Packages bool `json:"packages,omitempty"`
}

// String gives the counts in a few words.
func (t TestCounts) String() string { return evidence.Tests(t).String() }

// CheckOf returns a result as a reply shows it, with its secrets masked.
func CheckOf(r evidence.Result) Check {
	c := Check{
		Name: Gate(r.Name), Command: r.Masked().Command, Outcome: Outcome(r.Outcome()), Exit: r.Exit,
		Millis: r.Millis, Tests: (*TestCounts)(r.Tests), Reused: r.Reused, Detail: r.Detail,
		Missing: r.Missing, Failing: r.Failing,
	}
	if over := r.PassedOver; over != nil {
		c.PassedOver = over.Inherited.With(over.Owed).With(over.StillOwed).With(evidence.ListOf(over.Flaky...)).Shown()
		if len(c.PassedOver) == 0 && len(over.Diagnostics) > 0 {
			c.PassedOver = []string{"check " + string(r.Name)}
		}
	} else {
		c.Flaw = string(r.Flaw)
	}
	if r.Unprinted {
		c.Lacks = r.Prints
	}
	return c
}

// ChecksOf is CheckOf for each result.
func ChecksOf(results []evidence.Result) []Check {
	var checks []Check
	for _, result := range results {
		checks = append(checks, CheckOf(result))
	}
	return checks
}

// AnyFailed reports whether a check did not pass, even one that was expected to fail.
func AnyFailed(checks []Check) bool {
	return slices.ContainsFunc(checks, func(c Check) bool { return c.Outcome != OutcomePassed })
}

// Unmet reports whether the check failed where it had to pass.
func (c Check) Unmet() bool { return c.Outcome != OutcomePassed && !c.Expected }

// GateStep is one row of a phase's integration verification or of the final gate.
type GateStep struct {
	Name Gate `json:"name"`
	// Result is PASS, FAIL or SKIP.
	Result Verdict `json:"result"`
	Detail string  `json:"detail"`
	// Owed is the command of a step that applies and did not run.
	Owed string `json:"owed,omitempty"`
}

// GateStepsOf returns recorded steps as a reply shows them.
func GateStepsOf(steps []evidence.Step) []GateStep {
	var list []GateStep
	for _, s := range steps {
		list = append(list, GateStep{Name: Gate(s.Name), Result: Verdict(s.Mark), Detail: s.Detail, Owed: s.Owed})
	}
	return list
}

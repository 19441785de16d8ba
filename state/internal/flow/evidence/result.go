package evidence

import (
	"slices"

	"github.com/notch/notch/internal/shell"
)

// CheckName is a key of notch.toml's [checks], or CheckTask.
type CheckName string

// The names of the checks.
const (
	CheckSetup       CheckName = "setup"  // prepares a tree, and belongs to no stage
	CheckFormat      CheckName = "format" // may rewrite files, and proves nothing alone
	CheckLint        CheckName = "lint"
	CheckTest        CheckName = "test"
	CheckBuild       CheckName = "build"
	CheckIntegration CheckName = "integration"
	CheckSmoke       CheckName = "smoke" // starts the server of [smoke]
	CheckE2E         CheckName = "e2e"   // runs between the next two
	E2ESetup         CheckName = "e2e_setup"
	E2ETeardown      CheckName = "e2e_teardown"
	CheckTask        CheckName = "task"     // the task's own Verify: commands
	CheckRun         CheckName = "run"      // the Run: lines of its steps
	CheckArtifact    CheckName = "artifact" // the files that it produces, which notch reads itself
	CheckInputs      CheckName = "inputs"   // those of the tasks before it are still there
)

// Known reports whether the check is one of notch's own that a workflow can name.
func (n CheckName) Known() bool { return slices.Contains(knownChecks(), n) }

func knownChecks() []CheckName {
	return []CheckName{
		CheckSetup, CheckFormat, CheckLint, CheckTest, CheckBuild, CheckIntegration, CheckSmoke, CheckE2E,
		CheckTask, CheckRun, CheckArtifact, CheckInputs,
	}
}

// Proves reports whether the check tests the task's work. Setup, format and inputs do not.
func (n CheckName) Proves() bool { return n != CheckFormat && n != CheckSetup && n != CheckInputs }

// IsTasks reports whether the check's command comes from the task's text: a Verify: or a Run: line.
func (n CheckName) IsTasks() bool { return n == CheckTask || n == CheckRun }

// Reads reports whether the check reads files, and runs no command.
func (n CheckName) Reads() bool { return n == CheckArtifact || n == CheckInputs }

// Check is a command that a gate asks for.
type Check struct {
	Name    CheckName `json:"name"`
	Command string    `json:"command"`
	// Prints must appear in the command's output.
	Prints string `json:"prints,omitempty"`
}

// Masked returns the check as it goes on record, without the secrets in its command.
func (c Check) Masked() Check {
	if c.Name.Reads() {
		return c
	}
	masked := Check{Name: c.Name, Command: shell.Mask(c.Command)}
	if c.Prints != "" {
		masked.Prints = shell.SecretsOf(c.Command).Hide(c.Prints)
	}
	return masked
}

// Result is what one run of a check showed. It holds no output, which may contain secrets.
type Result struct {
	Check
	Exit     int    `json:"exit"`
	TimedOut bool   `json:"timed_out,omitempty"`
	Millis   int64  `json:"duration_ms"`
	Tests    *Tests `json:"tests,omitempty"`
	Output   string `json:"output_sha256,omitempty"`
	// Missing is true when the command could not run at all, or a file is absent or corrupt.
	// Detail is what notch itself found.
	Missing bool   `json:"missing,omitempty"`
	Detail  string `json:"detail,omitempty"`
	// MayBeEmpty is true when the task's track lets a runner find no test.
	MayBeEmpty bool `json:"may_be_empty,omitempty"`
	// Unprinted is true when the output lacked what Prints asks for.
	Unprinted bool `json:"unprinted,omitempty"`
	// PassRate is the percentage of tests that had to pass. It is 0 if all had to, or if something broke outside the
	// tests. Failing names the failed tests that the rate allowed.
	PassRate float64  `json:"pass_rate,omitempty"`
	Failing  []string `json:"failing,omitempty"`
	// Flaw is why the run is no pass, whatever its exit status.
	Flaw RunFlaw `json:"flaw,omitempty"`
	// PassedOver is set when nothing that failed is the task's fault.
	PassedOver *PassedOver `json:"passed_over,omitempty"`
	// InPlace is true when the command ran where the work is, and not in a check tree.
	InPlace bool `json:"in_place,omitempty"`
	// Reused is true when the result is that of an earlier run on the same tree.
	Reused bool `json:"reused,omitempty"`
}

// Tests are the counts that a known runner printed.
type Tests struct {
	Runner  string `json:"runner"`
	Passed  int    `json:"passed"`
	Failed  int    `json:"failed"`
	Skipped int    `json:"skipped"`
	// Packages is true when the counts are of packages, because the runner does not list single tests.
	Packages bool `json:"packages,omitempty"`
}

// Outcome is what a result means.
type Outcome string

// The outcomes of a check. Only Passed is a pass.
const (
	Passed   Outcome = "passed"
	Failed   Outcome = "failed"
	TimedOut Outcome = "timed_out"
	NoTests  Outcome = "no_tests"
)

// Outcome judges the result. Exit status 0 does not outweigh what the runner itself said.
func (r Result) Outcome() Outcome {
	switch {
	case r.TimedOut:
		return TimedOut
	case r.Unprinted:
		return Failed
	case r.Flaw == NoCounts:
		return NoTests
	case r.PassedOver != nil:
		return Passed
	case r.Flaw != "":
		return Failed
	case r.tolerated():
		return Passed
	case r.RanNoTest() && r.MayBeEmpty && (r.Exit == 0 || r.Exit == pythonFoundNoTests):
		return Passed
	case r.RanNoTest() && r.Name.Proves() && (r.Exit == 0 || r.Exit == pythonFoundNoTests):
		return NoTests
	case r.Exit != 0, r.Tests != nil && r.Tests.Failed > 0:
		return Failed
	}
	return Passed
}

// slack absorbs floating-point error, so that a rate exactly at the limit passes.
const slack = 1e-9

// tolerated reports whether tests failed, but few enough for PassRate. Counts of packages never qualify.
func (r Result) tolerated() bool {
	counted := r.Tests != nil && !r.Tests.Packages
	return counted && r.PassRate > 0 && r.Tests.Failed > 0 && r.Tests.Rate()+slack >= r.PassRate
}

// Rate returns the share of the tests that ran which passed, in percent.
func (t Tests) Rate() float64 { return 100 * float64(t.Passed) / float64(max(t.Passed+t.Failed, 1)) }

// pythonFoundNoTests is how pytest and unittest exit when there is nothing to run.
const pythonFoundNoTests = 5

// RanNoTest reports whether a runner counted its tests, and none of them ran.
func (r Result) RanNoTest() bool { return r.Tests != nil && r.Tests.Passed+r.Tests.Failed == 0 }

// AllPassed reports whether every result is a pass.
func AllPassed(results []Result) bool {
	return !slices.ContainsFunc(results, func(r Result) bool { return r.Outcome() != Passed })
}

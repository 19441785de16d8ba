package state

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/state/internal/check"
	"github.com/notch/notch/state/internal/config"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/plan"
)

// Outcome is what a run of a check means.
type Outcome string

// The outcomes of a check. Only OutcomePassed is a pass.
const (
	OutcomePassed   = Outcome(flow.Passed)
	OutcomeFailed   = Outcome(flow.Failed)
	OutcomeTimedOut = Outcome(flow.TimedOut)
	OutcomeNoTests  = Outcome(flow.NoTests)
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
	// Reused is true when the same command had already passed on the same tree.
	Reused bool `json:"reused,omitempty"`
	// Expected is true of a failure that its stage asked for. Detail is a smoke test's finding.
	Expected bool   `json:"expected,omitempty"`
	Detail   string `json:"detail,omitempty"`
	// Missing is true when the command could not run at all, or an artifact is absent or corrupt.
	Missing bool `json:"missing,omitempty"`
	// Lacks is a text that the output had to hold, and did not. Failing names the failed tests, where some may fail.
	Lacks   string   `json:"lacks,omitempty"`
	Failing []string `json:"failing,omitempty"`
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
func (t TestCounts) String() string { return flow.Tests(t).String() }

func checkOf(r flow.Result) Check {
	c := Check{
		Name: Gate(r.Name), Command: masked(r.Check).Command, Outcome: Outcome(r.Outcome()), Exit: r.Exit,
		Millis: r.Millis, Tests: (*TestCounts)(r.Tests), Reused: r.Reused, Detail: r.Detail, Missing: r.Missing, Failing: r.Failing,
	}
	if r.Unprinted {
		c.Lacks = r.Prints
	}
	return c
}

func checksOf(results []flow.Result) []Check {
	var checks []Check
	for _, result := range results {
		checks = append(checks, checkOf(result))
	}
	return checks
}

func failed(checks []Check) bool {
	return slices.ContainsFunc(checks, func(c Check) bool { return c.Outcome != OutcomePassed })
}

// checkRun is one result as the journal keeps it and as the caller is told it.
type checkRun struct {
	result flow.Result
	report Check
	tail   string
}

// runCheck runs one command in the tree. Its output stays under the git directory, where no commit can take it.
// With a pass rate, that share of the tests is enough. What it returns has the command's secrets masked.
func (l *ledger) runCheck(ctx context.Context, tree git.Checkout, id plan.ID, c flow.Check, settings config.Settings, passRate float64) (checkRun, error) {
	output := filepath.Join(l.outputDir(id), fmt.Sprintf("%s-running-%d.log", c.Name, os.Getpid()))
	spec := check.Spec{Command: c.Command, Dir: tree.Root, Env: git.Environ(), Timeout: settings.Checks.Timeout, OutputPath: output, Prints: c.Prints}
	if passRate > 0 {
		// Without -v, go test names no test that passes, and there would be nothing to count.
		spec.Command = `go() { if [ "$1" = test ]; then shift; set -- test -v "$@"; fi; command go "$@"; }; ` + c.Command
	}
	ran, err := l.runShielded(ctx, c.Name, spec, settings.Smoke)
	if err != nil {
		return checkRun{}, err
	}
	result := flow.Result{
		Check: c, Exit: ran.Exit, TimedOut: ran.TimedOut, Millis: ran.Duration.Milliseconds(), Tests: (*flow.Tests)(ran.Tests),
		Output: ran.Digest, Missing: ran.Missing, Detail: ran.Detail, MayBeEmpty: l.replayed[id].Track.AllowNoTests,
		Unprinted: c.Prints != "" && !ran.Printed,
	}
	if passRate > 0 {
		if result.Failing = ran.Failures.Names; !ran.Failures.Broken {
			result.PassRate = passRate
		}
	}
	secrets := l.secretsFor(id, c, settings)
	result = withoutSecrets(result, secrets)
	ran.Tail = secrets.Hide(ran.Tail)
	if os.Rename(output, l.outputPath(id, result)) == nil {
		output = l.outputPath(id, result)
	}
	report := checkOf(result)
	if report.Outcome != OutcomePassed {
		report.Tail, report.Output = ran.Tail, output
	}
	if ran.Cut {
		l.note("The output of %s passed 64 MiB, and the copy that is kept is cut there.", c.Name)
	}
	return checkRun{result: result, report: report, tail: ran.Tail}, nil
}

// outputPath names a check's output by its digest, so that the journal leads to it.
func (l *ledger) outputPath(id plan.ID, result flow.Result) string {
	return filepath.Join(l.outputDir(id), filepath.Base(fmt.Sprintf("%.12s.log", result.Output)))
}

func smokeSpec(spec check.Spec, smoke config.Smoke) check.SmokeSpec {
	s := check.SmokeSpec{Spec: spec, Port: smoke.Port}
	s.Timeout = smoke.Timeout
	for _, probe := range smoke.Probes {
		s.Probes = append(s.Probes, check.Probe(probe))
	}
	return s
}

// configured returns the command that notch.toml has under the name of a check, or "".
func configured(settings config.Settings, name flow.CheckName) string {
	if name == flow.CheckSmoke {
		return settings.Smoke.Start
	}
	return settings.Checks.Command(string(name))
}

// checksUnder gives the checks that are configured, or that the task brings, under a name.
func (l *ledger) checksUnder(task *plan.Task, settings config.Settings) func(flow.CheckName) []flow.Check {
	return func(name flow.CheckName) (checks []flow.Check) {
		commands := []string{configured(settings, name)}
		switch name {
		case flow.CheckTask:
			commands = task.Verify
		case flow.CheckArtifact:
			commands = task.Produces()
		case flow.CheckInputs:
			commands = []string{strings.Join(l.upstreamArtifacts(task), ", ")}
		case flow.CheckRun:
			checks = closingChecks(task)
		default:
		}
		for _, command := range commands {
			if command != "" {
				checks = append(checks, flow.Check{Name: name, Command: command})
			}
		}
		return checks
	}
}

// closingChecks returns those of the task's Run lines that must pass when it is finished.
func closingChecks(task *plan.Task) []flow.Check {
	var checks []flow.Check
	for _, run := range task.Runs() {
		if run.Closing() {
			checks = append(checks, flow.Check{Name: flow.CheckRun, Command: run.Command, Prints: run.Literal})
		}
	}
	return checks
}

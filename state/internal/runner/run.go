// Package runner owns running one of a task's checks: under the shield, with its output kept and its secrets masked,
// and with the result in the forms that the journal and the reply need. Package check runs the command itself.
package runner

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/state/internal/check"
	"github.com/notch/notch/state/internal/check/shield"
	"github.com/notch/notch/state/internal/config"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/reply"
	"github.com/notch/notch/state/internal/store"
)

// Result is one result as the journal keeps it and as the caller is told it.
type Result struct {
	Recorded flow.Result
	Report   reply.Check
	Tail     string
}

// Run runs one command in the tree. Its output stays under the git directory, where no commit can take it.
// With a pass rate, that share of the tests is enough. What it returns has the command's secrets masked.
func Run(
	ctx context.Context, s *store.Snapshot, tree git.Checkout, id plan.ID, c flow.Check,
	settings config.Settings, passRate float64,
) (Result, error) {
	output := filepath.Join(s.Local.OutputDir(id), fmt.Sprintf("%s-running-%d.log", c.Name, os.Getpid()))
	spec := check.Spec{
		Command: c.Command, Dir: tree.Root, Env: git.Environ(),
		Timeout: settings.Checks.Timeout, OutputPath: output, Prints: c.Prints,
	}
	if passRate > 0 {
		// Without -v, go test names no test that passes, and there would be nothing to count.
		const verboseGo = `go() { if [ "$1" = test ]; then shift; set -- test -v "$@"; fi; command go "$@"; }; `
		spec.Command = verboseGo + c.Command
	}
	var ran check.SmokeResult
	err := Shielded(ctx, s, s.Repo.Shield(), string(c.Name), func(raised *shield.Raised) (err error) {
		if c.Name == flow.CheckSetup {
			spec.Env = append(spec.Env, raised.SetupEnv()...)
		}
		if c.Name == flow.CheckSmoke {
			ran, err = check.Smoke(ctx, smokeSpec(spec, settings.Smoke))
		} else {
			ran.Result, err = check.Run(ctx, spec)
		}
		return err
	})
	if err != nil {
		return Result{}, err
	}
	result := flow.Result{
		Check: c, Exit: ran.Exit, TimedOut: ran.TimedOut, Millis: ran.Duration.Milliseconds(),
		Tests: (*flow.Tests)(ran.Tests), Output: ran.Digest, Missing: ran.Missing, Detail: ran.Detail,
		MayBeEmpty: s.Replayed[id].Track.AllowNoTests, Unprinted: c.Prints != "" && !ran.Printed,
	}
	if passRate > 0 {
		result.Failing = ran.Failures.Names
		if !ran.Failures.Broken {
			result.PassRate = passRate
		}
	}
	secrets := secretsFor(s, id, c, settings)
	result = WithoutSecrets(result, secrets)
	ran.Tail = secrets.Hide(ran.Tail)
	if os.Rename(output, OutputPath(s, id, result)) == nil {
		output = OutputPath(s, id, result)
	}
	report := reply.CheckOf(result)
	if report.Outcome != reply.OutcomePassed {
		report.Tail = ran.Tail
		report.Output = output
	}
	if ran.Cut {
		s.Note("The output of %s passed 64 MiB, and the copy that is kept is cut there.", c.Name)
	}
	return Result{Recorded: result, Report: report, Tail: ran.Tail}, nil
}

// OutputPath names a check's output by its digest, so that the journal leads to it.
func OutputPath(s *store.Snapshot, id plan.ID, result flow.Result) string {
	return filepath.Join(s.Local.OutputDir(id), filepath.Base(fmt.Sprintf("%.12s.log", result.Output)))
}

func smokeSpec(spec check.Spec, smoke config.Smoke) check.SmokeSpec {
	s := check.SmokeSpec{Spec: spec, Port: smoke.Port}
	s.Timeout = smoke.Timeout
	for _, probe := range smoke.Probes {
		s.Probes = append(s.Probes, check.Probe(probe))
	}
	return s
}

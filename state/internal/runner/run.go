// Package runner runs one of a task's checks. It waits for a free test slot, sets the environment, protects git's hooks
// and config, keeps the output, masks secrets, and returns the result in the forms that the journal and the reply need.
// Package check runs the command itself.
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
	"github.com/notch/notch/state/internal/diagnostic"
	"github.com/notch/notch/state/internal/flow/evidence"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/reply"
	"github.com/notch/notch/state/internal/results"
	"github.com/notch/notch/state/internal/store"
)

// Result is the result of one check, in the forms that the journal stores and that the reply shows.
type Result struct {
	Recorded evidence.Result
	Report   reply.Check
	Tail     string
	// Run is what the test runners said, and Diagnostics what linters and compilers said. A name may
	// still hold a secret that no command does.
	Run         results.Run
	Diagnostics diagnostic.Report
}

// Run runs one command where the work is, in a session of its own.
func Run(
	ctx context.Context, s *store.Snapshot, tree git.Checkout, id plan.ID, c evidence.Check,
	settings config.Settings, passRate float64,
) (Result, error) {
	session, err := Open(ctx, Job{Snapshot: s, ID: id, Settings: settings, Work: tree}, tree.Root)
	if err != nil {
		return Result{}, err
	}
	defer session.Close()
	return session.Run(ctx, c, passRate)
}

// Run runs one command. Its output stays under the git directory, where no commit can take it.
// With a pass rate, that share of the tests is enough. What it returns has the command's secrets masked.
func (s *Session) Run(ctx context.Context, c evidence.Check, passRate float64) (Result, error) {
	if err := s.AwaitTurn(ctx, c.Name); err != nil {
		return Result{}, err
	}
	snapshot := s.job.Snapshot
	spec := s.spec(c)
	python, err := s.redirectPython(&spec)
	if err != nil {
		return Result{}, err
	}
	s.pulse.Say("running check " + string(c.Name))
	var ran check.SmokeResult
	err = Shielded(ctx, snapshot, snapshot.Repo.Shield(), string(c.Name), func(raised *shield.Raised) (err error) {
		if c.Name == evidence.CheckSetup {
			spec.Env = append(spec.Env, raised.SetupEnv()...)
		}
		if c.Name == evidence.CheckSmoke {
			ran, err = check.Smoke(ctx, smokeSpec(spec, s.job.Settings.Smoke))
		} else {
			ran.Result, err = check.Run(ctx, spec)
		}
		return err
	})
	pythonErr := python.finish(c, ran.Result)
	if err != nil {
		return Result{}, err
	}
	if pythonErr != nil {
		return Result{}, pythonErr
	}
	result := s.job.resultOf(c, ran, spec.OutputPath, passRate)
	result.Recorded.InPlace = s.dir == s.job.Work.Root && c.Name != evidence.CheckFormat
	return result, nil
}

func (s *Session) spec(c evidence.Check) check.Spec {
	checks := s.job.Settings.Checks
	output := fmt.Sprintf("%s-running-%d.log", c.Name, os.Getpid())
	spec := check.Spec{
		Command: c.Command, Dir: s.dir, ShownDir: s.job.Work.Root, Env: s.environment(), Prints: c.Prints,
		Timeout: checks.Timeout, OutputPath: filepath.Join(s.job.Snapshot.Local.OutputDir(s.job.ID), output),
	}
	if !runsNoTests(c.Name) && c.Name != evidence.CheckSmoke {
		spec.Tests = &results.Options{Report: checks.Report, Only: s.Only}
	}
	return spec
}

// resultOf builds the result with secrets masked, and renames the output file to its permanent name.
func (j Job) resultOf(c evidence.Check, ran check.SmokeResult, output string, passRate float64) Result {
	s, id, settings := j.Snapshot, j.ID, j.Settings
	result := evidence.Result{
		Check: c, Exit: ran.Exit, TimedOut: ran.TimedOut, Millis: ran.Duration.Milliseconds(),
		Tests: (*evidence.Tests)(ran.Tests), Output: ran.Digest, Missing: ran.Missing, Detail: ran.Detail,
		MayBeEmpty: s.Replayed[id].Track.AllowNoTests, Unprinted: c.Prints != "" && !ran.Printed,
	}
	if len(ran.Run.Unfinished) > 0 && ran.Exit == 0 {
		result.Flaw = evidence.Unfinished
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
	hideInFindings(&ran.Result, secrets)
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
	return Result{Recorded: result, Report: report, Tail: ran.Tail, Run: ran.Run, Diagnostics: ran.Diagnostics}
}

// OutputPath names a check's output by its digest, so that the journal leads to it.
func OutputPath(s *store.Snapshot, id plan.ID, result evidence.Result) string {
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

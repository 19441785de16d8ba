package gate

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/internal/prose"
	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/checktree"
	"github.com/notch/notch/state/internal/config"
	"github.com/notch/notch/state/internal/detect"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/flow/evidence"
	"github.com/notch/notch/state/internal/reply"
	"github.com/notch/notch/state/internal/repo"
	"github.com/notch/notch/state/internal/runner"
	"github.com/notch/notch/state/internal/store"
	"github.com/notch/notch/state/internal/trial"
	"github.com/notch/notch/state/internal/worktree"
)

// place is where the gate's commands run: a check tree, or home itself.
type place interface {
	Run(ctx context.Context, c evidence.Check, passRate float64) (runner.Result, error)
	Close()
}

// gateRun is one run of the final gate, in one tree.
type gateRun struct {
	snapshot *store.Snapshot
	// settings are the plan's, with the steps and endpoints that the code and the design call for.
	settings config.Settings
	place    place
	request  GateRequest
	rerun    *trial.Rerun
	results  []evidence.Result
	// failures keeps the output of what did not pass.
	failures []reply.Check
}

// allSteps runs the gate on home's commit, and returns the event that records it.
func (g *gateRun) allSteps(ctx context.Context) (flow.Event, error) {
	s := g.snapshot
	head, err := g.requireRunnable(ctx)
	if err != nil {
		return flow.Event{}, err
	}
	unlock, taken, err := s.Repo.TryLock(s.Local.GateLock())
	if err != nil {
		return flow.Event{}, err
	}
	if !taken {
		return flow.Event{}, fault.Busy(errcode.Claimed, "the final gate is already running").WithFix("notch status")
	}
	defer unlock()
	code, err := committedCode(ctx, s, head.Commit)
	if err != nil {
		return flow.Event{}, err
	}
	g.rerun, err = trial.RerunOf(ctx, s.Repo, head.Commit)
	if err != nil {
		return flow.Event{}, err
	}
	defer g.close()
	if err := g.prepare(ctx, head); err != nil {
		return flow.Event{}, err
	}
	steps := make([]evidence.Step, len(s.Workflow.Gate))
	for i, name := range s.Workflow.Gate {
		steps[i], err = g.step(ctx, name)
		if err != nil {
			return flow.Event{}, err
		}
	}
	g.requireOwedTests(steps)
	final := evidence.Conclude(steps)
	final.Reviewed = s.Workflow.GateReview != nil
	return flow.Event{Kind: flow.Gated, Code: code, Checks: g.results, Final: &final, Reason: g.request.Reason}, nil
}

// requireRunnable returns home's head, or refuses a run that could not be recorded or could not pass.
func (g *gateRun) requireRunnable(ctx context.Context) (git.Head, error) {
	s := g.snapshot
	if err := s.Repo.RequireWriter(ctx); err != nil {
		return git.Head{}, err
	}
	head, err := s.Repo.HomeHead(ctx)
	if err != nil {
		return head, err
	}
	if err := s.RequireEditable(ctx); err != nil {
		return head, err
	}
	if s.Settings.Checks.Test == "" && !g.skips(evidence.CheckTest) {
		return head, fault.Refused(errcode.NoChecks,
			"a gate without tests is never a pass: set checks.test in notch.toml").WithFix("notch init --test COMMAND")
	}
	return head, nil
}

func (g *gateRun) skips(name evidence.CheckName) bool {
	return slices.Contains(g.request.Skip, reply.Gate(name))
}

func requireCleanHome(ctx context.Context, s *store.Snapshot, head git.Head) error {
	dirty, err := worktree.UncommittedCode(ctx, s, head)
	if err != nil || len(dirty) == 0 {
		return err
	}
	return fault.Refused(errcode.DirtyTree,
		"this plan's checks run in place, so the gate runs in home, where these are uncommitted: %s. "+
			"Commit them, or move them aside",
		prose.SomeOf(dirty)).WithFix("notch gate")
}

// committedCode identifies the code of a commit.
func committedCode(ctx context.Context, s *store.Snapshot, commit git.OID) (*flow.Code, error) {
	trees := s.Repo.Home.Trees()
	whole, _, err := s.Repo.Home.Refs().Resolve(ctx, string(commit)+"^{tree}")
	if err != nil {
		return nil, err
	}
	code, err := trees.Without(ctx, whole, repo.StateOf(s.AllPlans()))
	head := flow.Hash(commit)
	return &flow.Code{Tree: flow.Hash(code), Snapshot: flow.Hash(whole), Head: head, Base: head}, err
}

// prepare makes a place ready for every step that home's commit calls for.
func (g *gateRun) prepare(ctx context.Context, head git.Head) (err error) {
	s := g.snapshot
	g.settings, err = withEndpoints(s)
	if err != nil {
		return err
	}
	if !s.UsesWorktrees() || s.Settings.Checks.InPlace {
		return g.prepareHome(ctx, head)
	}
	root, err := g.prepareTree(ctx, head.Commit)
	if err != nil || !g.detect(root) {
		return err
	}
	// A check tree keeps the settings that it was leased with, so lease again with the detected steps.
	g.close()
	_, err = g.prepareTree(ctx, head.Commit)
	return err
}

func (g *gateRun) job() runner.Job {
	return runner.Job{Snapshot: g.snapshot, ID: runner.GateID, Settings: g.settings, Work: g.snapshot.Repo.Home}
}

// prepareHome prepares to run the gate in home, which must have no uncommitted code.
func (g *gateRun) prepareHome(ctx context.Context, head git.Head) error {
	root := g.snapshot.Repo.Home.Root
	if err := requireCleanHome(ctx, g.snapshot, head); err != nil {
		return err
	}
	g.detect(root)
	// The user's own checkout gets no install that notch.toml does not ask for.
	g.settings.Checks.Setup = g.snapshot.Settings.Checks.Setup
	session, err := runner.Open(ctx, g.job(), root)
	if err != nil {
		return err
	}
	g.place = session
	return g.setUp(ctx, head.Commit)
}

func (g *gateRun) prepareTree(ctx context.Context, commit git.OID) (root string, err error) {
	tree, err := checktree.Lease(ctx, g.job())
	if err != nil {
		return "", err
	}
	g.place = tree
	if err := g.setUp(ctx, commit); err != nil {
		return "", err
	}
	return tree.Root(), nil
}

// detect adds the steps that notch.toml lacks and the files call for, and reports whether there were any.
func (g *gateRun) detect(root string) bool {
	var added []evidence.CheckName
	g.settings, added = detect.Complete(g.settings, os.DirFS(root), g.snapshot.Workflow.Gate)
	for _, name := range added {
		g.snapshot.Note("%s has no %s step, and the code calls for one: %s",
			config.FileName, name, runner.Configured(g.settings, name))
	}
	return len(added) > 0
}

func (g *gateRun) close() {
	if g.place != nil {
		g.place.Close()
		g.place = nil
	}
}

// setUp makes the place ready for the checks of a commit.
func (g *gateRun) setUp(ctx context.Context, commit git.OID) error {
	if tree, isTree := g.place.(*checktree.Tree); isTree {
		setup, err := tree.Hold(ctx, commit, "")
		if err != nil || setup == nil {
			return err
		}
		g.keep(*setup)
	} else if command := g.snapshot.Settings.Checks.Setup; command != "" {
		if _, err := g.run(ctx, evidence.CheckSetup, command); err != nil {
			return err
		}
	}
	if len(g.failures) == 0 {
		return nil
	}
	refusal := fault.Refused(errcode.CheckFailed, "setup failed, so the gate did not run").WithFix("notch gate")
	return reply.Detailed(refusal, reply.ErrorDetails{Checks: g.failures})
}

// step runs one step. A step that is skipped, or whose program is missing, is left for a person to run and never counts
// as passed.
func (g *gateRun) step(ctx context.Context, name evidence.CheckName) (evidence.Step, error) {
	command := runner.Configured(g.settings, name)
	owed := manualCommand(g.settings, name, command)
	if g.skips(name) {
		return evidence.Step{Name: name, Mark: evidence.Skip, Detail: "skipped: " + g.request.Reason, Owed: owed}, nil
	}
	if command == "" {
		if name == evidence.CheckSmoke && len(g.settings.Smoke.Probes) > 0 {
			g.snapshot.Note("notch knows no command that starts the server, so none of its endpoints was requested. "+
				"Set smoke.start in %s, and run the gate again.", config.FileName)
		}
		return evidence.NotConfigured(name), nil
	}
	run := g.run
	if name == evidence.CheckE2E {
		run = g.runE2E
	}
	result, err := run(ctx, name, command)
	step := result.Step()
	step.Name = name
	if result.Name != name {
		step.Detail = string(result.Name) + ": " + step.Detail
	}
	if result.Missing {
		step.Mark, step.Owed = evidence.Skip, owed
	}
	return step, err
}

// manualCommand returns what a person must run in the step's place. It goes on record, so its secrets are masked.
func manualCommand(settings config.Settings, name evidence.CheckName, command string) string {
	text := cmp.Or(shell.Mask(command), "whatever tries step "+string(name))
	if smoke := settings.Smoke; name == evidence.CheckSmoke && command != "" {
		text += fmt.Sprintf("  # then, on port %d: /health, /api/health or /healthz must give 200", smoke.Port)
		for _, probe := range smoke.Probes {
			statuses := strings.ReplaceAll(strings.Trim(fmt.Sprint(probe.Status), "[]"), " ", " or ")
			text += fmt.Sprintf("; %s must give %s", shell.Mask(probe.Path), statuses)
		}
	}
	if name == evidence.CheckE2E {
		commands := []string{shell.Mask(settings.Checks.E2ESetup), text, shell.Mask(settings.Checks.E2ETeardown)}
		text = strings.Join(slices.DeleteFunc(commands, func(c string) bool { return c == "" }), "; ")
	}
	return text
}

// runE2E runs the E2E tests after their set-up. The tear-down runs whatever happens, an interrupt included.
func (g *gateRun) runE2E(
	ctx context.Context, name evidence.CheckName, command string,
) (result evidence.Result, err error) {
	if teardown := g.settings.Checks.E2ETeardown; teardown != "" {
		defer func() {
			down, downErr := g.run(context.WithoutCancel(ctx), evidence.E2ETeardown, teardown)
			if err == nil {
				err = downErr
			}
			if down.Outcome() != evidence.Passed && !result.Missing {
				g.snapshot.Note("%s failed, so something may be left running.", evidence.E2ETeardown)
			}
		}()
	}
	if setup := g.settings.Checks.E2ESetup; setup != "" {
		result, err = g.run(ctx, evidence.E2ESetup, setup)
		if err != nil || result.Outcome() != evidence.Passed {
			return result, err
		}
	}
	return g.run(ctx, name, command)
}

func (g *gateRun) run(ctx context.Context, name evidence.CheckName, command string) (evidence.Result, error) {
	run, err := g.place.Run(ctx, evidence.Check{Name: name, Command: command}, 0)
	if err == nil {
		err = g.rerun.Judge(ctx, g.snapshot, &run)
	}
	g.keep(run)
	return run.Recorded, err
}

// requireOwedTests fails a passing test step if a test that was landed failing was not seen to pass.
func (g *gateRun) requireOwedTests(steps []evidence.Step) {
	unpaid := g.rerun.Unpaid().Among(g.snapshot.Standing().Owed)
	for i, step := range steps {
		if step.Name == evidence.CheckTest && step.Mark == evidence.Pass && !unpaid.IsZero() {
			steps[i].Mark = evidence.Fail
			steps[i].Detail = "owed, and not seen to pass: " + prose.SomeOf(unpaid.Shown())
		}
	}
}

// keep records a command's result, and its output if it did not pass.
func (g *gateRun) keep(run runner.Result) {
	g.results = append(g.results, run.Recorded)
	if run.Report.Outcome != reply.OutcomePassed {
		g.failures = append(g.failures, run.Report)
	}
}

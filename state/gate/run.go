package gate

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/internal/prose"
	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/config"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/local"
	"github.com/notch/notch/state/internal/reply"
	"github.com/notch/notch/state/internal/runner"
	"github.com/notch/notch/state/internal/store"
	"github.com/notch/notch/state/internal/worktree"
)

// gateRun is one run of the final gate, in one tree.
type gateRun struct {
	worktree.CheckTree
	request GateRequest
	results []flow.Result
	// failures keeps the output of what did not pass.
	failures []reply.Check
}

// allSteps runs the gate on home's commit, and returns the event that records it.
func (g *gateRun) allSteps(ctx context.Context) (flow.Event, error) {
	s := g.Snapshot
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
	if s.UsesWorktrees() {
		defer g.RemoveTree(ctx)
	}
	code, err := g.prepareTree(ctx, head)
	if err != nil {
		return flow.Event{}, err
	}
	if err := g.setUp(ctx); err != nil {
		return flow.Event{}, err
	}
	steps := make([]flow.Step, len(s.Workflow.Gate))
	for i, name := range s.Workflow.Gate {
		steps[i], err = g.step(ctx, name)
		if err != nil {
			return flow.Event{}, err
		}
	}
	final := flow.Conclude(steps)
	final.Reviewed = s.Workflow.GateReview != nil
	return flow.Event{Kind: flow.Gated, Code: code, Checks: g.results, Final: &final, Reason: g.request.Reason}, nil
}

// requireRunnable returns home's head, or refuses a run that could not be recorded or could not pass.
func (g *gateRun) requireRunnable(ctx context.Context) (git.Head, error) {
	s := g.Snapshot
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
	if s.Settings.Checks.Test == "" && !g.skips(flow.CheckTest) {
		return head, fault.Refused(errcode.NoChecks,
			"a gate without tests is never a pass: set checks.test in notch.toml").WithFix("notch init --test COMMAND")
	}
	return head, nil
}

func (g *gateRun) skips(name flow.CheckName) bool {
	return slices.Contains(g.request.Skip, reply.Gate(name))
}

func requireCleanHome(ctx context.Context, s *store.Snapshot, head git.Head) error {
	dirty, err := worktree.UncommittedCode(ctx, s, head)
	if err != nil || len(dirty) == 0 {
		return err
	}
	return fault.Refused(errcode.DirtyTree,
		"without worktrees the gate runs in home, where these are uncommitted: %s. Commit them, or move them aside",
		prose.SomeOf(dirty)).WithFix("notch gate")
}

// prepareTree gives the gate a tree that holds home's commit and nothing else.
func (g *gateRun) prepareTree(ctx context.Context, head git.Head) (*flow.Code, error) {
	if g.Snapshot.UsesWorktrees() {
		if err := g.AddTree(ctx, head.Commit); err != nil {
			return nil, err
		}
	} else if err := requireCleanHome(ctx, g.Snapshot, head); err != nil {
		return nil, err
	}
	scope, err := worktree.SnapshotScope(g.Snapshot, g.Tree, local.State{}, nil, head.Commit)
	if err != nil {
		return nil, err
	}
	files, err := worktree.TakeSnapshot(ctx, g.Tree, scope)
	if err != nil {
		return nil, err
	}
	commit := flow.Hash(head.Commit)
	return &flow.Code{Tree: flow.Hash(files.Code), Snapshot: flow.Hash(files.Whole), Head: commit, Base: commit}, nil
}

// setUp copies in the files that a worktree needs, and runs setup.
func (g *gateRun) setUp(ctx context.Context) error {
	if g.Snapshot.UsesWorktrees() {
		if err := worktree.CopyIn(g.Snapshot, g.Tree, worktree.GateID); err != nil {
			return err
		}
	}
	command := g.Snapshot.Settings.Checks.Setup
	if command == "" {
		return nil
	}
	result, err := g.run(ctx, flow.CheckSetup, command)
	if err != nil || result.Outcome() == flow.Passed {
		return err
	}
	refusal := fault.Refused(errcode.CheckFailed, "setup failed, so the gate did not run").WithFix("notch gate")
	return reply.Detailed(refusal, reply.ErrorDetails{Checks: g.failures})
}

// step runs one step. One that applies and cannot run here is owed, never passed.
func (g *gateRun) step(ctx context.Context, name flow.CheckName) (flow.Step, error) {
	command := runner.Configured(g.Snapshot.Settings, name)
	owed := byHand(g.Snapshot.Settings, name, command)
	if g.skips(name) {
		return flow.Step{Name: name, Mark: flow.Skip, Detail: "skipped: " + g.request.Reason, Owed: owed}, nil
	}
	if command == "" {
		return flow.NotConfigured(name), nil
	}
	run := g.run
	if name == flow.CheckE2E {
		run = g.runE2E
	}
	result, err := run(ctx, name, command)
	step := result.Step()
	step.Name = name
	if result.Name != name {
		step.Detail = string(result.Name) + ": " + step.Detail
	}
	if result.Missing {
		step.Mark, step.Owed = flow.Skip, owed
	}
	return step, err
}

// byHand returns what a person must run in the step's place. It goes on record, so its secrets are masked.
func byHand(settings config.Settings, name flow.CheckName, command string) string {
	text := cmp.Or(shell.Mask(command), "whatever tries step "+string(name))
	if smoke := settings.Smoke; name == flow.CheckSmoke && command != "" {
		text += fmt.Sprintf("  # then, on port %d: /health, /api/health or /healthz must give 200", smoke.Port)
		for _, probe := range smoke.Probes {
			statuses := strings.ReplaceAll(strings.Trim(fmt.Sprint(probe.Status), "[]"), " ", " or ")
			text += fmt.Sprintf("; %s must give %s", shell.Mask(probe.Path), statuses)
		}
	}
	if name == flow.CheckE2E {
		commands := []string{shell.Mask(settings.Checks.E2ESetup), text, shell.Mask(settings.Checks.E2ETeardown)}
		text = strings.Join(slices.DeleteFunc(commands, func(c string) bool { return c == "" }), "; ")
	}
	return text
}

// runE2E runs the E2E tests after their set-up. The tear-down runs whatever happens, an interrupt included.
func (g *gateRun) runE2E(ctx context.Context, name flow.CheckName, command string) (result flow.Result, err error) {
	if teardown := g.Snapshot.Settings.Checks.E2ETeardown; teardown != "" {
		defer func() {
			down, downErr := g.run(context.WithoutCancel(ctx), flow.E2ETeardown, teardown)
			if err == nil {
				err = downErr
			}
			if down.Outcome() != flow.Passed && !result.Missing {
				g.Snapshot.Note("%s failed, so something may be left running.", flow.E2ETeardown)
			}
		}()
	}
	if setup := g.Snapshot.Settings.Checks.E2ESetup; setup != "" {
		result, err = g.run(ctx, flow.E2ESetup, setup)
		if err != nil || result.Outcome() != flow.Passed {
			return result, err
		}
	}
	return g.run(ctx, name, command)
}

func (g *gateRun) run(ctx context.Context, name flow.CheckName, command string) (flow.Result, error) {
	check := flow.Check{Name: name, Command: command}
	run, err := runner.Run(ctx, g.Snapshot, g.Tree, worktree.GateID, check, g.Snapshot.Settings, 0)
	g.results = append(g.results, run.Recorded)
	if run.Report.Outcome != reply.OutcomePassed {
		g.failures = append(g.failures, run.Report)
	}
	return run.Recorded, err
}

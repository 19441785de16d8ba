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
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/local"
	"github.com/notch/notch/state/internal/reply"
	"github.com/notch/notch/state/internal/runner"
	"github.com/notch/notch/state/internal/store"
	"github.com/notch/notch/state/internal/worktree"
)

// finalRun is one run of the final gate, in one tree.
type finalRun struct {
	worktree.CheckTree
	results []flow.Result
	// failures keeps the output of what did not pass.
	failures []reply.Check
}

func runFinalGate(ctx context.Context, s *store.Snapshot, request GateRequest) (e flow.Event, failures []reply.Check, err error) {
	if err := s.Repo.RequireWriter(ctx); err != nil {
		return e, nil, err
	}
	head, err := s.Repo.HomeHead(ctx)
	if err != nil {
		return e, nil, err
	}
	if err := s.RequireEditable(ctx); err != nil {
		return e, nil, err
	}
	if s.Settings.Checks.Test == "" && !slices.Contains(request.Skip, reply.Gate(flow.CheckTest)) {
		return e, nil, fault.Refused(errcode.NoChecks, "a gate without tests is never a pass: set checks.test in notch.toml").WithFix("notch init --test COMMAND")
	}
	unlock, taken, err := s.Repo.TryLock(s.Local.GateLock())
	if err != nil {
		return e, nil, err
	}
	if !taken {
		return e, nil, fault.Busy(errcode.Claimed, "the final gate is already running").WithFix("notch status")
	}
	defer unlock()
	run := &finalRun{CheckTree: worktree.GateTree(s)}
	if s.UsesWorktrees() {
		defer run.RemoveTree(ctx)
	}
	code, err := run.prepare(ctx, head)
	if err != nil {
		return e, nil, err
	}
	steps := make([]flow.Step, len(s.Workflow.Gate))
	for i, name := range s.Workflow.Gate {
		if steps[i], err = run.step(ctx, name, request); err != nil {
			return e, nil, err
		}
	}
	final := flow.Conclude(steps)
	final.Reviewed = s.Workflow.GateReview != nil
	return flow.Event{Kind: flow.Gated, Code: code, Checks: run.results, Final: &final, Reason: request.Reason}, run.failures, nil
}

func requireCleanHome(ctx context.Context, s *store.Snapshot, head git.Head) error {
	dirty, err := worktree.UncommittedCode(ctx, s, head)
	if err != nil || len(dirty) == 0 {
		return err
	}
	return fault.Refused(errcode.DirtyTree, "without worktrees the gate runs in home, where these are uncommitted: %s. Commit them, or move them aside", prose.SomeOf(dirty)).WithFix("notch gate")
}

// prepare gives the gate a tree that holds home's commit and nothing else, and runs setup there.
func (f *finalRun) prepare(ctx context.Context, head git.Head) (*flow.Code, error) {
	if f.Snapshot.UsesWorktrees() {
		if err := f.AddTree(ctx, head.Commit); err != nil {
			return nil, err
		}
	} else if err := requireCleanHome(ctx, f.Snapshot, head); err != nil {
		return nil, err
	}
	scope, err := worktree.SnapshotScope(f.Snapshot, f.Tree, local.State{}, nil, head.Commit)
	if err != nil {
		return nil, err
	}
	snapshot, err := worktree.TakeSnapshot(ctx, f.Tree, scope)
	if err == nil && f.Snapshot.UsesWorktrees() {
		err = worktree.CopyIn(f.Snapshot, f.Tree, worktree.GateID)
	}
	if command := f.Snapshot.Settings.Checks.Setup; err == nil && command != "" {
		var setup flow.Result
		if setup, err = f.run(ctx, flow.CheckSetup, command); err == nil && setup.Outcome() != flow.Passed {
			err = reply.Detailed(fault.Refused(errcode.CheckFailed, "setup failed, so the gate did not run").WithFix("notch gate"), reply.ErrorDetails{Checks: f.failures})
		}
	}
	commit := flow.Hash(head.Commit)
	return &flow.Code{Tree: flow.Hash(snapshot.Code), Snapshot: flow.Hash(snapshot.Whole), Head: commit, Base: commit}, err
}

// step runs one step. One that applies and cannot run here is owed, never passed.
func (f *finalRun) step(ctx context.Context, name flow.CheckName, request GateRequest) (flow.Step, error) {
	command := runner.Configured(f.Snapshot.Settings, name)
	if command == "" && !slices.Contains(request.Skip, reply.Gate(name)) {
		return flow.NotConfigured(name), nil
	}
	byHand := f.byHand(name, command)
	if slices.Contains(request.Skip, reply.Gate(name)) {
		return flow.Step{Name: name, Mark: flow.Skip, Detail: "skipped: " + request.Reason, Owed: byHand}, nil
	}
	run := f.run
	if name == flow.CheckE2E {
		run = f.runE2E
	}
	result, err := run(ctx, name, command)
	step := result.Step()
	if step.Name = name; result.Name != name {
		step.Detail = string(result.Name) + ": " + step.Detail
	}
	if result.Missing {
		step.Mark, step.Owed = flow.Skip, byHand
	}
	return step, err
}

// byHand returns what a person must run in the step's place. It goes on record, so its secrets are masked.
func (f *finalRun) byHand(name flow.CheckName, command string) string {
	byHand := cmp.Or(shell.Mask(command), "whatever tries step "+string(name))
	if smoke := f.Snapshot.Settings.Smoke; name == flow.CheckSmoke && command != "" {
		byHand += fmt.Sprintf("  # then, on port %d: /health, /api/health or /healthz must give 200", smoke.Port)
		for _, probe := range smoke.Probes {
			statuses := strings.ReplaceAll(strings.Trim(fmt.Sprint(probe.Status), "[]"), " ", " or ")
			byHand += fmt.Sprintf("; %s must give %s", shell.Mask(probe.Path), statuses)
		}
	}
	if name == flow.CheckE2E {
		commands := []string{shell.Mask(f.Snapshot.Settings.Checks.E2ESetup), byHand, shell.Mask(f.Snapshot.Settings.Checks.E2ETeardown)}
		byHand = strings.Join(slices.DeleteFunc(commands, func(c string) bool { return c == "" }), "; ")
	}
	return byHand
}

// runE2E runs the E2E tests after their set-up. The tear-down runs whatever happens, an interrupt included.
func (f *finalRun) runE2E(ctx context.Context, name flow.CheckName, command string) (result flow.Result, err error) {
	if teardown := f.Snapshot.Settings.Checks.E2ETeardown; teardown != "" {
		defer func() {
			down, downErr := f.run(context.WithoutCancel(ctx), flow.E2ETeardown, teardown)
			if err == nil {
				err = downErr
			}
			if down.Outcome() != flow.Passed && !result.Missing {
				f.Snapshot.Note("%s failed, so something may be left running.", flow.E2ETeardown)
			}
		}()
	}
	if setup := f.Snapshot.Settings.Checks.E2ESetup; setup != "" {
		if result, err = f.run(ctx, flow.E2ESetup, setup); err != nil || result.Outcome() != flow.Passed {
			return result, err
		}
	}
	return f.run(ctx, name, command)
}

func (f *finalRun) run(ctx context.Context, name flow.CheckName, command string) (flow.Result, error) {
	run, err := runner.Run(ctx, f.Snapshot, f.Tree, worktree.GateID, flow.Check{Name: name, Command: command}, f.Snapshot.Settings, 0)
	if f.results = append(f.results, run.Recorded); run.Report.Outcome != reply.OutcomePassed {
		f.failures = append(f.failures, run.Report)
	}
	return run.Recorded, err
}

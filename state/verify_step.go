package state

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/plan"
)

// tryStep runs the commands of one numbered step, and succeeds if each ends as the step expects. It records nothing.
func (w *workspace) tryStep(ctx context.Context, request VerifyRequest) (*Transition, error) {
	if err := w.progress.RequireStage(flow.StageName(request.Stage)); err != nil {
		return nil, err
	}
	runs, err := w.runsOfStep(request.Step)
	if err != nil {
		return nil, err
	}
	settings, err := w.configuredChecks()
	if err != nil {
		return nil, err
	}
	result := w.transition(w.task.ID)
	for _, run := range runs {
		ran, err := w.runCheck(ctx, w.tree, w.task.ID, flow.Check{Name: flow.CheckRun, Command: run.Command, Prints: run.Literal}, settings, 0)
		if err != nil {
			return nil, err
		}
		why := unexpected(run, ran.result)
		ran.report.Tail, ran.report.Expected = ran.tail, why == "" && run.Fails
		if result.Checks = append(result.Checks, ran.report); why != "" {
			refusal := fault.New(fault.Refused, "check_failed", "step %d %s. No attempt is spent", run.Step, why).WithFix("notch verify %s --step %d", w.task.ID, run.Step)
			return nil, detailed(refusal, ErrorDetails{Task: &result.Task, Checks: result.Checks})
		}
	}
	w.note("Step %d ended as expected. Only `verify` without --step moves the task on.", runs[0].Step)
	return result, nil
}

func (w *workspace) runsOfStep(typed string) ([]plan.Run, error) {
	number, _ := strconv.Atoi(strings.TrimSpace(strings.TrimPrefix(strings.ToLower(typed), "step")))
	runs := slices.DeleteFunc(w.task.Runs(), func(run plan.Run) bool { return run.Kind != plan.RunCheck || run.Step == 0 })
	var runnable []string
	for _, run := range runs {
		runnable = append(runnable, strconv.Itoa(run.Step))
	}
	if runs = slices.DeleteFunc(runs, func(run plan.Run) bool { return run.Step != number }); len(runs) > 0 {
		return runs, nil
	}
	return nil, fault.New(fault.BadInput, "unknown_step", "task %s has no step %s with a command that notch runs. Those that have one: %s",
		w.task.ID, typed, cmp.Or(someOf(slices.Compact(runnable)), "none")).WithFix("notch verify %s", w.task.ID)
}

// unexpected says how a result differs from what its step expects, or returns "".
func unexpected(run plan.Run, result flow.Result) string {
	switch passed := result.Outcome() == flow.Passed; {
	case result.TimedOut:
		return "timed out"
	case result.Missing && result.Exit == commandNotFound:
		return "could not run at all"
	case run.Fails && result.Exit == 0:
		return "is expected to fail, and exited 0"
	case result.Unprinted && (run.Fails || result.Exit == 0):
		return "did not print " + strconv.Quote(run.Literal)
	case !run.Fails && !passed:
		return "is expected to pass, and did not"
	}
	return ""
}

// commandNotFound is the shell's exit status for a program that is not there.
const commandNotFound = 127

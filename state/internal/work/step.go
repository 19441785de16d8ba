package work

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/prose"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/describe"
	"github.com/notch/notch/state/internal/flow/evidence"
	"github.com/notch/notch/state/internal/flow/workflow"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/reply"
	"github.com/notch/notch/state/internal/workspace"
)

// tryStep runs the commands of one numbered step, and succeeds if each ends as the step expects. It records nothing.
func tryStep(ctx context.Context, w *workspace.Workspace, request VerifyRequest) (*reply.Transition, error) {
	if err := w.State.RequireStage(workflow.StageName(request.Stage)); err != nil {
		return nil, err
	}
	runs, err := runsOfStep(w, request.Step)
	if err != nil {
		return nil, err
	}
	settings, err := configuredChecks(ctx, w)
	if err != nil {
		return nil, err
	}
	place := newPlace(w, settings)
	defer place.close()
	result := describe.Transition(w.Snapshot, w.Task.ID)
	for _, run := range runs {
		c := evidence.Check{Name: evidence.CheckRun, Command: run.Command, Prints: run.Literal}
		ran, err := place.run(ctx, c, 0)
		if err != nil {
			return nil, err
		}
		why := unexpected(run, ran.Recorded)
		ran.Report.Tail = ran.Tail
		ran.Report.Expected = why == "" && run.Fails
		result.Checks = append(result.Checks, ran.Report)
		if why != "" {
			refusal := fault.Refused(errcode.CheckFailed, "step %d %s. No attempt is spent", run.Step, why).
				WithFix("notch verify %s --step %d", w.Task.ID, run.Step)
			return nil, reply.Detailed(refusal, reply.ErrorDetails{Task: &result.Task, Checks: result.Checks})
		}
	}
	w.Snapshot.Note("Step %d ended as expected. Only `verify` without --step moves the task on.", runs[0].Step)
	return result, nil
}

func runsOfStep(w *workspace.Workspace, typed string) ([]plan.Run, error) {
	number, _ := strconv.Atoi(strings.TrimSpace(strings.TrimPrefix(strings.ToLower(typed), "step")))
	var runs []plan.Run
	var runnable []string
	for _, run := range w.Task.Runs() {
		if run.Kind != plan.RunCheck || run.Step == 0 {
			continue
		}
		runnable = append(runnable, strconv.Itoa(run.Step))
		if run.Step == number {
			runs = append(runs, run)
		}
	}
	if len(runs) > 0 {
		return runs, nil
	}
	return nil, fault.BadInput(errcode.UnknownStep,
		"task %s has no step %s with a command that notch runs. Those that have one: %s",
		w.Task.ID, typed, cmp.Or(prose.SomeOf(slices.Compact(runnable)), "none")).WithFix("notch verify %s", w.Task.ID)
}

// unexpected says how a result differs from what its step expects, or returns "".
func unexpected(run plan.Run, result evidence.Result) string {
	switch {
	case result.TimedOut:
		return "timed out"
	case result.Missing && result.Exit == commandNotFound:
		return "could not run at all"
	case run.Fails && result.Exit == 0:
		return "is expected to fail, and exited 0"
	case result.Unprinted && (run.Fails || result.Exit == 0):
		return "did not print " + strconv.Quote(run.Literal)
	case !run.Fails && result.Outcome() != evidence.Passed:
		return "is expected to pass, and did not"
	}
	return ""
}

// commandNotFound is the shell's exit status for a program that is not there.
const commandNotFound = 127

package driver

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/notch/notch/cmd/internal/driver/preset"
	"github.com/notch/notch/internal/usage"
	"github.com/notch/notch/state"
	"github.com/notch/notch/state/drive"
	"github.com/notch/notch/state/errcode"
)

// countCall counts one more call, or says why no agent may start.
func (d *driver) countCall(ctx context.Context) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if err := d.requireBudget(); err != nil {
		return err
	}
	d.mutex.Lock()
	defer d.mutex.Unlock()
	if d.MaxCalls > 0 && d.outcome.Calls >= d.MaxCalls {
		return &state.Error{
			Exit: state.ExitRefused, Code: errcode.CallCap,
			Message: fmt.Sprintf("the cap of %d agent calls is reached. Nothing is lost", d.MaxCalls),
			Fix:     d.RerunCommand,
		}
	}
	d.outcome.Calls++
	return nil
}

// requireBudget says why no more work may be begun: the run has been stopped, or has spent what it may.
func (d *driver) requireBudget() error {
	d.mutex.Lock()
	stoppedBy, used := d.stoppedBy, d.outcome.Usage
	d.mutex.Unlock()
	var spent string
	switch {
	case stoppedBy != nil:
		return stoppedBy
	case d.Budget > 0 && used.Dollars() >= d.Budget:
		spent = fmt.Sprintf("$%.2f of --budget %v", used.Dollars(), d.Budget)
	case d.MaxTokens > 0 && used.Tokens() >= d.MaxTokens:
		spent = fmt.Sprintf("%d tokens of --max-tokens %d", used.Tokens(), d.MaxTokens)
	default:
		return nil
	}
	return d.stop(&state.Error{
		Exit: state.ExitRefused, Code: errcode.BudgetSpent, Fix: d.RerunCommand,
		Message: "the agents have used " + spent + ". Nothing is lost, and another run may spend as much again",
	})
}

// addUsage adds a call to the run's usage. A call that its host turned away does not count against --max-calls, but its
// tokens and cost do count.
func (d *driver) addUsage(j job, run *agentRun, trouble preset.Trouble) {
	served := trouble == preset.NoTrouble && !run.couldNotResume()
	d.mutex.Lock()
	if !served {
		d.outcome.Calls--
	}
	if served || run.used.Tokens() > 0 || run.used.Dollars() > 0 {
		d.used[j.task] = append(d.used[j.task], run.used)
		d.outcome.Usage = usage.Sum(slices.Concat(slices.Collect(maps.Values(d.used))...)...)
		d.unrecorded[j.task] = append(d.unrecorded[j.task], drive.SpendingAt(j.stage, j.role, run.used))
	}
	for _, command := range run.report.Denied {
		if !slices.Contains(d.outcome.Denied, command) {
			d.outcome.Denied = append(d.outcome.Denied, command)
		}
	}
	total := d.outcome.Usage
	d.mutex.Unlock()
	d.emit(Event{
		Task: j.task, Kind: Returned, Stage: j.stage, Expert: j.expert, Text: j.role,
		Call: run.number, Took: run.ending.Duration, Used: run.used, Total: total,
	})
	if run.failure == nil {
		d.warnOfUncounted(j.role, run.used)
	}
}

func (d *driver) warnOfUncounted(role string, used state.Usage) {
	if d.Budget > 0 && used.CostUSD == nil {
		d.warn("The " + role + " reports no cost, so --budget does not count its calls.")
	}
	if d.MaxTokens > 0 && used.InputTokens == nil && used.OutputTokens == nil {
		d.warn("The " + role + " reports no tokens, so --max-tokens does not count its calls.")
	}
}

// recordSpending puts the task's calls on record, unless no agent of the run has reported anything.
// What cannot be recorded now is tried again after the task's next call, and at the end.
func (d *driver) recordSpending(ctx context.Context, id state.TaskID) {
	d.mutex.Lock()
	calls := d.unrecorded[id]
	isDue := len(calls) > 0 && d.outcome.Usage.Known()
	if isDue {
		delete(d.unrecorded, id)
	}
	d.mutex.Unlock()
	if !isDue {
		return
	}
	if err := d.session.RecordSpending(ctx, id, calls); err != nil {
		d.mutex.Lock()
		defer d.mutex.Unlock()
		d.unrecorded[id] = append(calls, d.unrecorded[id]...)
	}
}

// recordLastSpending records what was paid for and led to no move, also after an interruption.
func (d *driver) recordLastSpending(ctx context.Context) {
	isKnown := func(call drive.Spending) bool { return call.Known() }
	for _, id := range slices.Sorted(maps.Keys(d.unrecorded)) {
		if !slices.ContainsFunc(d.unrecorded[id], isKnown) {
			continue
		}
		if err := d.session.RecordSpending(context.WithoutCancel(ctx), id, d.unrecorded[id]); err != nil {
			d.note("Some usage is in this reply alone, since it could not be recorded: " + refusalOf(err).Message)
		}
	}
}

package driver

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/notch/notch/cmd/internal/driver/preset"
	"github.com/notch/notch/internal/prose"
	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/prompt"
)

// ResultVariable names an agent's result file.
// It is set for every agent, so it also tells that a command runs under one.
const ResultVariable = "NOTCH_RESULT"

// TreeVariable names the folder outside which the agent of a preset may change nothing.
const TreeVariable = "NOTCH_TREE"

// job is the work of one agent.
type job struct {
	task                state.TaskID
	stage               state.Stage
	role, actor, expert string
	dir                 string
	edits               bool
	checks              []string
	brief               prompt.BriefRequest
	// shape is an example of the report that is due, or "". mayFail is true where that may say that the task failed.
	shape   string
	mayFail bool
	// conversation is nil for a reviewer, who always starts fresh.
	conversation *conversation
	effort       *effort
}

func agentFailure(format string, args ...any) error {
	return &state.Error{
		Exit: state.ExitRefused, Code: errcode.AgentFailed,
		Message: fmt.Sprintf(format, args...), Fix: "notch run",
	}
}

func badResult(why string) error { return agentFailure("its result cannot be used: %s", why) }

func errNoResult() error {
	return badResult("it handed in no JSON, and wrote nothing to the file that $NOTCH_RESULT names")
}

// useResult judges what came of an agent's call: its result, or else how it crashed.
type useResult func(result state.Input, crash error) error

// callAndRetry calls an agent and passes the outcome to use. If the agent fails, it calls another, whose brief says
// what went wrong.
func (d *driver) callAndRetry(ctx context.Context, j job, lastRefusal *state.Error, use useResult) error {
	for try := 1; ; try++ {
		j.brief.LastRefusal = describeRefusal(lastRefusal)
		result, err := d.call(ctx, j)
		if err == nil || hasCode(err, errcode.AgentFailed) {
			crash := err
			err = d.requireDesignKept(ctx, j)
			if err == nil {
				d.clearFalseTicks(ctx)
				d.recordSpending(ctx, j.task)
				err = d.retryIfBusy(ctx, func() error { return use(result, crash) })
			}
		}
		if hasCode(err, errcode.BadReport, errcode.TooLarge) {
			err = badResult(refusalOf(err).Message)
		}
		if !hasCode(err, errcode.AgentFailed) || try == maxAgentFailures {
			return err
		}
		lastRefusal = refusalOf(err)
		d.emit(Event{Task: j.task, Kind: Refused, Stage: j.stage, Expert: j.expert, Text: lastRefusal.Message})
	}
}

// describeRefusal gives a refusal as the next agent needs it: what was wrong, and what the failed checks printed.
func describeRefusal(refusal *state.Error) string {
	if refusal == nil {
		return ""
	}
	lines := []string{refusal.Message}
	for _, c := range refusal.Details.Checks {
		if c.Outcome != state.OutcomePassed {
			lines = append(lines, "$ "+c.Command, c.Detail, c.Tail)
		}
	}
	for _, v := range refusal.Details.Violations {
		lines = append(lines, fmt.Sprintf("%s:%d: %s", v.File, v.Line, v.Message))
	}
	lines = slices.DeleteFunc(lines[:min(len(lines), 30)], func(line string) bool { return line == "" })
	return strings.Join(lines, "\n")
}

// call runs one agent to its end, and returns its result. It waits out a host that turns the agent away.
func (d *driver) call(ctx context.Context, j job) (state.Input, error) {
	select {
	case d.slots <- struct{}{}:
		defer func() { <-d.slots }()
	case <-ctx.Done():
		return state.Input{}, ctx.Err()
	}
	for {
		d.outage.await(ctx, d.stopped)
		run, err := d.runAgent(ctx, j)
		if err != nil {
			return state.Input{}, err
		}
		trouble := run.trouble()
		d.addUsage(j, run, trouble)
		j.conversation.remember(run, trouble)
		switch {
		case ctx.Err() != nil:
			return state.Input{}, ctx.Err()
		case trouble == preset.Lasting:
			return state.Input{}, d.stop(d.hostRefusal(j, run))
		case trouble == preset.Passing:
			if err := d.waitForHost(j, run); err != nil {
				return state.Input{}, d.stop(err)
			}
		case run.couldNotResume():
			// The host has lost the conversation, which is no failure of the agent's.
		default:
			d.outage.noteSuccess(run.began)
			return run.result, run.failure
		}
	}
}

// hostRefusal says why no agent can be started until a person has seen to the host.
func (d *driver) hostRefusal(j job, run *agentRun) error {
	refusal := &state.Error{Exit: state.ExitBadInput, Code: errcode.HostRefused, Fix: d.RerunCommand}
	problem, cure := "host refuses to work", "See to its login, its model and its version"
	if run.lacksProgram() {
		refusal.Code = errcode.NoAgent
		problem, cure = "command cannot be run", "Install its program, or mend the command"
	}
	refusal.Message = fmt.Sprintf("the %s's %s: %s. %s, and run again. No task is blamed",
		j.role, problem, run.words(), cure)
	return refusal
}

// waitForHost pauses the run after a host has turned an agent away. It returns an error once --wait has run out.
func (d *driver) waitForHost(j job, run *agentRun) error {
	if run.ending.Duration > time.Minute && run.changed && run.used.Tokens() > 0 {
		// The host had come back, so this is a new limit.
		d.outage.noteSuccess(run.began)
	}
	reset := run.report.ResetAfter(time.Now())
	pause := d.outage.noteRefusal(run.began, reset, time.Now())
	switch {
	case pause.tooLong:
		return &state.Error{
			Exit: state.ExitBusy, Code: errcode.HostUnavailable, Fix: d.RerunCommand,
			Message: fmt.Sprintf("the %s's host still turns agents away after --wait %s: %s. "+
				"No task is blamed, and the work so far is kept", j.role, d.Wait, run.words()),
		}
	case !pause.until.IsZero():
		d.emit(Event{Kind: Paused, Text: run.words(), Until: pause.until})
	}
	if pause.isNews {
		d.notifyPaused(run.words(), pause.until)
	}
	return nil
}

// requireDesignKept stops the run if the files that tasks are judged by have been edited in home. notch cannot tell who
// edited them, so it neither undoes the edit nor builds on it.
func (d *driver) requireDesignKept(ctx context.Context, j job) error {
	if j.brief.Planner {
		d.session.AcceptDesign()
		return nil
	}
	edited, err := d.session.EditedDesign(ctx)
	if err != nil || len(edited.Files) == 0 {
		return err
	}
	look := shell.Join(append([]string{"git", "diff", "--"}, edited.Files...)...)
	return d.stop(&state.Error{
		Exit: state.ExitNeedsHuman, Code: errcode.DesignEdited, Fix: d.RerunCommand,
		Message: fmt.Sprintf("%s changed in home while agents were at work, and no agent may change that. "+
			"A person must look at `%s`, and undo what is not theirs: the next run builds on what it finds",
			prose.SomeOf(edited.Files), look),
	})
}

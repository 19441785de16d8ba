package driver

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/notch/notch/internal/process"
	"github.com/notch/notch/state"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/prompt"
)

// ResultVariable names an agent's result file.
// It is set for every agent, so it also tells that a command runs under one.
const ResultVariable = "NOTCH_RESULT"

// job is the work of one agent.
type job struct {
	task                state.TaskID
	stage               state.Stage
	role, actor, expert string
	dir                 string
	edits               bool
	checks              []string
	brief               prompt.BriefRequest
}

func agentFailure(format string, args ...any) error {
	return &state.Error{
		Exit: state.ExitRefused, Code: errcode.AgentFailed,
		Message: fmt.Sprintf(format, args...), Fix: "notch run",
	}
}

func badResult(why string) error { return agentFailure("its result cannot be used: %s", why) }

// useResult judges what came of an agent's call: its result, or else how it crashed.
type useResult func(result state.Input, crash error) error

// callAndRetry calls an agent and hands what came of it to use. If the agent fails, it calls one more, who is told why.
func (d *driver) callAndRetry(ctx context.Context, j job, lastRefusal *state.Error, use useResult) error {
	for try := 1; ; try++ {
		j.brief.LastRefusal = describeRefusal(lastRefusal)
		result, err := d.call(ctx, j)
		if err == nil || hasCode(err, errcode.AgentFailed) {
			d.clearFalseTicks(ctx)
			crash := err
			err = d.retryIfBusy(ctx, func() error { return use(result, crash) })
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

// call runs one agent to its end, and returns what it wrote to its result file.
func (d *driver) call(ctx context.Context, j job) (state.Input, error) {
	select {
	case d.slots <- struct{}{}:
		defer func() { <-d.slots }()
	case <-ctx.Done():
		return state.Input{}, ctx.Err()
	}
	// The folder lies outside .git, where a host's sandbox would not let the agent write.
	folder, err := os.MkdirTemp("", "notch-agent-")
	if err != nil {
		return state.Input{}, err
	}
	defer os.RemoveAll(folder)
	resultFile := filepath.Join(folder, "result.json")
	j.brief.ResultFile = resultFile
	brief, err := prompt.Brief(ctx, d.repo.Core, j.brief)
	if err != nil {
		return state.Input{}, err
	}
	spec := process.Spec{Dir: j.dir, Timeout: d.Timeout, Env: append(slices.Clone(d.session.Env),
		"NOTCH_PLAN="+d.session.Options.Plan, "NOTCH_TASK="+string(j.task), "NOTCH_STAGE="+string(j.stage),
		"NOTCH_ACTOR="+j.actor, "NOTCH_EXPERT="+j.expert, "NOTCH_MODEL="+brief.Model,
		ResultVariable+"="+resultFile, "PWD="+j.dir)}
	if spec.Command, err = d.command(j, brief.Model, resultFile); err != nil {
		return state.Input{}, err
	}
	if spec.Input, err = briefFile(folder, brief.Brief); err != nil {
		return state.Input{}, err
	}
	defer spec.Input.Close()
	if err := d.execute(ctx, j, spec); err != nil {
		return state.Input{}, err
	}
	return readResult(resultFile)
}

func briefFile(folder, brief string) (*os.File, error) {
	name := filepath.Join(folder, "brief.md")
	if err := os.WriteFile(name, []byte(brief), 0o600); err != nil {
		return nil, err
	}
	return os.Open(name)
}

// execute runs the agent's process, and keeps its output.
func (d *driver) execute(ctx context.Context, j job, spec process.Spec) error {
	number, err := d.countCall()
	if err != nil {
		return err
	}
	running, stop := context.WithCancel(ctx)
	defer stop()
	stamp := time.Now().UTC().Format("20060102T150405")
	name := fmt.Sprintf("%s-%d-%s-%s", stamp, number, cmp.Or(j.task, "plan"), j.stage)
	out, err := newTranscript(d.session.Private, name, stop)
	if err != nil {
		return err
	}
	defer out.file.Close()
	event := Event{Task: j.task, Kind: Called, Stage: j.stage, Expert: j.expert, Text: j.role, Call: number}
	d.emit(event)
	var ending process.Ending
	notes, err := d.session.Shielded(ctx, func() (err error) {
		ending, err = process.Run(running, spec, out)
		return err
	})
	event.Kind = Returned
	event.Took = ending.Duration
	d.emit(event)
	d.reportRestored(j, notes)
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case err != nil:
		return err
	case out.flooded():
		return agentFailure("it printed more than 64 MiB, and was stopped. See %s", out.file.Name())
	case ending.TimedOut:
		return agentFailure("it ran out of its %s. See %s", d.Timeout, out.file.Name())
	case ending.Exit != 0:
		return agentFailure("it ended with exit status %d. See %s", ending.Exit, out.file.Name())
	}
	return nil
}

// reportRestored tells of hooks and config that were put back: at once, and in full at the end of the run.
func (d *driver) reportRestored(j job, notes []string) {
	if len(notes) == 0 {
		return
	}
	d.emit(Event{Task: j.task, Kind: Restored, Stage: j.stage, Expert: j.expert, Text: "home's git hooks or config"})
	d.mutex.Lock()
	defer d.mutex.Unlock()
	d.outcome.Notes = append(d.outcome.Notes, notes...)
}

// countCall returns the number of one more call, or refuses it.
func (d *driver) countCall() (int, error) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	if d.MaxCalls > 0 && d.outcome.Calls >= d.MaxCalls {
		return 0, &state.Error{
			Exit: state.ExitRefused, Code: errcode.CallCap,
			Message: fmt.Sprintf("the cap of %d agent calls is reached. Nothing is lost", d.MaxCalls),
			Fix:     d.RerunCommand,
		}
	}
	d.outcome.Calls++
	return d.outcome.Calls, nil
}

// readResult takes a file that is absent or blank as no result.
// It opens nothing but a regular file, since a pipe could block for ever.
func readResult(name string) (state.Input, error) {
	info, err := os.Lstat(name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return state.Input{}, nil
	case err != nil || !info.Mode().IsRegular() || info.Size() > state.MaxInput:
		return state.Input{}, badResult("it must be a plain file of at most 1 MiB")
	}
	data, err := os.ReadFile(name)
	if err != nil {
		return state.Input{}, badResult(err.Error())
	}
	if len(bytes.TrimSpace(data)) == 0 {
		data = nil
	}
	return state.Input{JSON: data}, nil
}

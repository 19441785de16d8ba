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

	"github.com/notch/notch/cmd/internal/driver/preset"
	"github.com/notch/notch/internal/process"
	"github.com/notch/notch/internal/prose"
	"github.com/notch/notch/state"
	"github.com/notch/notch/state/prompt"
)

// The exit statuses that are not an agent's own failure.
const (
	exitTryLater      = 75 // EX_TEMPFAIL
	exitNotExecutable = 126
	exitNotFound      = 127
)

// agentRun is one start of an agent's process, and what came of it.
type agentRun struct {
	number  int
	host    preset.Preset // the zero value for a command that starts none that is known
	model   string
	resumed bool
	began   time.Time
	ending  process.Ending
	report  preset.Report
	// cutOff is true if notch ended it, and changed if it changed a file of its tree.
	cutOff, changed bool
	used            state.Usage
	result          state.Input
	// failure is why the result does not count, or nil.
	failure error
}

// crashed reports whether the process failed. Some hosts exit 0 after an error.
func (run *agentRun) crashed() bool { return run.ending.Exit != 0 || run.report.Failure != "" }

func (run *agentRun) lacksProgram() bool {
	return !run.changed && (run.ending.Exit == exitNotFound || run.ending.Exit == exitNotExecutable)
}

func (run *agentRun) couldNotResume() bool {
	return run.resumed && run.crashed() && !run.cutOff && !run.changed && run.used.Tokens() == 0
}

// trouble says whether the call failed because of the host. Only a known host's output is interpreted.
func (run *agentRun) trouble() preset.Trouble {
	switch {
	case run.ending.Exit == exitTryLater:
		return preset.Passing
	case run.lacksProgram():
		return preset.Lasting
	case run.cutOff && run.report.Conversation == "":
		// Plain-text output that was cut off ends in the agent's own work, which could look like a host's error.
		return preset.NoTrouble
	case run.crashed() && run.host.Name != "":
		return run.report.Trouble()
	}
	return preset.NoTrouble
}

// words returns what the host said last, on one line.
func (run *agentRun) words() string {
	const most = 600
	words := prose.Squeeze(run.report.Words())
	words = strings.TrimRight(strings.ToValidUTF8(words[:min(len(words), most)], ""), ". ")
	return cmp.Or(words, fmt.Sprintf("exit status %d, and nothing was printed", run.ending.Exit))
}

// runAgent starts the job's agent once. Its error is one of notch's own, or says that no agent may be started.
func (d *driver) runAgent(ctx context.Context, j job) (*agentRun, error) {
	if err := d.countCall(ctx); err != nil {
		return nil, err
	}
	folder, release, err := j.conversation.emptyFolder()
	if err != nil {
		return nil, err
	}
	defer release()
	run := &agentRun{}
	spec, resultFile, err := d.prepareAgentRun(ctx, j, run, folder)
	if err != nil {
		return nil, err
	}
	defer spec.Input.Close()
	before := d.session.Stamp(ctx, j.dir)
	if err := d.execute(ctx, j, run, spec); err != nil {
		return nil, err
	}
	run.changed = d.session.Stamp(ctx, j.dir) != before
	run.collect(j, resultFile)
	j.effort.note(run)
	return run, nil
}

// prepareAgentRun writes what the agent needs into its folder, and returns how to start it.
func (d *driver) prepareAgentRun(
	ctx context.Context, j job, run *agentRun, folder string,
) (_ process.Spec, resultFile string, _ error) {
	agent, err := d.agentFor(j.role)
	if err != nil {
		return process.Spec{}, "", err
	}
	call := d.callFor(ctx, agent, j, folder)
	j.brief.ResultFile, j.brief.FinalAnswer = call.ResultFile(), call.Schema != ""
	brief, err := prompt.Brief(ctx, d.repo.Core, j.brief)
	if err != nil {
		return process.Spec{}, "", err
	}
	call.Model = brief.Model
	if j.conversation != nil && j.conversation.model == brief.Model && agent.isPreset() {
		call.Resume = j.conversation.name
	}
	run.host = agent.host
	run.model = brief.Model
	run.resumed = call.Resume != ""
	launch := agent.launch(call)
	if launch.Permissions != "" {
		brief.Brief += "\n## What you may run\n\n" + launch.Permissions + "\n"
	}
	spec := process.Spec{Command: launch.Command, Dir: j.dir, Timeout: d.Timeout}
	spec.Env = append(slices.Clone(d.session.Env),
		"NOTCH_PLAN="+d.session.Options.Plan, "NOTCH_TASK="+string(j.task), "NOTCH_STAGE="+string(j.stage),
		"NOTCH_ACTOR="+j.actor, "NOTCH_EXPERT="+j.expert, "NOTCH_MODEL="+brief.Model,
		ResultVariable+"="+call.ResultFile(), "PWD="+j.dir)
	if agent.isPreset() {
		spec.Env = append(spec.Env, TreeVariable+"="+j.dir, "PATH="+pathWithNotch())
	}
	spec.Input, err = writeInputs(folder, launch, brief.Brief)
	return spec, call.ResultFile(), err
}

// pathWithNotch lets a host's hook, and the agent, find this program where it was started by its path.
func pathWithNotch() string {
	program, err := os.Executable()
	if err != nil {
		return os.Getenv("PATH")
	}
	return os.Getenv("PATH") + string(os.PathListSeparator) + filepath.Dir(program)
}

// writeInputs makes what the launch needs, and returns the brief as an open file.
func writeInputs(folder string, launch preset.Launch, brief string) (*os.File, error) {
	for _, cache := range launch.Folders {
		_ = os.MkdirAll(cache, 0o777) // the toolchain says so, if it cannot do without
	}
	for name, text := range launch.Files {
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			return nil, err
		}
	}
	name := filepath.Join(folder, "brief.md")
	if err := os.WriteFile(name, []byte(brief), 0o600); err != nil {
		return nil, err
	}
	return os.Open(name)
}

// execute runs the agent's process, keeps its output, and reads that.
func (d *driver) execute(ctx context.Context, j job, run *agentRun, spec process.Spec) error {
	number := int(d.agentRuns.Add(1))
	running, stop := context.WithCancel(ctx)
	defer stop()
	run.began = time.Now()
	stamp := run.began.UTC().Format("20060102T150405.000")
	name := fmt.Sprintf("%s-%d-%s-%s", stamp, number, cmp.Or(j.task, "plan"), j.stage)
	out, err := newTranscript(d.session.Private, name, stop)
	if err != nil {
		return err
	}
	defer out.file.Close()
	d.emit(Event{Task: j.task, Kind: Called, Stage: j.stage, Expert: j.expert, Text: j.role, Call: number})
	notes, err := d.session.Shielded(ctx, func() (err error) {
		run.ending, err = process.Run(running, spec, out)
		return err
	})
	run.number = number
	run.cutOff = run.ending.TimedOut || out.isOverLimit()
	run.report = run.host.Read(out.text.Bytes())
	run.failure = d.failureOf(run, out)
	d.reportRestored(j, notes)
	return err
}

// failureOf returns why the run failed, or nil. It quotes only the host's own error: the message may be recorded in a
// journal, and other output may contain secrets.
func (d *driver) failureOf(run *agentRun, out *transcript) error {
	switch {
	case out.isOverLimit():
		return agentFailure("it printed more than 64 MiB, and was stopped. See %s", out.file.Name())
	case run.ending.TimedOut:
		return agentFailure("it ran out of its %s. See %s", d.Timeout, out.file.Name())
	case run.report.Failure != "":
		return agentFailure("its host said: %s. See %s", run.words(), out.file.Name())
	case run.ending.Exit != 0:
		return agentFailure("it ended with exit status %d. See %s", run.ending.Exit, out.file.Name())
	}
	return nil
}

// reportRestored tells of hooks and config that were put back: at once, and in full at the end of the run.
func (d *driver) reportRestored(j job, notes []string) {
	if len(notes) > 0 {
		const what = "home's git hooks or config"
		d.emit(Event{Task: j.task, Kind: Restored, Stage: j.stage, Expert: j.expert, Text: what})
		d.note(notes...)
	}
}

// collect takes the result and the usage. A host's figures come before the agent's own word.
func (run *agentRun) collect(j job, resultFile string) {
	written, err := readResult(resultFile)
	run.result, run.used = written.SplitUsage()
	if run.result.JSON == nil && j.shape != "" {
		run.result.JSON = run.report.Answer
	}
	if run.report.Usage.Known() {
		run.used = run.report.Usage
	}
	if run.resumed && run.report.Cumulative {
		run.used = run.used.Since(j.conversation.total)
	}
	if run.failure == nil {
		run.failure = err
	}
	if run.failure != nil {
		run.result = state.Input{}
	}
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

package driver

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/notch/notch/cmd/internal/driver/permit"
	"github.com/notch/notch/cmd/internal/driver/preset"
	"github.com/notch/notch/internal/process"
	"github.com/notch/notch/state"
	"github.com/notch/notch/state/errcode"
)

// agent is what plays a role: a command of the user's, which may start a known host, or else a host's preset.
type agent struct {
	command string
	host    preset.Preset
}

func (a agent) isPreset() bool { return a.command == "" }

func (a agent) launch(call preset.Call) preset.Launch {
	if a.isPreset() {
		return a.host.Launch(call)
	}
	launch := preset.Launch{Command: a.command}
	if len(call.Grant.Commands) > 0 {
		launch.Permissions = "Beside the checks, the project lets you run: " + strings.Join(call.Grant.Commands, ", ")
	}
	return launch
}

func ownCommand(command string) agent {
	host, _ := preset.StartedBy(command)
	return agent{command: command, host: host}
}

// configured returns notch.toml's command for a role, or else for its last word: "reviewer" also plays "spec-reviewer".
func (d *driver) configured(role string) string {
	for _, key := range []string{role, role[strings.LastIndex(role, "-")+1:]} {
		for name, command := range d.session.Agents {
			if strings.EqualFold(name, key) && command != "" {
				return command
			}
		}
	}
	return ""
}

// agentFor returns the role's own command, or the preset, or the default.
func (d *driver) agentFor(role string) (agent, error) {
	host, hasPreset := preset.Named(d.Preset)
	switch {
	case d.configured(role) != "":
		return ownCommand(d.configured(role)), nil
	case hasPreset:
		return agent{host: host}, nil
	case d.configured("default") != "":
		return ownCommand(d.configured("default")), nil
	}
	return agent{}, &state.Error{
		Exit: state.ExitBadInput, Code: errcode.NoAgent, Fix: d.RerunCommand + " --agent HOST",
		Message: fmt.Sprintf(
			"no agent plays the %s. Name a host (%s), or set default = \"COMMAND\" under [agents] in notch.toml",
			role, strings.Join(preset.Names(), ", ")),
	}
}

// callFor says what the job's agent must be able to do. A command of the user's has its own permissions,
// so its agent is only told of agents.allow.
func (d *driver) callFor(ctx context.Context, a agent, j job, folder string) preset.Call {
	call := preset.Call{
		Dir: j.dir, Edits: j.edits, Folder: folder, Resumable: j.conversation != nil, Getenv: os.Getenv,
	}
	if !a.isPreset() {
		call.Grant.Commands = d.session.Allowed
		return call
	}
	if j.dir != d.session.Options.Dir {
		call.ReadDirs = []string{d.session.Folder}
	}
	if a.host.TakesSchema && j.shape != "" {
		call.Schema = preset.Schema(j.shape, j.mayFail)
	}
	call.Grant = permit.For(permit.Work{
		Dir: j.dir, Files: d.session.Files(ctx, j.dir), Edits: j.edits, Checks: j.checks, Allowed: d.session.Allowed,
	})
	return call
}

// requireAgents refuses, before anything is claimed, a run that would lack an agent.
// A role that depends on the task is known only then.
func (d *driver) requireAgents() error {
	if _, known := preset.Named(d.Preset); d.Preset != "" && !known {
		return &state.Error{
			Exit: state.ExitBadInput, Code: errcode.Usage, Fix: "notch run --help",
			Message: fmt.Sprintf(
				"%q is not a preset; these are: %s. Any other command goes under [agents] in notch.toml",
				d.Preset, strings.Join(preset.Names(), ", ")),
		}
	}
	for _, role := range d.session.Roles {
		_, err := d.agentFor(role)
		dependsOnTask := strings.Contains(role, "{")
		if err != nil && (!dependsOnTask || len(d.session.Agents) == 0) {
			return err
		}
	}
	return nil
}

// requireHost refuses, before anything is claimed, a preset whose program is missing, or that reports no cost when
// --budget is the only limit on spending.
func (d *driver) requireHost() error {
	for _, role := range d.session.Roles {
		a, err := d.agentFor(role)
		if err != nil || !a.isPreset() {
			continue
		}
		if _, found := process.Find(a.host.Name); !found {
			return &state.Error{
				Exit: state.ExitBadInput, Code: errcode.NoAgent, Fix: d.RerunCommand,
				Message: fmt.Sprintf("%s: command not found. Install it, or add its folder to PATH, and run again",
					a.host.Name),
			}
		}
		if d.Budget > 0 && d.MaxTokens == 0 && !a.host.ReportsCost {
			return &state.Error{
				Exit: state.ExitBadInput, Code: errcode.Usage, Fix: d.RerunCommand + " --max-tokens N",
				Message: a.host.Name + " reports tokens and no cost, so --budget would never stop it",
			}
		}
	}
	return nil
}

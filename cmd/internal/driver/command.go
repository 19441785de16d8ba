package driver

import (
	"fmt"
	"strings"

	"github.com/notch/notch/cmd/internal/driver/preset"
	"github.com/notch/notch/state"
	"github.com/notch/notch/state/errcode"
)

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

// command returns the command line of the job's agent: its role's own, or the preset's, or the default.
func (d *driver) command(j job, model, resultFile string) (string, error) {
	host, hasPreset := preset.Named(d.Preset)
	switch {
	case d.configured(j.role) != "":
		return d.configured(j.role), nil
	case hasPreset:
		call := preset.Call{Model: model, Dir: j.dir, ResultFile: resultFile, Edits: j.edits, Checks: j.checks}
		if j.dir != d.session.Options.Dir {
			call.ReadDirs = []string{d.session.Folder}
		}
		return host.Command(call), nil
	case d.configured("default") != "":
		return d.configured("default"), nil
	}
	return "", &state.Error{
		Exit: state.ExitBadInput, Code: errcode.NoAgent, Fix: d.RerunCommand + " --agent HOST",
		Message: fmt.Sprintf(
			"no agent plays the %s. Name a host (%s), or set default = \"COMMAND\" under [agents] in notch.toml",
			j.role, strings.Join(preset.Names(), ", ")),
	}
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
		_, err := d.command(job{role: role}, "", "")
		dependsOnTask := strings.Contains(role, "{")
		if err != nil && (!dependsOnTask || len(d.session.Agents) == 0) {
			return err
		}
	}
	return nil
}

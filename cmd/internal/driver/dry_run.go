package driver

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	"github.com/notch/notch/state"
	"github.com/notch/notch/state/query"
)

// DryRunResult is what a run would do.
type DryRunResult struct {
	state.Reply
	Workflow string `json:"workflow"`
	Jobs     int    `json:"jobs"`
	// Waves holds the open tasks, in layers that can run side by side.
	Waves  [][]state.TaskID `json:"waves"`
	Agents []RoleCommand    `json:"agents"`
}

// RoleCommand is the command that plays a role.
type RoleCommand struct {
	Role    string `json:"role"`
	Command string `json:"command"`
	// Files holds, by their paths, those that are written for the command to read.
	Files map[string]string `json:"files,omitempty"`
}

// DryRun says what Run would do. It starts no agent and changes nothing.
func DryRun(ctx context.Context, repo *state.Repo, request Request) (*DryRunResult, error) {
	d, err := begin(ctx, repo, request)
	if err != nil {
		return nil, err
	}
	defer d.session.End()
	waves, err := query.Waves(d.repo.Core)
	if err != nil {
		return nil, err
	}
	r := &DryRunResult{
		Reply:    state.Reply{Plan: d.session.Plan, Next: []string{d.RerunCommand}},
		Workflow: d.session.Workflow, Jobs: d.Jobs, Waves: waves.Waves,
	}
	if d.Task != "" {
		r.Waves = [][]state.TaskID{{d.Task}}
	}
	if !d.session.SideBySide {
		r.Jobs = 1
	}
	r.Agents, err = d.roleCommands(ctx, slices.Concat(r.Waves...))
	return r, err
}

// roleCommands gives each role's command as it would be for the first of the tasks.
func (d *driver) roleCommands(ctx context.Context, tasks []state.TaskID) ([]RoleCommand, error) {
	var first state.TaskID
	if len(tasks) > 0 {
		first = tasks[0]
	}
	preview, err := d.session.Preview(first)
	if err != nil {
		return nil, err
	}
	var commands []RoleCommand
	for _, a := range preview.Roles {
		agent, err := d.agentFor(a.Role)
		if err != nil {
			commands = append(commands, RoleCommand{Role: a.Role})
			continue
		}
		j := jobOf(&a)
		if !a.Judges {
			j.conversation = &conversation{}
		}
		call := d.callFor(ctx, agent, j, filepath.Join(os.TempDir(), "notch-agent-N"))
		call.Model = a.Task.Model
		launch := agent.launch(call)
		commands = append(commands, RoleCommand{Role: a.Role, Command: launch.Command, Files: launch.Files})
	}
	return commands, nil
}

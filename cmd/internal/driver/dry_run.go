package driver

import (
	"context"
	"strings"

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
	for _, role := range d.session.Roles {
		edits := !strings.Contains(role, "review")
		command, _ := d.command(job{role: role, dir: d.session.Options.Dir, edits: edits}, "", "")
		r.Agents = append(r.Agents, RoleCommand{Role: role, Command: command})
	}
	return r, nil
}

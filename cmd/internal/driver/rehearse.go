package driver

import (
	"strings"

	"github.com/notch/notch/state"
)

// Rehearsal is what a run would do.
type Rehearsal struct {
	state.Reply
	Workflow string `json:"workflow"`
	Jobs     int    `json:"jobs"`
	// Waves holds the open tasks, in layers that can run side by side.
	Waves  [][]state.TaskID `json:"waves"`
	Agents []Casting        `json:"agents"`
}

// Casting is the command that plays a role.
type Casting struct {
	Role    string `json:"role"`
	Command string `json:"command"`
}

// Rehearse says what Run would do. It starts no agent and changes nothing.
func Rehearse(repo *state.Repo, request Request) (*Rehearsal, error) {
	d, err := begin(repo, request)
	if err != nil {
		return nil, err
	}
	defer d.shift.End()
	waves, err := d.repo.Waves()
	if err != nil {
		return nil, err
	}
	r := &Rehearsal{Reply: state.Reply{Plan: d.shift.Plan, Next: []string{d.Again}}, Workflow: d.shift.Workflow, Jobs: d.Jobs, Waves: waves.Waves}
	if d.Task != "" {
		r.Waves = [][]state.TaskID{{d.Task}}
	}
	if !d.shift.SideBySide {
		r.Jobs = 1
	}
	for _, role := range d.shift.Roles {
		command, _ := d.command(job{role: role, dir: d.shift.Options.Dir, edits: !strings.Contains(role, "review")}, "", "")
		r.Agents = append(r.Agents, Casting{Role: role, Command: command})
	}
	return r, nil
}

package driver

import (
	"strings"

	"github.com/notch/notch/state"
	"github.com/notch/notch/state/query"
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
	defer d.session.End()
	waves, err := query.Waves(d.repo.Core)
	if err != nil {
		return nil, err
	}
	r := &Rehearsal{
		Reply: state.Reply{Plan: d.session.Plan, Next: []string{d.Again}}, Workflow: d.session.Workflow, Jobs: d.Jobs,
		Waves: waves.Waves,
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
		r.Agents = append(r.Agents, Casting{Role: role, Command: command})
	}
	return r, nil
}

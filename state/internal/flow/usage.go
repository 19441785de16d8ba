package flow

import (
	"errors"
	"slices"

	"github.com/notch/notch/internal/usage"
	"github.com/notch/notch/state/internal/flow/workflow"
)

// Spent records one call of an agent. A task's journal has it while the task is in flight, and the plan's otherwise.
const Spent Kind = "spent"

// Spending is what one call of an agent used, and for which stage.
type Spending struct {
	Stage workflow.StageName `json:"stage"`
	Role  string             `json:"role"`
	usage.Usage
}

func requireSpending(e Event) error {
	switch {
	case e.Usage == nil:
		return errIncomplete
	case !e.Usage.Valid():
		return errors.New("it has a figure that no call can have")
	}
	return nil
}

// spend records an agent's usage. The task does not move, so Last keeps the previous event, and only its Seq and
// Version advance.
func (t Task) spend(e Event) (Task, Event, error) {
	if err := requireSpending(e); err != nil {
		return t, e, err
	}
	if !t.InFlight() {
		return t, e, t.RequireActive()
	}
	e.Status, e.Stage = t.Status, t.Stage
	t.Used = append(slices.Clip(t.Used), e.Usage.Usage)
	t.Last.Seq, t.Last.Version = e.Seq, e.Version
	return t, e, nil
}

func (p *Plan) spend(e Event) error {
	if err := requireSpending(e); err != nil {
		return err
	}
	if p.Used == nil {
		p.Used = map[string][]usage.Usage{}
	}
	p.Used[e.Task] = append(p.Used[e.Task], e.Usage.Usage)
	return nil
}

// UsageOf returns all that agents have used for the task, or for the plan as a whole if that has no ID.
func (p *Plan) UsageOf(t Task) usage.Usage { return usage.Sum(slices.Concat(t.Used, p.Used[t.ID])...) }

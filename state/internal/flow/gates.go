package flow

import (
	"slices"

	"github.com/notch/notch/state/internal/flow/evidence"
	"github.com/notch/notch/state/internal/flow/workflow"
)

// asks reports whether the stage has the task run a check of that name.
func (t Task) asks(stage *workflow.Stage, name evidence.CheckName) bool {
	names := t.Track.ChecksAt(stage)
	if t.Rules >= ProofRules {
		names = evidence.WithImpliedChecks(names)
	}
	return slices.Contains(names, name) || name.IsOwn() && slices.Contains(names, evidence.OwnChecks)
}

// RequireGate refuses a gate that neither the task's workflow nor the project has.
func (t Task) RequireGate(gate workflow.Gate, own []evidence.CheckName) error {
	if gates := t.Workflow.GatesWith(own); !slices.Contains(gates, gate) {
		return t.unknownGate(gate, gates)
	}
	return nil
}

package workflow

import (
	"slices"
	"strings"

	"github.com/notch/notch/state/internal/flow/evidence"
)

// Gate names what a waiver excuses: a stage, a check, or GateConfig.
type Gate string

// GateConfig is the rule that a task does not change the checks that judge it.
const GateConfig Gate = "config"

// GateWitness is the rule of require = "proven".
const GateWitness Gate = "witness"

// GateOf returns the name under which a check is waived: its own name, or checks.NAME if a stage has that name too.
func (w *Workflow) GateOf(check evidence.CheckName) Gate {
	if w.Stage(StageName(check)) != nil {
		return Gate("checks." + check)
	}
	return Gate(check)
}

// Gates returns everything that a person can waive under this workflow.
func (w *Workflow) Gates() []Gate {
	var gates []Gate
	for _, stage := range w.Stages {
		if stage.Command != Land && !slices.Contains(gates, Gate(stage.Name)) {
			gates = append(gates, Gate(stage.Name))
		}
		for _, check := range slices.Concat(stage.Checks, stage.Fallback, stage.WithCode) {
			if !slices.Contains(gates, w.GateOf(check)) {
				gates = append(gates, w.GateOf(check))
			}
		}
	}
	return append(gates, w.GateOf(evidence.CheckSetup), GateConfig, GateWitness)
}

// GatesWith is Gates for a project that has these checks of its own.
func (w *Workflow) GatesWith(own []evidence.CheckName) []Gate {
	gates := w.Gates()
	if !slices.Contains(gates, w.GateOf(evidence.CheckLint)) {
		return gates
	}
	for _, check := range append([]evidence.CheckName{evidence.CheckBuild}, own...) {
		if !slices.Contains(gates, w.GateOf(check)) {
			gates = append(gates, w.GateOf(check))
		}
	}
	return gates
}

// OwnCheck returns the project-defined check that the gate could name, if any. Replay accepts any such name, since a
// journal does not list the project's checks.
func (g Gate) OwnCheck() []evidence.CheckName {
	if name := evidence.CheckName(strings.TrimPrefix(string(g), "checks.")); name.IsOwn() {
		return []evidence.CheckName{name}
	}
	return nil
}

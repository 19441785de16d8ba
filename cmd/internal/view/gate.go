package view

import (
	"github.com/notch/notch/state"
	"github.com/notch/notch/state/gate"
)

// Gate shows the steps of a final gate that passed, and the verdict of its review.
func Gate(t *Text, r *gate.GateResult) {
	t.steps(r.Steps)
	t.verdict(r.Verdict, nil, r.Record)
	t.findings(&state.Task{Findings: r.Findings})
	t.summary(r.Summary)
}

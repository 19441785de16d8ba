package view

import (
	"github.com/notch/notch/state"
	"github.com/notch/notch/state/gate"
)

// Gate shows a final gate whose steps stand passed, and what its review came to.
func Gate(t *Text, r *gate.GateResult) {
	t.steps(r.Steps)
	t.verdict(r.Verdict, nil, r.Record)
	t.findings(&state.Task{Findings: r.Findings})
	t.summary(r.Summary)
}

package phrase

import (
	"fmt"
	"strings"

	"github.com/notch/notch/state"
)

// Proof says what a tick is worth, and what its task did not have to pass.
func Proof(task state.Task) string {
	var parts []string
	if task.Proof != state.ProofWaived {
		parts = append(parts, string(task.Proof))
	}
	for _, waiver := range task.Waivers {
		parts = append(parts, string(waiver.Gate)+" waived")
	}
	if len(task.Dropped) > 0 {
		parts = append(parts, "a failed check was changed")
	}
	return Join(", ", parts...)
}

// Proofs counts ticks by their labels, and leaves out the labels that none has.
func Proofs(c state.ProofCounts) string {
	var parts []string
	for _, proof := range state.Proofs() {
		if n := c.Labelled(proof); n > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", n, proof))
		}
	}
	return strings.Join(parts, ", ")
}

// Meaning explains a label to a reader who does not know notch.
func Meaning(proof state.Proof) string {
	return map[state.Proof]string{
		state.ProofProven: "the checks pass, no old test was lost, " +
			"and a witness fails without the change and passes with it",
		state.ProofChecked:    "the checks pass, and no test is known to need the change",
		state.ProofOverridden: "it landed although old tests were lost",
		state.ProofWaived:     "a person excused a gate",
		state.ProofManual:     "a person signed it off, with no check",
		state.ProofStale:      "its text has changed since it landed",
		state.ProofUnproven:   "notch did not land it, or no check could run",
	}[proof]
}

// Doubtful reports whether a task deserves a person's look: its tick is less than checked, or a check was dropped.
func Doubtful(task state.Task) bool {
	return task.Proof.Below(state.ProofChecked) || len(task.Dropped) > 0
}

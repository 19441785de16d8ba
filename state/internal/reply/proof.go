package reply

import (
	"slices"

	"github.com/notch/notch/state/internal/flow"
)

// Proof is the label of a tick, which says how well the task was verified.
type Proof string

// What a tick can be worth, the most first.
const (
	ProofProven     = Proof(flow.LabelProven)     // the checks pass, no old test was lost, and there is a witness
	ProofChecked    = Proof(flow.LabelChecked)    // the same, with no witness
	ProofOverridden = Proof(flow.LabelOverridden) // it landed although old tests were lost
	ProofWaived     = Proof(flow.LabelWaived)     // a person excused a gate
	ProofManual     = Proof(flow.LabelManual)     // a person signed it off, with no check
	ProofStale      = Proof(flow.LabelStale)      // it was one of those, and the task's text has changed since
	ProofUnproven   = Proof(flow.LabelUnproven)   // notch did not land it, or no check could run
)

// Proofs returns every label, the strongest first.
func Proofs() []Proof {
	return []Proof{ProofProven, ProofChecked, ProofOverridden, ProofWaived, ProofManual, ProofStale, ProofUnproven}
}

// Below reports whether p is weaker than the other label. The empty Proof, of a task that has no tick, is not.
func (p Proof) Below(other Proof) bool {
	return slices.Index(Proofs(), p) > slices.Index(Proofs(), other)
}

// ProofCounts counts ticks by their labels.
type ProofCounts struct {
	Proven     int `json:"proven"`
	Checked    int `json:"checked"`
	Overridden int `json:"overridden"`
	Waived     int `json:"waived"`
	Manual     int `json:"manual"`
	Stale      int `json:"stale"`
	Unproven   int `json:"unproven"`
}

// Labelled returns how many ticks have the label.
func (c *ProofCounts) Labelled(p Proof) int { return *c.counter(p) }

// AddTick counts one tick.
func (c *ProofCounts) AddTick(p Proof) { *c.counter(p)++ }

func (c *ProofCounts) counter(p Proof) *int {
	switch p {
	case ProofProven:
		return &c.Proven
	case ProofChecked:
		return &c.Checked
	case ProofOverridden:
		return &c.Overridden
	case ProofWaived:
		return &c.Waived
	case ProofManual:
		return &c.Manual
	case ProofStale:
		return &c.Stale
	default:
		return &c.Unproven
	}
}

// NamedTests is what comparing a task's tests with those of its base showed. A task that has passed its checks, or
// landed, has the four lists of results, however empty.
type NamedTests struct {
	// Witnesses fail without the task's change, and pass with it.
	Witnesses []string `json:"witnesses,omitzero"`
	// Overrides are the old tests that the task was allowed to lose.
	Overrides []string `json:"overrides,omitzero"`
	// OverrideReasons are those given for the overrides.
	OverrideReasons []string `json:"override_reasons,omitempty"`
	// Inherited failed before the task too, and Flaky gave both results on one tree.
	Inherited []string `json:"inherited,omitzero"`
	Flaky     []string `json:"flaky,omitzero"`
	// Owed are the tests that the task lands failing, on purpose.
	Owed []string `json:"owed,omitempty"`
}

// NamedTestsOf returns the lists of a task that has begun.
func NamedTestsOf(state flow.Task) NamedTests {
	named := NamedTests{
		Witnesses: append([]string{}, state.WitnessNames()...),
		Overrides: append([]string{}, state.Overridden().Shown()...),
		Inherited: append([]string{}, state.Inherited().Shown()...),
		Flaky:     append([]string{}, state.Flaky()...),
		Owed:      state.Owed().Shown(),
	}
	for _, override := range state.Overrides() {
		named.OverrideReasons = append(named.OverrideReasons, override.Reason)
	}
	return named
}

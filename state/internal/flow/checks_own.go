package flow

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/notch/notch/internal/prose"
)

// OwnChecks stands, in a list of names, for all the checks that the project has named itself, such as typecheck.
const OwnChecks CheckName = "*"

// ownName allows nothing that a shell, a path or Markdown would make something of.
var ownName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[A-Za-z][A-Za-z0-9_:-]{0,63}$`) })

// IsOwn reports whether a project may give the name to a check of its own.
func (n CheckName) IsOwn() bool {
	taken := append(knownChecks(), E2ESetup, E2ETeardown, CheckName(GateConfig))
	return !slices.Contains(taken, n) && ownName().MatchString(string(n))
}

// listable reports whether a workflow may ask for the check. A mistyped name would never run, and nobody would know.
func (n CheckName) listable() bool {
	isSlip := func(known CheckName) bool { return prose.IsSlipFor(string(n), string(known)) }
	return n.Known() && n != CheckSetup || n.IsOwn() && !slices.ContainsFunc(knownChecks(), isSlip)
}

// withCompanions adds build and the project's own checks to a list that has lint. They follow the tests, which so see
// none of their output, and precede the task's own commands, which may need it.
func withCompanions(checks []CheckName) []CheckName {
	lint := slices.Index(checks, CheckLint)
	if lint < 0 {
		return checks
	}
	more := without([]CheckName{CheckBuild, OwnChecks}, func(n CheckName) bool { return slices.Contains(checks, n) })
	after := max(lint, slices.Index(checks, CheckTest)) + 1
	return slices.Concat(checks[:after], more, checks[after:])
}

// asks reports whether the stage has the task run a check of that name.
func (t Task) asks(stage *Stage, name CheckName) bool {
	names := t.Track.checks(stage)
	if t.Rules >= ProofRules {
		names = withCompanions(names)
	}
	return slices.Contains(names, name) || name.IsOwn() && slices.Contains(names, OwnChecks)
}

// GatesWith is Gates for a project that has these checks of its own.
func (w *Workflow) GatesWith(own []CheckName) []Gate {
	gates := w.Gates()
	if !slices.Contains(gates, w.GateOf(CheckLint)) {
		return gates
	}
	for _, check := range append([]CheckName{CheckBuild}, own...) {
		if !slices.Contains(gates, w.GateOf(check)) {
			gates = append(gates, w.GateOf(check))
		}
	}
	return gates
}

// RequireGate refuses a gate that neither the task's workflow nor the project has.
func (t Task) RequireGate(gate Gate, own []CheckName) error {
	if gates := t.Workflow.GatesWith(own); !slices.Contains(gates, gate) {
		return t.unknownGate(gate, gates)
	}
	return nil
}

// ownCheck returns the check of a project's own that a gate may stand for. A journal does not say which there are.
func (g Gate) ownCheck() []CheckName {
	if name := CheckName(strings.TrimPrefix(string(g), "checks.")); name.IsOwn() {
		return []CheckName{name}
	}
	return nil
}

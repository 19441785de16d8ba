package flow

import (
	"slices"

	"github.com/notch/notch/internal/sets"
	"github.com/notch/notch/state/internal/flow/evidence"
	"github.com/notch/notch/state/internal/flow/workflow"
)

// Evidence is the code that the task's gates have passed, and the results of the checks that passed last.
type Evidence struct {
	// Stage is the stage at which the checks ran. It is empty if a waiver replaced them.
	Stage workflow.StageName
	Code  Code
	// Checks ran on Code.Tree, unless Owed is true: then a rebase has changed the tree, and they must run again.
	Checks []evidence.Result
	Owed   bool
	// Comparison is nil where none was made.
	Comparison *evidence.Comparison
	// NoChange is the reason given for an empty diff.
	NoChange string
}

// hasChecks reports whether e exists and comes from a run of checks, not from a waiver.
func (e *Evidence) hasChecks() bool { return e != nil && e.Stage != "" }

// Covers reports whether the task's evidence is valid for the tree. At a sealed stage, a task has no evidence only if
// its checks were waived, and then any tree will do.
func (t Task) Covers(tree Hash) bool { return t.Evidence == nil || t.Evidence.Code.Tree == tree }

// passedCheck is a passing result and the tree it was seen on.
// The list is linked, so that a task's copies share it as it grows.
type passedCheck struct {
	tree    Hash
	result  evidence.Result
	earlier *passedCheck
}

// Passed returns the result of an earlier run of the same command on the same tree, if it is a pass at this stage too.
func (t Task) Passed(stage *workflow.Stage, check evidence.Check, tree Hash) (evidence.Result, bool) {
	for p := t.passes; p != nil; p = p.earlier {
		result := p.result
		same := result.Command == check.Command && result.Prints == check.Prints
		if p.tree == tree && same && result.Name.Reads() == check.Name.Reads() {
			result.Name = check.Name
			result.Reused = true
			result.MayBeEmpty = t.Track.AllowNoTests
			result.PassRate = min(result.PassRate, stage.PassRate)
			return result, result.Outcome() == evidence.Passed && result.Serves(check.Name)
		}
	}
	return evidence.Result{}, false
}

// Due returns the checks that the task must run at the stage, in order, without the waived ones. under resolves a
// check's name to its commands, and withCode is true if the task changes code.
func (t Task) Due(
	stage *workflow.Stage, under func(evidence.CheckName) []evidence.Check, withCode bool,
) ([]evidence.Check, error) {
	var due []evidence.Check
	add := func(names []evidence.CheckName) {
		for _, name := range names {
			due = append(due, sets.Without(under(name), func(c evidence.Check) bool {
				isDue := slices.ContainsFunc(due, func(d evidence.Check) bool { return d.Name == c.Name })
				return t.Excuses(c.Name) || isDue
			})...)
		}
	}
	provable := func() bool { return slices.ContainsFunc(due, func(c evidence.Check) bool { return c.Name.Proves() }) }
	add(evidence.WithImpliedChecks(t.Track.ChecksAt(stage)))
	if withCode {
		add(evidence.WithImpliedChecks(stage.WithCode))
	}
	if !provable() && !t.excusesAny(stage.Checks) {
		add(evidence.WithImpliedChecks(stage.Fallback))
	}
	if !provable() && !t.excused(stage) && stage.Rubric == nil && !t.mayGoUnchecked(stage) {
		return nil, t.noChecks()
	}
	return due, nil
}

// mayGoUnchecked reports whether the task can pass a stage for which there is no check, to land as unproven.
func (t Task) mayGoUnchecked(stage *workflow.Stage) bool {
	return t.Rules >= ProofRules && stage.Expect != workflow.ExpectFailure
}

// excused reports whether a person has waived a check of the stage that would test the work.
func (t Task) excused(stage *workflow.Stage) bool {
	return t.excusesAny(stage.Checks) || t.excusesAny(stage.Fallback)
}

func (t Task) excusesAny(checks []evidence.CheckName) bool {
	return slices.ContainsFunc(checks, func(n evidence.CheckName) bool { return n.Proves() && t.Excuses(n) })
}

// enoughToPass reports whether an event whose checks all pass gets the task past the stage. It does if one of them
// tests the work, if a waiver replaces them, or if the task may land with no check.
func (t Task) enoughToPass(stage *workflow.Stage, e Event) bool {
	proves := slices.ContainsFunc(e.Checks, func(r evidence.Result) bool { return r.Name.Proves() })
	unchecked := t.mayGoUnchecked(stage) && e.Comparison != nil
	return proves || t.excused(stage) || unchecked
}

// Dropped returns the checks that failed, and were then changed or removed instead of passed or waived.
func (t Task) Dropped() []evidence.Check {
	if !t.Evidence.hasChecks() {
		return nil
	}
	return sets.Without(t.Unmet, func(c evidence.Check) bool {
		return t.Excuses(c.Name) || !t.asks(t.Workflow.Stage(t.Evidence.Stage), c.Name)
	})
}

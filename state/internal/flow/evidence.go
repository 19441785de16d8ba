package flow

import "slices"

// Evidence is the code that a task's gates hold for, and the checks that it passed last.
type Evidence struct {
	// Stage is that of the checks. It is empty where a waiver stands in for them.
	Stage StageName
	Code  Code
	// Checks ran on Code.Tree, unless Owed says that a rebase has changed it since.
	Checks []Result
	Owed   bool
	// Comparison is nil where none was made.
	Comparison *Comparison
	// NoChange is the reason given for an empty diff.
	NoChange string
}

// hasChecks reports whether there is evidence, with no waiver standing in for its checks.
func (e *Evidence) hasChecks() bool { return e != nil && e.Stage != "" }

// Covers reports whether the task's evidence holds for the tree. A task at a
// sealed stage lacks evidence only where waivers stand in for it.
func (t Task) Covers(tree Hash) bool { return t.Evidence == nil || t.Evidence.Code.Tree == tree }

// passedCheck is a passing result and the tree it was seen on.
// The list is linked, so that a task's copies share it as it grows.
type passedCheck struct {
	tree    Hash
	result  Result
	earlier *passedCheck
}

// Passed returns the result of an earlier run of the same command on the same tree, if it is a pass at this stage too.
func (t Task) Passed(stage *Stage, check Check, tree Hash) (Result, bool) {
	for p := t.passes; p != nil; p = p.earlier {
		result := p.result
		same := result.Command == check.Command && result.Prints == check.Prints
		if p.tree == tree && same && result.Name.Reads() == check.Name.Reads() {
			result.Name = check.Name
			result.Reused = true
			result.MayBeEmpty = t.Track.AllowNoTests
			result.PassRate = min(result.PassRate, stage.PassRate)
			return result, result.Outcome() == Passed && result.Serves(check.Name)
		}
	}
	return Result{}, false
}

// Due returns the checks that the stage asks of the task, in order. under gives those that
// apply under a name; withCode says that the task changes code. A waived check is left out.
func (t Task) Due(stage *Stage, under func(CheckName) []Check, withCode bool) ([]Check, error) {
	var due []Check
	add := func(names []CheckName) {
		for _, name := range names {
			due = append(due, without(under(name), func(c Check) bool {
				return t.Excuses(c.Name) || slices.ContainsFunc(due, func(d Check) bool { return d.Name == c.Name })
			})...)
		}
	}
	provable := func() bool { return slices.ContainsFunc(due, func(c Check) bool { return c.Name.Proves() }) }
	add(withCompanions(t.Track.checks(stage)))
	if withCode {
		add(withCompanions(stage.WithCode))
	}
	if !provable() && !t.excusesAny(stage.Checks) {
		add(withCompanions(stage.Fallback))
	}
	if !provable() && !t.excused(stage) && stage.Rubric == nil && !t.mayGoUnchecked(stage) {
		return nil, t.noChecks()
	}
	return due, nil
}

// mayGoUnchecked reports whether the task can pass a stage for which there is no check, to land as unproven.
func (t Task) mayGoUnchecked(stage *Stage) bool {
	return t.Rules >= ProofRules && stage.Expect != ExpectFailure
}

// unchecked reports whether an event that proves nothing passes the stage all the same.
func (t Task) unchecked(stage *Stage, e Event) bool {
	return t.mayGoUnchecked(stage) && e.Comparison != nil
}

// excused reports whether a waiver stands in for the stage's checks.
func (t Task) excused(stage *Stage) bool {
	return t.excusesAny(stage.Checks) || t.excusesAny(stage.Fallback)
}

func (t Task) excusesAny(checks []CheckName) bool {
	return slices.ContainsFunc(checks, func(n CheckName) bool { return n.Proves() && t.Excuses(n) })
}

// proven reports whether passing results amount to proof for the stage.
func (t Task) proven(stage *Stage, results []Result) bool {
	return t.excused(stage) || slices.ContainsFunc(results, func(r Result) bool { return r.Name.Proves() })
}

// Dropped returns the checks that failed, and were then changed or removed instead of passed or waived.
func (t Task) Dropped() []Check {
	if !t.Evidence.hasChecks() {
		return nil
	}
	return without(t.Unmet, func(c Check) bool {
		return t.Excuses(c.Name) || !t.asks(t.Workflow.Stage(t.Evidence.Stage), c.Name)
	})
}

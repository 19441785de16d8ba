package compare

import (
	"context"
	"slices"

	"github.com/notch/notch/internal/lazy"
	"github.com/notch/notch/state/internal/diagnostic"
	"github.com/notch/notch/state/internal/flow/evidence"
	"github.com/notch/notch/state/internal/results"
)

// Blame says whose fault a failed check is.
type Blame struct {
	// Over is set when nothing that failed is the task's fault.
	Over *evidence.PassedOver
	// Own holds the failed tests, or the diagnostics, that are new since the base.
	Own []string
	// BaseFails is true when the base fails too, in a way that cannot be compared.
	BaseFails bool
}

// failures is what failed in a run: tests, and units that did not build or that left early with exit status 0.
type failures struct {
	tests        []testID
	broken, left []results.Unit
}

// failuresOf returns what failed in a run. The second result is false if there may be failures that the run does not
// name.
func failuresOf(run Run) (failures, bool) {
	x := indexOf(run)
	f := failures{tests: x.where(x.fails), broken: run.Broken, left: run.Unfinished}
	crashed := len(run.Unfinished) > 0 && run.Exit != 0 && len(f.tests)+len(f.broken) == 0
	holdsFailure := func(u results.Unit) bool { return slices.ContainsFunc(f.tests, u.Holds) }
	cutShort := slices.ContainsFunc(run.Unfinished, holdsFailure)
	unnamed := run.Nameless && run.Counts.Failed > len(run.With(results.Failed))+len(run.Broken)
	return f, !crashed && !cutShort && !unnamed && run.Flaw(run.Exit) != results.OnlySkipped
}

func (f failures) none() bool { return len(f.tests)+len(f.broken)+len(f.left) == 0 }

// names returns the failures under the names that the journal records.
func (f failures) names(standing Standing) []string {
	var names []string
	for _, id := range f.tests {
		name := standing.owedAs(id)
		if name == "" {
			name = id.String()
		}
		names = append(names, name)
	}
	for _, unit := range slices.Concat(f.broken, f.left) {
		names = append(names, unit.String())
	}
	return names
}

// Blame judges a run that did not pass. expectFail says that the task changes only tests, and means them to fail.
func (s *Subject) Blame(ctx context.Context, expectFail bool) (Blame, error) {
	if s.Now.TimedOut {
		return Blame{}, nil
	}
	if err := s.rerunUnchanged(ctx); err != nil {
		return Blame{}, err
	}
	if s.Now.Passed {
		return Blame{Over: &evidence.PassedOver{Flaky: s.Flaky}}, nil
	}
	if s.Kind == Own && !s.Whole {
		return s.blameOwn(expectFail), nil
	}
	base, err := s.Base(ctx)
	if err != nil {
		return Blame{}, err
	}
	failed, complete := failuresOf(s.Now)
	switch {
	case s.Now.foundNoTests():
		return s.blameEmptyRun(base), nil
	case s.Now.Void, !complete, s.Now.Flaw(s.Now.Exit) == results.HiddenFailure:
		return Blame{BaseFails: !base.Passed && !base.foundNoTests()}, nil
	case failed.none():
		return s.blameUnnamed(base, expectFail), nil
	}
	return s.blameTests(ctx, failed, expectFail)
}

// FoundNoTests reports whether the runner had nothing to run on the task's tree.
func (s *Subject) FoundNoTests() bool { return s.Now.foundNoTests() }

// blameOwn judges one of the task's own commands. Its failure is never inherited, since that command defines when the
// task is done.
func (s *Subject) blameOwn(expectFail bool) Blame {
	failed, complete := failuresOf(s.Now)
	if !expectFail || !complete || failed.none() || s.Now.Void {
		return Blame{}
	}
	return Blame{Over: &evidence.PassedOver{Owed: evidence.ListOf(s.owedNames(failed)...)}}
}

func (s *Subject) blameEmptyRun(base Run) Blame {
	hadNone := base.foundNoTests() || len(base.Tests)+base.Counts.Passed == 0 && !s.Change.HadTests()
	if !hadNone {
		return Blame{}
	}
	return Blame{Over: &evidence.PassedOver{NoTestsYet: true}}
}

// rerunUnchanged runs the check a second time if the only new failures are tests that the task did not change, since
// those may be flaky.
func (s *Subject) rerunUnchanged(ctx context.Context) error {
	failed, _ := failuresOf(s.Now)
	suspects := failed.tests
	if s.knowsBase(ctx) {
		p := s.pairWith(*s.base)
		suspects = slices.DeleteFunc(slices.Clone(suspects), func(id testID) bool { return s.isInherited(p, id) })
	}
	suspects = slices.DeleteFunc(suspects, func(id testID) bool { return s.Standing.owedAs(id) != "" })
	changed := func(id testID) bool { return s.Change.Declared.Changed(id.File, id.Name) }
	if len(suspects) == 0 || slices.ContainsFunc(suspects, changed) || s.Now.Flaw(s.Now.Exit) == results.HiddenFailure {
		return nil
	}
	return s.rerun(ctx)
}

func (s *Subject) rerun(ctx context.Context) error {
	second, err := s.Lab.Run(ctx, Task, nil)
	if err != nil || second.Void || !second.named() {
		return err
	}
	second.InPlace = s.Now.InPlace
	known := len(s.Flaky)
	both := s.merged(s.Now, second)
	if len(s.Flaky) > known {
		s.Now = both
		failed, complete := failuresOf(both)
		s.Now.Passed = second.Passed || complete && failed.none() && len(second.With(results.Failed)) > 0
	}
	return nil
}

func (s *Subject) isInherited(p pairing, id testID) bool {
	before, _ := p.before(id)
	return before.failed >= p.now.tally(id).failed
}

// blameTests compares each failure with the base. A test counts as inherited only if it has failed there twice.
func (s *Subject) blameTests(ctx context.Context, failed failures, expectFail bool) (Blame, error) {
	inherited, owed, own := s.sortFailures(failed)
	if len(inherited.tests) > 0 && !s.base.Steady && (own.none() || expectFail) {
		if _, err := s.confirmBase(ctx); err != nil {
			return Blame{}, err
		}
		inherited, owed, own = s.sortFailures(failed)
	}
	if !inherited.none() && own.none() {
		if unfair, err := s.needsItsFolder(ctx); err != nil || unfair {
			return Blame{BaseFails: true}, err
		}
	}
	unexplained := !own.none() && !expectFail && s.couldNotRun(*s.base) && len(s.Standing.owed) == 0
	switch {
	case unexplained, !inherited.none() && !s.Now.ranTests():
		return Blame{BaseFails: true}, nil
	case !own.none() && (!expectFail || len(own.left) > 0 || s.brokenBySource(own)):
		return Blame{Own: own.names(s.Standing)}, nil
	case s.Kind == Own && !owed.none() && !expectFail:
		return Blame{}, nil
	}
	s.Now.Steady = own.none()
	return Blame{Over: &evidence.PassedOver{
		Inherited: evidence.ListOf(inherited.names(s.Standing)...),
		StillOwed: evidence.ListOf(owed.names(s.Standing)...),
		Owed:      evidence.ListOf(s.owedNames(own)...), Flaky: s.Flaky,
	}}, nil
}

// brokenBySource reports whether the task broke tests that it did not touch, by changing a file that its Verify command
// runs. Such a file counts as a test for --expect-fail, but it is source to the suite.
func (s *Subject) brokenBySource(own failures) bool {
	base := indexOf(*s.base)
	wasFine := func(id testID) bool {
		untouched := !s.Change.Declared.Changed(id.File, id.Name) && !s.changedFiles()[id.File]
		broke := slices.ContainsFunc(own.broken, func(u results.Unit) bool { return u.Holds(id) })
		return base.passes(id) && untouched && (broke || slices.Contains(own.tests, id))
	}
	return s.Change.SourceChanged() && slices.ContainsFunc(base.ids, wasFine)
}

// needsItsFolder reports whether tests that pass in the task's own folder fail in a check tree, even on the task's
// code. The base ran in a check tree, so its failures then say nothing about the code.
func (s *Subject) needsItsFolder(ctx context.Context) (bool, error) {
	if !s.Now.InPlace || s.base.InPlace {
		return false, nil
	}
	now, base := indexOf(s.Now), indexOf(*s.base)
	mended := now.where(func(id testID) bool { return now.passes(id) && base.fails(id) })
	if len(mended) == 0 {
		return false, nil
	}
	control, err := s.Lab.Run(ctx, Task, mended)
	return slices.ContainsFunc(mended, indexOf(control).fails), err
}

func (s *Subject) sortFailures(failed failures) (inherited, owed, own failures) {
	p := s.pairWith(*s.base)
	for _, id := range failed.tests {
		switch {
		case s.Standing.owedAs(id) != "":
			owed.tests = append(owed.tests, id)
		case s.isInherited(p, id):
			inherited.tests = append(inherited.tests, id)
		default:
			own.tests = append(own.tests, id)
		}
	}
	for _, unit := range failed.broken {
		switch wasBroken := slices.Contains(s.base.Broken, unit); {
		case wasBroken && s.Standing.owes(unit.String()) && (s.Change.SourceChanged() || !s.Change.TestsChanged()):
			owed.broken = append(owed.broken, unit)
		case wasBroken && !s.Standing.owes(unit.String()) && !s.addsDiagnostics():
			inherited.broken = append(inherited.broken, unit)
		default:
			own.broken = append(own.broken, unit)
		}
	}
	for _, unit := range failed.left {
		if slices.Contains(s.base.Unfinished, unit) {
			inherited.left = append(inherited.left, unit)
		} else {
			own.left = append(own.left, unit)
		}
	}
	return inherited, owed, own
}

func (s *Subject) addsDiagnostics() bool {
	added, _ := s.Now.Diagnostics.Added(s.base.Diagnostics)
	return len(added) > 0
}

// owedNames returns the names to record as owed: the failures, plus the tests that the task wrote in units that do not
// build.
func (s *Subject) owedNames(failed failures) []string {
	return append(failed.names(s.Standing), s.writtenIn(failed.broken)...)
}

// blameUnnamed judges a failure that names no test, by its diagnostics or else by the exit status.
func (s *Subject) blameUnnamed(base Run, expectFail bool) Blame {
	mayOwe := expectFail && s.Kind == Suite && !s.Now.named()
	if mayOwe && (base.Passed || s.Standing.owes(s.Label) || !s.Change.HadTests()) {
		return Blame{Over: &evidence.PassedOver{Owed: evidence.ListOf(s.Label)}}
	}
	added, known := s.Now.Diagnostics.Added(base.Diagnostics)
	if base.Passed {
		added, known = s.Now.Diagnostics.Found, len(s.Now.Diagnostics.Found) > 0 && !s.Now.Diagnostics.Partial
	}
	// A suite that stopped at a compile error ran no tests, so it cannot pass even if the base has the same error.
	if !known || base.Void || s.Kind != Tool && !s.Now.ranTests() {
		return Blame{BaseFails: !base.Passed && !base.foundNoTests()}
	}
	over := &evidence.PassedOver{Diagnostics: diagnosticKeys(s.Now)}
	if !base.Passed {
		over.Inherited = evidence.ListOf(s.Label)
	}
	var own []string
	for _, found := range added {
		if !s.awaitsCode(found, expectFail) {
			own = append(own, found.String())
		}
	}
	if len(own) > 0 {
		return Blame{Own: own}
	}
	return Blame{Over: over}
}

var unresolvedName = lazy.Regexp(`(?i)undefined|cannot find|unresolved|not found|does not exist|` +
	`has no |no (field|method|name)`)

// awaitsCode reports whether a diagnostic only says that a test, written before its code, refers to a name that does
// not exist yet.
func (s *Subject) awaitsCode(found diagnostic.Diagnostic, expectFail bool) bool {
	mayWait := expectFail && s.changedFiles()[found.File] ||
		len(s.Standing.owed) > 0 && s.Change.IsTest(found.File) && !s.changedFiles()[found.File]
	return mayWait && unresolvedName().MatchString(found.Message)
}

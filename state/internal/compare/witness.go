package compare

import (
	"context"
	"slices"
	"strings"

	"github.com/notch/notch/state/internal/diagnostic"
	"github.com/notch/notch/state/internal/flow/evidence"
	"github.com/notch/notch/state/internal/results"
)

// Inconclusive reports whether the base's suite could not run at all.
func (s *Subject) Inconclusive() bool {
	return s.Kind == Suite && s.base != nil && s.couldNotRun(*s.base)
}

// FailsOldTest reports whether a test that passed on the base fails in the task's run, as a pass rate may allow.
func (s *Subject) FailsOldTest(ctx context.Context) (bool, error) {
	if s.Now.Passed {
		return false, nil
	}
	base, err := s.Base(ctx)
	p := s.pairWith(base)
	return slices.ContainsFunc(p.now.ids, func(id testID) bool { return p.now.fails(id) && p.base.passes(id) }), err
}

// Witnesses returns the tests that pass now, and that fail on the old code with the new tests in place.
func (s *Subject) Witnesses(ctx context.Context) ([]evidence.Witness, error) {
	find := s.testWitnesses
	switch {
	case s.Kind == Own:
		find = s.commandWitnesses
	case !s.Change.SourceChanged():
		return nil, nil
	case !s.Now.named():
		find = s.suiteWitness
	}
	found, err := find(ctx)
	if err == nil && len(found) > 0 && s.Now.InPlace {
		found, err = s.passingInCheckTree(ctx, found)
	}
	return s.listed(found), err
}

// witness is a test, or with no name the command as a whole.
type witness struct {
	testID
	weak bool
}

// listed leaves out the subtests of a test that is a witness itself, and puts the strong kind first.
func (s *Subject) listed(found []witness) []evidence.Witness {
	isWitness := map[testID]bool{}
	for _, w := range found {
		isWitness[w.testID] = true
	}
	var strong, weak []evidence.Witness
	for _, w := range found {
		listed := evidence.Witness{Name: w.String(), Weak: w.weak}
		if w.Name == "" {
			listed.Name, listed.Command = s.Label, true
		}
		switch {
		case slices.ContainsFunc(parentsOf(w.testID), func(id testID) bool { return isWitness[id] }):
		case w.weak:
			weak = append(weak, listed)
		default:
			strong = append(strong, listed)
		}
	}
	return append(strong, weak...)
}

func parentsOf(id testID) []testID {
	var parents []testID
	for i := range len(id.Name) {
		if i > 0 && (id.Name[i] == '/' || strings.HasPrefix(id.Name[i:], " > ")) {
			parents = append(parents, testID{Unit: id.Unit, Name: id.Name[:i]})
		}
	}
	return parents
}

// passingInCheckTree drops the witnesses that fail in a check tree even on the task's code, because they need a file
// that only the task's own folder has.
func (s *Subject) passingInCheckTree(ctx context.Context, found []witness) ([]witness, error) {
	control, err := s.Lab.Run(ctx, Task, selection(found))
	passing := indexOf(control)
	return slices.DeleteFunc(found, func(w witness) bool {
		return w.Name == "" && !control.Passed || w.Name != "" && !passing.passes(w.testID)
	}), err
}

// selection returns nil, which is all tests, if the command itself is a witness.
func selection(found []witness) []results.Test {
	var only []results.Test
	for _, w := range found {
		if w.Name == "" {
			return nil
		}
		only = append(only, w.testID)
	}
	return only
}

// suiteWitness compares a runner that names no test by its exit status.
func (s *Subject) suiteWitness(ctx context.Context) ([]witness, error) {
	base, err := s.settledBase(ctx)
	if err != nil || !s.Now.Passed || s.couldNotRun(base) || s.isFlaky(s.Label) {
		return nil, err
	}
	old := base
	if s.Change.TestsChanged() {
		old, err = s.Lab.Run(ctx, NewTests, nil)
	}
	if err != nil || old.Passed || old.Void || old.foundNoTests() {
		return nil, err
	}
	return s.wholeWitness(old), nil
}

// wholeWitness returns the command itself as the witness, for a failure that names no test. The witness is weak if the
// failure is a compile error about an undefined name in a changed test.
func (s *Subject) wholeWitness(old Run) []witness {
	inTests := func(d diagnostic.Diagnostic) bool {
		return s.changedFiles()[d.File] && unresolvedName().MatchString(d.Message)
	}
	if !slices.ContainsFunc(old.Diagnostics.Found, inTests) {
		return []witness{{}}
	}
	for _, d := range s.Change.Declared.New.All {
		if s.Change.Declared.IsNew(d) {
			return []witness{{weak: true}}
		}
	}
	return nil
}

func (s *Subject) testWitnesses(ctx context.Context) ([]witness, error) {
	base, err := s.settledBase(ctx)
	if err != nil {
		return nil, err
	}
	p := s.pairWith(base)
	inconclusive := s.couldNotRun(base)
	candidates := p.now.where(func(id testID) bool {
		return p.now.passes(id) && !s.isFlaky(id.String()) && (!inconclusive || s.Standing.owedAs(id) != "")
	})
	isNew := func(id testID) bool { return s.isNewName(p, base, id) }
	if !s.Change.TestsChanged() || len(candidates) == 0 {
		return failingIn(base, candidates, isNew), nil
	}
	touched := slices.DeleteFunc(slices.Clone(candidates), func(id testID) bool {
		_, inChangedFile := s.Change.Declared.New.Find(id.File, id.Name)
		return p.base.passes(id) && !inChangedFile && !s.changedFiles()[id.File]
	})
	if len(touched) > 0 {
		old, err := s.runOnOldCode(ctx, touched)
		if err != nil {
			return nil, err
		}
		found, err := s.confirmed(ctx, p, failingIn(old, candidates, isNew))
		if err != nil || len(found) > 0 || !old.Narrowed {
			return found, err
		}
	}
	if !s.Change.Declared.Support {
		return nil, nil
	}
	old, err := s.Lab.Run(ctx, NewTests, nil)
	if err != nil {
		return nil, err
	}
	return s.confirmed(ctx, p, failingIn(old, candidates, isNew))
}

// runOnOldCode runs the given tests of the task on the base's source, or all its tests if those depend on others.
func (s *Subject) runOnOldCode(ctx context.Context, only []testID) (Run, error) {
	old, err := s.Lab.Run(ctx, NewTests, only)
	if err != nil {
		return Run{}, err
	}
	dependent, err := s.needOtherTests(ctx, old, only)
	if err != nil || !dependent {
		return old, err
	}
	return s.Lab.Run(ctx, NewTests, nil)
}

// needOtherTests reports whether a test that failed in a narrowed run on the old code also fails in that run on the new
// code, because it depends on a test that was left out. A test that uses a name which the task added is not suspected,
// since that explains its failure.
func (s *Subject) needOtherTests(ctx context.Context, old Run, only []testID) (bool, error) {
	x := indexOf(old)
	suspects := x.where(func(id testID) bool { return x.fails(id) && !s.Change.Declared.UsesNewName(id.File, id.Name) })
	suspects = slices.DeleteFunc(suspects, indexOf(s.Now).fails)
	if !old.Narrowed || len(suspects) == 0 {
		return false, nil
	}
	control, err := s.Lab.Run(ctx, Task, only)
	return slices.ContainsFunc(suspects, indexOf(control).fails), err
}

// failingIn picks the candidates that fail in a run on the old code, and the new ones that do not build there.
func failingIn(old Run, candidates []testID, isNew func(testID) bool) []witness {
	if old.Void {
		return nil
	}
	var found []witness
	x := indexOf(old)
	for _, id := range candidates {
		switch {
		case x.fails(id):
			found = append(found, witness{testID: id})
		case !x.has(id) && old.Broke(id) && isNew(id):
			found = append(found, witness{testID: id, weak: true})
		}
	}
	return found
}

// isNewName reports whether no test of the base has this test's name or code. An owed test counts as new, since it was
// written for this task.
func (s *Subject) isNewName(p pairing, base Run, id testID) bool {
	if s.Standing.owedAs(id) != "" {
		return true
	}
	if _, existed := p.before(id); existed || len(p.departed.cutAlike(id)) > 0 {
		return false
	}
	if declared, found := s.Change.Declared.New.Find(id.File, id.Name); found && base.Broke(id) {
		return s.Change.Declared.IsNew(declared)
	}
	isOldSubtest := slices.ContainsFunc(parentsOf(id), p.base.has) && !s.Change.Declared.Changed(id.File, id.Name)
	return !base.Broke(id) && !base.Nameless && !isOldSubtest
}

// confirmed drops flaky witnesses. It runs again, on the old code, those that passed on the base and whose own code is
// unchanged.
func (s *Subject) confirmed(ctx context.Context, p pairing, found []witness) ([]witness, error) {
	doubtful := func(w witness) bool {
		return !w.weak && p.base.passes(w.testID) && !s.Change.Declared.Changed(w.File, w.Name)
	}
	doubted := slices.DeleteFunc(slices.Clone(found), func(w witness) bool { return !doubtful(w) })
	if len(doubted) == 0 {
		return found, nil
	}
	second, err := s.Lab.Run(ctx, NewTests, selection(doubted))
	again := indexOf(second)
	for _, w := range doubted {
		if again.passes(w.testID) {
			s.addFlaky(w.String())
		}
	}
	return slices.DeleteFunc(found, func(w witness) bool { return doubtful(w) && !again.fails(w.testID) }), err
}

// commandWitnesses tries one of the task's own commands on the old code, with the new tests in place.
func (s *Subject) commandWitnesses(ctx context.Context) ([]witness, error) {
	if !s.Now.Passed && !s.Now.named() || !s.Change.SourceChanged() && len(s.Change.Docs) == 0 {
		return nil, nil
	}
	old, err := s.Lab.Run(ctx, NewTests, nil)
	if err != nil {
		return nil, err
	}
	found := s.commandFailures(old)
	isFresh := func(w witness) bool { return w.weak || s.Change.Declared.Changed(w.File, w.Name) }
	if len(found) == 0 || slices.ContainsFunc(found, isFresh) {
		return found, nil
	}
	second, err := s.Lab.Run(ctx, NewTests, nil)
	if err != nil {
		return nil, err
	}
	return s.commandFailures(s.merged(old, second)), nil
}

func (s *Subject) commandFailures(old Run) []witness {
	if old.Passed || old.Void || old.foundNoTests() {
		return nil
	}
	failed, complete := failuresOf(old)
	failsAfterItsTests := complete && failed.none() && old.ranTests() && len(s.Flaky) == 0
	if !s.Now.named() || failsAfterItsTests && s.Now.Passed {
		return s.wholeWitness(old)
	}
	now := indexOf(s.Now)
	found := failingIn(old, now.where(now.passes), func(id testID) bool {
		declared, known := s.Change.Declared.New.Find(id.File, id.Name)
		return known && s.Change.Declared.IsNew(declared) || s.Standing.owedAs(id) != ""
	})
	if len(found) == 0 {
		return nil
	}
	if !s.Now.Passed {
		return found
	}
	weak := !slices.ContainsFunc(found, func(w witness) bool { return !w.weak })
	return append(found, witness{weak: weak})
}

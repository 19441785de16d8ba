package compare

import (
	"context"
	"slices"

	"github.com/notch/notch/state/internal/flow/evidence"
	"github.com/notch/notch/state/internal/results"
	"github.com/notch/notch/state/internal/testfiles"
)

// Losses says what happened to the tests that passed on the base.
type Losses struct {
	// Lost holds the old tests that do not pass on the new code. Retired holds those that still pass, but that the task
	// deleted or skipped.
	Lost, Retired []string
	// Paid holds the owed tests that pass on the new code as they were first written, and that the task has since
	// renamed or changed.
	Paid []string
}

// Losses runs the base's tests on the task's code, if the task's changes to tests could hide a failure. known holds the
// lost tests that have an override already, and so need no confirming run.
func (s *Subject) Losses(ctx context.Context, known evidence.TestList) (Losses, error) {
	base, err := s.settledBase(ctx)
	if err != nil {
		return Losses{}, err
	}
	if !s.Change.SourceChanged() {
		// The old tests on the new code are the base itself.
		return s.lossesIn(base, base), nil
	}
	hasStake := base.Passed || base.ranTests() || len(s.Standing.owed) > 0
	if !hasStake || !s.Change.OldTestsChanged() && len(s.gone(s.pairWith(base), base)) == 0 {
		return Losses{}, nil
	}
	return s.tryOldTests(ctx, base, known, s.atStake(base))
}

// tryOldTests runs the base's tests on the task's code: those in only, or all if it is nil.
func (s *Subject) tryOldTests(ctx context.Context, base Run, known evidence.TestList, only []testID) (Losses, error) {
	old, err := s.Lab.Run(ctx, OldTests, only)
	if err != nil {
		return Losses{}, err
	}
	losses := s.lossesIn(base, old)
	if evidence.ListOf(losses.Lost...).Without(known).IsZero() {
		return losses, nil
	}
	if !old.Narrowed {
		return s.confirmLosses(ctx, base, old, nil)
	}
	losses, err = s.confirmLosses(ctx, base, old, only)
	if err != nil || len(losses.Lost) == 0 {
		return losses, err
	}
	dependent, err := s.needsOthers(ctx, base, only)
	if err != nil || !dependent {
		return losses, err
	}
	return s.tryOldTests(ctx, base, known, nil)
}

// confirmLosses repeats the run old, which was limited to only, so that a flaky failure does not count as a loss.
func (s *Subject) confirmLosses(ctx context.Context, base, old Run, only []testID) (Losses, error) {
	if base.InPlace {
		fresh, err := s.Lab.Run(ctx, Base, nil)
		if err != nil {
			return Losses{}, err
		}
		base = fresh
	}
	losses := s.lossesIn(base, old)
	if old.Passed || old.TimedOut {
		return losses, nil
	}
	asked := only
	if only == nil {
		asked = s.rewritten(base, losses.Lost)
	}
	second, err := s.Lab.Run(ctx, OldTests, asked)
	if err == nil && only == nil && second.Narrowed {
		if allFail(second, asked) {
			return losses, nil
		}
		// One that passes alone may be flaky, or may fail only after another test. It takes a whole run to tell.
		second, err = s.Lab.Run(ctx, OldTests, nil)
	}
	if err != nil {
		return Losses{}, err
	}
	return s.lossesIn(base, s.merged(old, second)), nil
}

// gone returns the tests that passed on the base, and that the task's run neither passes nor fails.
func (s *Subject) gone(p pairing, base Run) []testID {
	if s.Now.Nameless || base.Nameless {
		return nil
	}
	return p.base.where(func(id testID) bool {
		return p.base.tally(id).passed > 0 && !p.stillPasses(id) && !p.now.fails(id) && !s.isOwedUnbuilt(id)
	})
}

// isOwedUnbuilt reports whether the test lies in a unit that cannot build until some owed test has its code.
func (s *Subject) isOwedUnbuilt(id testID) bool { return s.Now.Broke(id) && !s.Change.SourceChanged() }

// lossesIn judges one run of the old tests on the new code.
func (s *Subject) lossesIn(base, old Run) Losses {
	var losses Losses
	p, tried := s.pairWith(base), indexOf(old)
	for _, id := range p.base.ids {
		if p.base.tally(id).passed > 0 && s.isHidden(p, tried, old, id) {
			losses.Lost = append(losses.Lost, id.String())
		}
	}
	isLost := evidence.ListOf(losses.Lost...).Keys()
	for _, id := range s.gone(p, base) {
		stillThere := tried.tally(id).passed >= min(p.base.tally(id).passed, p.now.tally(id).passed+1)
		untried := s.Change.SourceChanged() && s.isInline(id)
		switch {
		case isLost[evidence.TestKey(id.String())]:
		case stillThere && !untried:
			losses.Retired = append(losses.Retired, id.String())
		default:
			losses.Lost = append(losses.Lost, id.String())
		}
	}
	if s.lostAsAWhole(base, old) {
		losses.Lost = append(losses.Lost, s.Label)
	}
	s.addOwed(&losses, base, old)
	return losses
}

// isHidden reports whether an old test fails on the new code, where the task's own run does not show that.
func (s *Subject) isHidden(p pairing, tried index, old Run, id testID) bool {
	if tried.tally(id).failed > max(p.base.tally(id).failed, p.now.tally(id).failed) {
		return true
	}
	// An old test that hangs or crashes its runner has no result. A pass of its changed version must not hide that.
	halted := old.TimedOut || slices.ContainsFunc(old.Unfinished, func(u results.Unit) bool { return u.Holds(id) })
	return halted && !tried.has(id) && !old.Broke(id) && s.Change.Declared.Changed(id.File, id.Name)
}

// isInline reports whether a test lay in a source file, where its deletion cannot be told from a change to the code.
func (s *Subject) isInline(id testID) bool {
	declared, found := s.Change.Declared.Old.Find(id.File, id.Name)
	return found && testfiles.HasInlineTests(declared.File) && !s.Change.IsTest(declared.File)
}

// lostAsAWhole compares a runner that names no test by its exit status.
func (s *Subject) lostAsAWhole(base, old Run) bool {
	owed := s.Standing.owes(s.Label)
	if old.Passed || old.Void && !old.TimedOut || !base.Passed && !owed || !s.Now.Passed {
		return false
	}
	failed, _ := failuresOf(old)
	return !base.named() && !old.named() || base.Nameless && failed.none()
}

// addOwed checks each owed test that the task changed or skipped. It must pass as it was first written, or still fail;
// otherwise it is lost.
func (s *Subject) addOwed(losses *Losses, base, old Run) {
	if len(s.Standing.owed) == 0 {
		return
	}
	declared := s.Change.Declared
	owedAs := map[testfiles.Declaration]string{}
	for _, d := range declared.Old.All {
		if s.Standing.owes(d.Name) {
			owedAs[d] = d.Name
		}
	}
	for _, test := range base.Tests {
		if d, found := declared.Old.Find(test.File, test.Name); found && s.Standing.owes(test.String()) {
			owedAs[d] = test.String()
		}
	}
	paid := s.Standing.Mended(s.Label, old)
	failed, _ := failuresOf(s.Now)
	failing := failed.names(s.Standing)
	for _, d := range declared.Old.All {
		name := owedAs[d]
		switch {
		case name == "" || declared.New.Holds(d) && !s.skips(name) || slices.Contains(failing, name):
		case slices.Contains(paid, name):
			losses.Paid = append(losses.Paid, name)
		case len(failed.broken) == 0 || !declared.New.Has(d.Name):
			losses.Lost = append(losses.Lost, name)
		}
	}
}

func (s *Subject) skips(owed string) bool {
	return slices.ContainsFunc(s.Now.With(results.Skipped), func(t results.Test) bool {
		return s.Standing.owedAs(idOf(t)) == owed
	})
}

// Broken returns the tests that the task breaks, or else the check's label, for a command that was changed or removed
// after the task started.
func (s *Subject) Broken(ctx context.Context) ([]string, error) {
	if s.Now.Passed {
		return nil, nil
	}
	blame, err := s.Blame(ctx, false)
	if err != nil || blame.Over != nil || blame.BaseFails {
		return nil, err
	}
	if failed, _ := failuresOf(s.Now); len(blame.Own) > 0 && !failed.none() {
		return blame.Own, nil
	}
	base, err := s.Base(ctx)
	if err != nil || !base.Passed && len(blame.Own) == 0 {
		return nil, err
	}
	return []string{s.Label}, nil
}

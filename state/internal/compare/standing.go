package compare

import (
	"slices"
	"time"

	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/flow/evidence"
	"github.com/notch/notch/state/internal/results"
	"github.com/notch/notch/state/internal/testfiles"
)

// Standing is the set of known failures: those that landed tasks have recorded, and that no later task has seen fixed.
type Standing struct {
	Owed evidence.TestList
	// AsOf is the time at which the last of those tasks landed.
	AsOf time.Time

	owed, inherited map[string]bool
	// diagnostics counts each of a linter's complaints, by the check's label and the complaint's key.
	diagnostics map[[2]string]int
}

// StandingOf reads the tasks that have landed.
func StandingOf(tasks []flow.Task) Standing {
	s := Standing{inherited: map[string]bool{}, diagnostics: map[[2]string]int{}}
	tasks = slices.DeleteFunc(slices.Clone(tasks), func(t flow.Task) bool {
		return t.Status != flow.Done || t.Evidence == nil
	})
	mendedAsOf := mendedIn(tasks)
	for _, task := range tasks {
		landed := task.Landed.Time
		if landed.After(s.AsOf) {
			s.AsOf = landed
		}
		stands := func(key string) bool { return mendedAsOf[key].Before(landed) }
		s.Owed = s.Owed.With(task.Owed().Where(stands))
		for key := range task.Inherited().Where(stands).Keys() {
			s.inherited[key] = true
		}
		for _, result := range task.Evidence.Checks {
			s.addDiagnostics(result, stands)
		}
	}
	s.owed = s.Owed.Keys()
	return s
}

// mendedIn returns, for each test, the time up to which records of its failure no longer apply. That time is copied
// from those records and never read from a clock, so the clocks of two machines need not agree.
func mendedIn(tasks []flow.Task) map[string]time.Time {
	asOf := map[string]time.Time{}
	for _, task := range tasks {
		c := task.Comparison()
		for key := range c.Mended.With(c.Lost).Keys() {
			if c.MendedAsOf.After(asOf[key]) {
				asOf[key] = c.MendedAsOf
			}
		}
	}
	return asOf
}

func (s *Standing) addDiagnostics(result evidence.Result, stands func(key string) bool) {
	label := LabelOf(result.Check)
	if result.PassedOver == nil || !stands(evidence.TestKey(label)) {
		return
	}
	counts := map[string]int{}
	for _, key := range result.PassedOver.Diagnostics {
		counts[key]++
		s.diagnostics[[2]string{label, key}] = max(s.diagnostics[[2]string{label, key}], counts[key])
	}
}

// Owing returns a copy of s in which these tests are owed too.
func (s Standing) Owing(tests evidence.TestList) Standing {
	s.Owed = s.Owed.With(tests)
	s.owed = s.Owed.Keys()
	return s
}

// LabelOf returns the name that represents a whole check in a list of tests.
func LabelOf(c evidence.Check) string {
	if c.Name.IsTasks() {
		return c.Masked().Command
	}
	return "check " + string(c.Name)
}

func (s Standing) owes(name string) bool { return s.owed[evidence.TestKey(name)] }

func (s Standing) inherits(name string) bool {
	return s.inherited[evidence.TestKey(name)] && !s.owes(name)
}

// owedAs returns the name under which a test is recorded as owed, or "". A test that did not build is recorded under
// its name in the source.
func (s Standing) owedAs(id testID) string {
	if len(s.owed) == 0 {
		return ""
	}
	for _, name := range append([]string{id.String()}, testfiles.Spellings(id.Name)...) {
		if s.owes(name) {
			return name
		}
	}
	return ""
}

// Mended returns the recorded failures that pass in the run.
func (s Standing) Mended(label string, run Run) []string {
	if len(s.owed)+len(s.inherited) == 0 {
		return nil
	}
	onRecord := func(name string) bool { return name != "" && (s.owes(name) || s.inherits(name)) }
	var mended []string
	failing := map[string]bool{}
	for _, unit := range slices.Concat(run.Broken, run.Unfinished) {
		failing[unit.String()] = true
	}
	for _, test := range run.Tests {
		for _, name := range []string{test.String(), s.owedAs(idOf(test))} {
			failing[name] = failing[name] || test.Outcome == results.Failed
			if test.Outcome == results.Passed && onRecord(name) {
				mended = append(mended, name)
			}
		}
		for _, unit := range []string{test.File, test.Package, string(test.Runner)} {
			if onRecord(unit) {
				mended = append(mended, unit)
			}
		}
	}
	if run.Passed && onRecord(label) {
		mended = append(mended, label)
	}
	return slices.DeleteFunc(mended, func(name string) bool { return failing[name] })
}

// PassOver excuses a failed run that has no base to compare with, using only the recorded failures. It returns nil
// unless those cover every failure. Owed tests are excused only if mayOwe is true.
func (s Standing) PassOver(label string, run Run, mayOwe bool) *evidence.PassedOver {
	if run.Void || run.Flaw(run.Exit) == results.HiddenFailure {
		return nil
	}
	if !run.named() && mayOwe && s.owes(label) {
		return &evidence.PassedOver{StillOwed: evidence.ListOf(label)}
	}
	failed, complete := failuresOf(run)
	if !complete {
		return nil
	}
	if failed.none() {
		return s.passOverDiagnostics(label, run)
	}
	var inherited, owed []string
	for _, name := range failed.names(s) {
		switch {
		case s.inherits(name):
			inherited = append(inherited, name)
		case s.owes(name) && mayOwe:
			owed = append(owed, name)
		default:
			return nil
		}
	}
	return &evidence.PassedOver{Inherited: evidence.ListOf(inherited...), StillOwed: evidence.ListOf(owed...)}
}

func (s Standing) passOverDiagnostics(label string, run Run) *evidence.PassedOver {
	keys := diagnosticKeys(run)
	if len(keys) == 0 || run.Diagnostics.Partial {
		return nil
	}
	counts := map[string]int{}
	for _, key := range keys {
		counts[key]++
		if counts[key] > s.diagnostics[[2]string{label, key}] {
			return nil
		}
	}
	return &evidence.PassedOver{Inherited: evidence.ListOf(label), Diagnostics: keys}
}

func diagnosticKeys(run Run) []string {
	var keys []string
	for _, found := range run.Diagnostics.Found {
		keys = append(keys, evidence.TestKey(found.String()))
	}
	slices.Sort(keys)
	return keys
}

package compare

import (
	"context"
	"slices"
	"strings"

	"github.com/notch/notch/internal/lazy"
	"github.com/notch/notch/state/internal/results"
	"github.com/notch/notch/state/internal/testfiles"
)

// Red returns the new or changed tests that fail, both in the task's run and on the base's source.
func (s *Subject) Red(ctx context.Context) ([]string, error) {
	if s.Now.Passed || s.Now.Void {
		return nil, nil
	}
	old := s.Now
	if s.Change.SourceChanged() {
		var err error
		old, err = s.Lab.Run(ctx, NewTests, nil)
		if err != nil || old.Passed {
			return nil, err
		}
	}
	if !s.Now.named() {
		return []string{s.Label}, nil
	}
	base, err := s.Base(ctx)
	if err != nil {
		return nil, err
	}
	p, before := s.pairWith(base), indexOf(old)
	red := namesOf(p.now.where(func(id testID) bool {
		failsOnOld := before.fails(id) || !before.has(id) && !old.Passed
		return p.now.fails(id) && failsOnOld && s.isNewOrChanged(p, base, id)
	}))
	written := s.writtenIn(s.Now.Broken)
	for _, unit := range s.Now.Broken {
		brokenOnOld := slices.Contains(old.Broken, unit) || !old.named()
		if len(written) == 0 && brokenOnOld && !slices.Contains(base.Broken, unit) {
			red = append(red, unit.String())
		}
	}
	return append(red, written...), nil
}

// isNewOrChanged counts a test as changed also when a fixture or a table beside it may be why it no longer passes.
func (s *Subject) isNewOrChanged(p pairing, base Run, id testID) bool {
	declared, inChangedFile := s.Change.Declared.New.Find(id.File, id.Name)
	before, existed := p.before(id)
	switch {
	case inChangedFile && s.Change.Declared.IsChanged(declared) && (!existed || p.base.has(id)):
		return true
	case !existed:
		return !base.Broke(id) && !s.couldNotRun(base)
	}
	return before.failed == 0 && (inChangedFile || s.Change.Declared.Support || s.changedFiles()[id.File])
}

var neverRuns = lazy.Regexp(`^[^{:]*\b(skip\w*|todo|xit|xtest|xfail|ignore|expectedFailure|Disabled)\b`)

// writtenIn returns the tests that the task has added or changed in units that do not build, as the source spells them.
func (s *Subject) writtenIn(broken []results.Unit) []string {
	var names []string
	for _, d := range s.Change.Declared.New.All {
		inUnit := func(u results.Unit) bool { return mayHold(u, d) }
		if s.Change.Declared.IsChanged(d) && slices.ContainsFunc(broken, inUnit) && !neverRuns().MatchString(d.Body) {
			names = append(names, d.Name)
		}
	}
	return names
}

func mayHold(u results.Unit, d testfiles.Declaration) bool {
	return u.File == "" || u.File == d.File || strings.HasPrefix(d.File, u.File+"/")
}

// StillRed returns those of the red tests that the task's run does not show as passing, by name.
func (s *Subject) StillRed(red []string) []string {
	if !s.Now.named() || s.Now.Nameless {
		return nil
	}
	passed, other := map[string]bool{s.Label: true}, map[string]bool{}
	var generated []string
	for _, test := range s.Now.Tests {
		names := append(testfiles.Spellings(test.Name), test.String(), test.File, test.Package, string(test.Runner))
		for _, name := range names {
			passed[name] = passed[name] || test.Outcome == results.Passed
		}
		other[test.String()] = other[test.String()] || test.Outcome != results.Passed
		if test.Outcome == results.Passed {
			generated = append(generated, test.String())
		}
	}
	return slices.DeleteFunc(slices.Clone(red), func(name string) bool {
		if other[name] && !passed[name] {
			return false
		}
		_, moved, _ := strings.Cut(name, ": ")
		cutAlike := func(now string) bool { return mayBeSame(name, now) }
		return passed[name] || moved != "" && s.passesInChangedFile(moved) || slices.ContainsFunc(generated, cutAlike)
	})
}

// passesInChangedFile reports whether a test of exactly that name passes in a file that the task has changed.
func (s *Subject) passesInChangedFile(name string) bool {
	return slices.ContainsFunc(s.Now.With(results.Passed), func(t results.Test) bool {
		return t.Name == name && s.Change.Declared.Changed(t.File, t.Name)
	})
}

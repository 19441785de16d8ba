package compare

import (
	"slices"
	"strings"
	"sync"

	"github.com/notch/notch/state/internal/results"
	"github.com/notch/notch/state/internal/testfiles"
)

// testID is a test without its outcome.
type testID = results.Test

func idOf(t results.Test) testID {
	t.Outcome = ""
	return t
}

// tally counts the results under one name, which several tests may share.
type tally struct{ passed, failed int }

// index is a run's results by test.
type index struct {
	ids []testID
	// tallies has a map for each unit, since a unit in every key would triple the memory of a large suite.
	tallies map[results.Unit]map[string]tally
}

func indexOf(run Run) index {
	x := index{ids: make([]testID, 0, len(run.Tests)), tallies: map[results.Unit]map[string]tally{}}
	for _, test := range run.Tests {
		id := idOf(test)
		if x.tallies[id.Unit] == nil {
			x.tallies[id.Unit] = map[string]tally{}
		}
		count, seen := x.tallies[id.Unit][id.Name]
		if !seen {
			x.ids = append(x.ids, id)
		}
		switch test.Outcome {
		case results.Passed:
			count.passed++
		case results.Failed:
			count.failed++
		default:
		}
		x.tallies[id.Unit][id.Name] = count
	}
	return x
}

func (x index) tally(id testID) tally { return x.tallies[id.Unit][id.Name] }

func (x index) has(id testID) bool {
	_, found := x.tallies[id.Unit][id.Name]
	return found
}

func (x index) passes(id testID) bool { return x.tally(id).passed > 0 && !x.fails(id) }

func (x index) fails(id testID) bool { return x.tally(id).failed > 0 }

func (x index) where(keep func(testID) bool) []testID {
	var kept []testID
	for _, id := range x.ids {
		if keep(id) {
			kept = append(kept, id)
		}
	}
	return kept
}

func (x index) byUnit() map[results.Unit][]testID {
	units := map[results.Unit][]testID{}
	for _, id := range x.ids {
		units[id.Unit] = append(units[id.Unit], id)
	}
	return units
}

func namesOf(ids []testID) []string {
	names := make([]string, len(ids))
	for i, id := range ids {
		names[i] = id.String()
	}
	return names
}

// cutMark ends a name whose rest was generated.
const cutMark = "…"

func isCut(id testID) bool { return strings.HasSuffix(id.Name, cutMark) }

// mayBeSame reports whether two names may be the same generated name, cut at different places by results.Run.Stabilize.
func mayBeSame(a, b string) bool {
	covers := func(cut, other string) bool {
		prefix, wasCut := strings.CutSuffix(cut, cutMark)
		return wasCut && prefix != "" && strings.HasPrefix(other, prefix)
	}
	return a == b || covers(a, b) || covers(b, a)
}

// newcomers indexes the tests that one run has and another lacks, in order to find those that were only moved or
// renamed.
type newcomers struct {
	byName, byShape map[string][]testID
	cutByUnit       map[results.Unit][]testID
	byUnit          func() map[results.Unit][]testID // seldom needed
	// theirs holds the declarations on the other run's side.
	theirs testfiles.Index
}

func newcomersOf(run, other index, ours, theirs testfiles.Index) newcomers {
	n := newcomers{
		byName: map[string][]testID{}, byShape: map[string][]testID{},
		cutByUnit: map[results.Unit][]testID{}, byUnit: sync.OnceValue(run.byUnit), theirs: theirs,
	}
	for _, id := range run.ids {
		if isCut(id) {
			n.cutByUnit[id.Unit] = append(n.cutByUnit[id.Unit], id)
		}
		if other.has(id) {
			continue
		}
		n.byName[id.Name] = append(n.byName[id.Name], id)
		if declared, found := ours.Find(id.File, id.Name); found {
			shape := shapeOf(declared, id)
			n.byShape[shape] = append(n.byShape[shape], id)
		}
	}
	return n
}

// shapeOf is what stays of a test when it is renamed: its code, and the name of the subtest or parameter.
func shapeOf(declared testfiles.Declaration, id testID) string {
	return declared.Shape + "\x00" + id.Name[strings.LastIndex(id.Name, declared.Name)+len(declared.Name):]
}

// renamedFrom finds a wanted test that is the other run's test in another place, or under another name.
func (n newcomers) renamedFrom(id testID, wanted func(testID) bool) (testID, bool) {
	lists := [2][]testID{n.byName[id.Name]}
	if declared, known := n.theirs.Find(id.File, id.Name); known {
		lists[1] = n.byShape[shapeOf(declared, id)] // generated tests may all have one shape
	}
	for _, list := range lists {
		if i := slices.IndexFunc(list, wanted); i >= 0 {
			return list[i], true
		}
	}
	return testID{}, false
}

// cutAlike returns the tests whose names differ from this one only in where they were cut.
func (n newcomers) cutAlike(id testID) []testID {
	candidates := n.cutByUnit[id.Unit]
	if isCut(id) {
		candidates = n.byUnit()[id.Unit]
	}
	differs := func(other testID) bool { return !mayBeSame(id.Name, other.Name) }
	return slices.DeleteFunc(slices.Clone(candidates), differs)
}

// pairing follows tests from the base's run to the task's, and back.
type pairing struct {
	base, now         index
	arrived, departed newcomers
}

func (s *Subject) pairWith(base Run) pairing {
	p := pairing{base: indexOf(base), now: indexOf(s.Now)}
	declared := s.Change.Declared
	p.arrived = newcomersOf(p.now, p.base, declared.New, declared.Old)
	p.departed = newcomersOf(p.base, p.now, declared.Old, declared.New)
	return p
}

// stillPasses reports whether a test of the base passes now, under whatever name.
func (p pairing) stillPasses(id testID) bool {
	if now := p.now.tally(id).passed; now > 0 && (isCut(id) || now >= p.base.tally(id).passed) {
		return true
	}
	if _, found := p.arrived.renamedFrom(id, p.now.passes); found {
		return true
	}
	return !p.now.has(id) && slices.ContainsFunc(p.arrived.cutAlike(id), p.now.passes)
}

// before returns the results that a test of the task's run had on the base, under whatever name.
func (p pairing) before(id testID) (tally, bool) {
	if p.base.has(id) {
		return p.base.tally(id), true
	}
	earlier, found := p.departed.renamedFrom(id, p.base.has)
	return p.base.tally(earlier), found
}

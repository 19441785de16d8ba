package compare

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/notch/notch/state/internal/diagnostic"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/flow/evidence"
	"github.com/notch/notch/state/internal/results"
)

func list(names ...string) []string { return names }

func TestVerdicts(t *testing.T) {
	calc := code{"add": 5, "mul": 6}
	tests := suite{"a.js: adds": "add 5", "a.js: multiplies": "mul 6"}
	with := func(more suite) suite {
		all := maps.Clone(tests)
		maps.Copy(all, more)
		maps.DeleteFunc(all, func(_, body string) bool { return body == "" })
		return all
	}
	sub, broken, refactored := code{"add": 5, "mul": 6, "sub": 2}, code{"add": 5, "mul": 0}, code{"add": 5, "mul": 6, "x": 0}
	const mul = "a.js: multiplies"
	for name, c := range map[string]struct {
		world
		expectFail bool
		want       verdict
		runs       []Tree
	}{
		"a new test that does not build on the old code": {
			world: world{newCode: sub, newTests: with(suite{"b.js: subtracts": "sub 2"})},
			want:  verdict{Witnesses: list("b.js: subtracts (weak)")}, runs: []Tree{Task, Base, NewTests},
		},
		"a vacuous test":  {world: world{newCode: sub, newTests: with(suite{"b.js: subtracts": "true"})}},
		"no test changes": {world: world{newCode: sub}, runs: []Tree{Task, Base}},
		"a mended old test": {
			world: world{oldCode: broken}, want: verdict{Witnesses: list(mul)}, runs: []Tree{Task, Base, Base},
		},
		"an emptied red test": {
			world: world{oldCode: broken, newCode: code{"add": 5, "mul": 1}, newTests: with(suite{mul: "true"})},
		},
		"an open failure": {world: world{newCode: broken}, want: verdict{Refused: true}, runs: []Tree{Task, Task, Base}},
		"a deleted failure": {
			world: world{newCode: broken, newTests: with(suite{mul: ""})}, want: verdict{Lost: list(mul)},
		},
		"a skipped failure": {
			world: world{newCode: broken, newTests: with(suite{mul: "skip"})}, want: verdict{Lost: list(mul)},
		},
		"a changed answer": {
			world: world{newCode: broken, newTests: with(suite{mul: "mul 0"})},
			want:  verdict{Lost: list(mul), Witnesses: list(mul)},
		},
		"a deleted pass": {
			world: world{newCode: refactored, newTests: with(suite{mul: ""})}, want: verdict{Retired: list(mul)},
		},
		"a deleted pass, and no other change": {
			world: world{newTests: with(suite{mul: ""})}, want: verdict{Retired: list(mul)}, runs: []Tree{Task, Base},
		},
		"a renamed test": {world: world{newCode: refactored, newTests: with(suite{mul: "", "a.js: times": "mul 6"})}},
		"a moved test":   {world: world{newCode: refactored, newTests: with(suite{mul: "", "b.js: multiplies": "mul 6"})}},
		"a function renamed with its test": {
			world: world{newCode: code{"add": 5, "times": 6}, newTests: with(suite{mul: "", "a.js: times": "times 6"})},
		},
		"a function deleted with its test": {
			world: world{newCode: code{"add": 5}, newTests: with(suite{mul: ""})}, want: verdict{Lost: list(mul)},
		},
		"an inherited failure": {
			world: world{oldCode: broken, newCode: code{"add": 5, "mul": 1}}, want: verdict{Inherited: list(mul)},
		},
		"an inherited failure that moves": {
			world: world{oldCode: broken, newCode: broken, newTests: with(suite{mul: "", "b.js: multiplies": "mul 6"})},
			want:  verdict{Inherited: list("b.js: multiplies")},
		},
		"a new failure beside an inherited one": {
			world: world{oldCode: broken, newCode: code{"add": 0, "mul": 0}}, want: verdict{Refused: true},
		},
		"a base that does not build, mended": {world: world{oldCode: code{"add": 5}}},
		"a base that does not build, still": {
			world: world{oldCode: code{"add": 5}, newCode: code{"add": 4}}, want: verdict{Refused: true, BaseFails: true},
		},
		"flaky on the task's code": {
			world: world{newCode: sub, failsOnce: map[Tree]string{Task: "adds"}}, want: verdict{Flaky: list("a.js: adds")},
		},
		"flaky on the base": {
			world: world{newCode: sub, failsOnce: map[Tree]string{Base: "adds"}}, want: verdict{Flaky: list("a.js: adds")},
		},
		"flaky on the base, and broken by the task": {
			world: world{newCode: broken, failsOnce: map[Tree]string{Base: "multiplies"}}, want: verdict{Refused: true},
		},
		"flaky beside a new test": {
			world: world{newCode: sub, newTests: with(suite{"a.js: x": "true"}), failsOnce: map[Tree]string{NewTests: "adds"}},
			want:  verdict{Flaky: list("a.js: adds")},
		},
		"flaky among the old tests": {
			world: world{newCode: sub, newTests: with(suite{"a.js: x": "true"}), failsOnce: map[Tree]string{OldTests: "adds"}},
			want:  verdict{Flaky: list("a.js: adds")},
		},
		"tests first": {
			world: world{newTests: with(suite{"b.js: subtracts": "sub 2"})}, expectFail: true,
			want: verdict{Owed: list("b.js", "subtracts")},
		},
		"an owed test that is paid": {
			world: world{oldTests: with(suite{"b.js: subtracts": "sub 2"}), newCode: sub, owed: list("b.js", "subtracts")},
			want:  verdict{Witnesses: list("b.js: subtracts (weak)")},
		},
		"an owed test that builds and fails": {
			world: world{
				oldTests: with(suite{"b.js: subtracts": "sub 3"}), newCode: sub, owed: list("b.js", "subtracts"),
			},
			want: verdict{Owed: list("subtracts")},
		},
		"an owed test that is emptied": {
			world: world{
				oldTests: with(suite{"b.js: subtracts": "sub 3"}), newTests: with(suite{"b.js: subtracts": "true"}),
				newCode: sub, owed: list("b.js", "subtracts"),
			},
			want: verdict{Lost: list("subtracts")},
		},
	} {
		w := c.world
		if w.oldCode == nil {
			w.oldCode = calc
		}
		if w.newCode == nil {
			w.newCode = calc
		}
		if w.oldTests == nil {
			w.oldTests = tests
		}
		if w.newTests == nil {
			w.newTests = w.oldTests
		}
		if got := w.judge(t.Context(), c.expectFail); fmt.Sprintf("%+v", got) != fmt.Sprintf("%+v", c.want) {
			t.Errorf("%s:\n got %+v\nwant %+v", name, got, c.want)
		}
		if c.runs != nil && !slices.Equal(w.runs, c.runs) {
			t.Errorf("%s: it ran %v, not %v", name, w.runs, c.runs)
		}
	}
}

func randomWorld(random *rand.Rand) *world {
	functions := []string{"f", "g", "h"}
	body := func() string {
		return []string{"true", "skip", fmt.Sprint(functions[random.IntN(3)], " ", random.IntN(2))}[min(random.IntN(8), 2)]
	}
	name := func() string { return fmt.Sprintf("%c.js: t%d", 'a'+random.IntN(2), random.IntN(4)) }
	w := &world{oldCode: code{"f": 0, "g": 1, "h": random.IntN(2)}, oldTests: suite{"z.js: anchor": "true"}}
	for range 4 {
		w.oldTests[name()] = body()
	}
	w.newCode, w.newTests = maps.Clone(w.oldCode), maps.Clone(w.oldTests)
	w.newCode[functions[random.IntN(3)]] = random.IntN(2)
	for range random.IntN(3) {
		delete(w.newTests, name())
		w.newTests[name()] = body()
	}
	return w
}

// The truth of each claim is worked out from the world itself, and not from any run that was asked for.
func TestNoVerdictSaysMoreThanIsTrue(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	outcomes := func(run Run) map[string]results.Outcome {
		byName := map[string]results.Outcome{}
		for _, test := range run.Tests {
			byName[test.String()] = test.Outcome
		}
		return byName
	}
	var witnessed, lost int
	for range 2000 {
		w := randomWorld(random)
		v := w.judge(t.Context(), false)
		base, now := outcomes(w.oldTests.run(w.oldCode)), outcomes(w.newTests.run(w.newCode))
		oldOnNew, newOnOld := outcomes(w.oldTests.run(w.newCode)), outcomes(w.newTests.run(w.oldCode))
		if v.Refused {
			if !slices.Contains(slices.Collect(maps.Values(now)), results.Failed) {
				t.Fatalf("refused with no failure: %+v", w)
			}
			continue
		}
		for name := range w.newTests {
			isWitness := now[name] == results.Passed && newOnOld[name] == results.Failed
			if slices.Contains(v.Witnesses, name) != isWitness {
				t.Fatalf("%s as a witness should be %v: %+v gives %+v", name, isWitness, w, v)
			}
		}
		for name := range w.oldTests {
			isLost := base[name] == results.Passed && oldOnNew[name] == results.Failed
			if slices.Contains(v.Lost, name) != isLost {
				t.Fatalf("%s as lost should be %v: %+v gives %+v", name, isLost, w, v)
			}
		}
		witnessed += len(v.Witnesses)
		lost += len(v.Lost)
	}
	if witnessed < 20 || lost < 20 {
		t.Errorf("the worlds held only %d witnesses and %d losses", witnessed, lost)
	}
}

func TestRedAndGreen(t *testing.T) {
	old := suite{"a.js: adds": "add 5", "a.js: old": "add 0"}
	for body, want := range map[string][]string{"add 6": list("b.js: new"), "sub 2": list("new"), "true": nil} {
		w := &world{oldCode: code{"add": 5}, newCode: code{"add": 5}, oldTests: old, newTests: maps.Clone(old)}
		w.newTests["b.js: new"] = body
		red, _ := w.subject(t.Context()).Red(t.Context())
		if !slices.Equal(red, want) {
			t.Errorf("with %q, red is %q", body, red)
		}
		w.newCode = code{"add": 6, "sub": 2}
		if still := w.subject(t.Context()).StillRed(red); len(still) > 0 {
			t.Errorf("with %q and its code, %q is still red", body, still)
		}
		w.newTests["b.js: new"] = "skip"
		if still := w.subject(t.Context()).StillRed(red); !slices.Equal(still, red) {
			t.Errorf("with %q skipped, %q is still red", body, still)
		}
	}
}

func tick(second int, over evidence.PassedOver, c evidence.Comparison) flow.Task {
	lint := evidence.Result{Check: evidence.Check{Name: evidence.CheckLint}, PassedOver: &over}
	return flow.Task{
		Status: flow.Done, Landed: &flow.Event{Time: time.Unix(int64(second), 0)},
		Evidence: &flow.Evidence{Stage: "implement", Checks: []evidence.Result{lint}, Comparison: &c},
	}
}

func TestStandingPassesOverWhatIsOnRecordAndNoMore(t *testing.T) {
	var many []string
	tests := suite{"a.js: passes": "true"}
	for n := range 3 * evidence.MaxNames {
		many = append(many, fmt.Sprint("a.js: t", n))
		tests[many[n]] = "f 1"
	}
	run := tests.run(code{"f": 0})
	inherits := tick(10, evidence.PassedOver{Inherited: evidence.ListOf(many...)}, evidence.Comparison{})
	owes := tick(11, evidence.PassedOver{Owed: evidence.ListOf(many[0])}, evidence.Comparison{})
	// Its clock is behind, and it says which ticks it had seen.
	mends := tick(5, evidence.PassedOver{}, evidence.Comparison{Mended: evidence.ListOf(many[99]), MendedAsOf: time.Unix(10, 0)})
	again := tick(12, evidence.PassedOver{Inherited: evidence.ListOf(many[99])}, evidence.Comparison{})
	for name, c := range map[string]struct {
		ticks        []flow.Task
		mayOwe, want bool
	}{
		"no record":       {},
		"inherited":       {ticks: []flow.Task{inherits}, want: true},
		"owed":            {ticks: []flow.Task{inherits, owes}},
		"owed, in a push": {ticks: []flow.Task{inherits, owes}, mayOwe: true, want: true},
		"mended since":    {ticks: []flow.Task{inherits, mends}},
		"inherited again": {ticks: []flow.Task{inherits, mends, again}, want: true},
	} {
		if got := StandingOf(c.ticks).PassOver("check test", run, c.mayOwe) != nil; got != c.want {
			t.Errorf("%s: passed over is %v", name, got)
		}
	}
}

func TestDiagnosticsAreCounted(t *testing.T) {
	lintRun := func(messages ...string) Run {
		run := Run{Exit: 1}
		for _, message := range messages {
			run.Diagnostics.Found = append(run.Diagnostics.Found, diagnostic.Diagnostic{File: "a.js", Message: message})
		}
		return run
	}
	base := lintRun("x", "y")
	standing := StandingOf([]flow.Task{tick(1, evidence.PassedOver{Diagnostics: diagnosticKeys(base)}, evidence.Comparison{})})
	for _, c := range []struct {
		now             Run
		over, baseFails bool
	}{
		{now: lintRun("y", "x"), over: true}, {now: lintRun("x"), over: true},
		{now: lintRun("x", "x")}, {now: lintRun("z")}, {now: lintRun(), baseFails: true},
	} {
		s := &Subject{Label: "check lint", Kind: Tool, Now: c.now, Lab: &world{remembered: &base}}
		blame, _ := s.Blame(t.Context(), false)
		onRecord := standing.PassOver("check lint", c.now, false) != nil
		if (blame.Over != nil) != c.over || onRecord != c.over || blame.BaseFails != c.baseFails {
			t.Errorf("%v: the blame is %+v, and by the record %v", c.now.Diagnostics.Found, blame, onRecord)
		}
	}
}

// Both tests need a file that only the task's own folder has, and the task breaks one of them.
func TestNothingIsInheritedFromWhatACheckTreeLacks(t *testing.T) {
	tests := suite{"a.js: adds": "add 5", "a.js: multiplies": "mul 6"}
	w := &world{oldCode: code{"add": 0, "mul": 0}, newCode: code{"add": 0, "mul": 1}, oldTests: tests, newTests: tests}
	s := w.subject(t.Context())
	s.Now = tests.run(code{"add": 5, "mul": 1})
	s.Now.InPlace = true
	w.remembered = new(tests.run(w.oldCode))
	if blame, _ := s.Blame(t.Context(), false); blame.Over != nil {
		t.Errorf("it passes over %+v", blame.Over)
	}
}

// go test reports a folder with no go.mod as a package that does not build.
func TestAnEmptyBaseHasNoTestsHoweverItFails(t *testing.T) {
	for hadTests, old := range map[bool]suite{false: nil, true: {"a.js: adds": "add 5"}} {
		w := &world{newCode: code{"add": 5}, oldTests: old, remembered: new(suite{"a.js: adds": "add 5"}.run(nil))}
		if blame, _ := w.subject(t.Context()).Blame(t.Context(), false); (blame.Over == nil) != hadTests {
			t.Errorf("with tests on the base %v, the blame is %+v", hadTests, blame)
		}
	}
}

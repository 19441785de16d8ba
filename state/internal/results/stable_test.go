package results

import (
	"reflect"
	"slices"
	"strings"
	"testing"
)

func TestANameIsCutToWhatTheSourceHolds(t *testing.T) {
	const source = "testdata/scripts/cycle/demo.txtar\x00" +
		"test('subtracts', t => t.test('with ' + key)); it(`adds ${a} to it`); it('isn\\'t\n  naïve')\n" +
		"func TestAdd(t *testing.T) { t.Run(\"small numbers\", nil) } // made in tmp\ndef test_login(token): 'guest'\n"
	for name, want := range map[string]string{
		"subtracts":                       "subtracts",
		"subtracts > with made-up-9f27c4": "subtracts > with …",
		"adds 17 to it":                   "adds …",
		"isn't naïve":                     "isn't naïve",
		"TestAdd/small_numbers":           "TestAdd/small_numbers",
		"TestAdd/cycle/demo":              "TestAdd/cycle/demo",
		"TestAdd//tmp/x81723/demo":        "TestAdd//tmp/…",
		"test_login[guest]":               "test_login[guest]",
		"test_login[hunter2]":             "test_login[…",
		"test_login[…":                    "test_login[…",
		"hunter2":                         "…",
	} {
		for _, size := range []int{1, 7, len(source)} {
			held := newPhrases([]*string{&name})
			for piece := range slices.Chunk([]byte(source), size) {
				_, _ = held.Write(piece)
			}
			if got := held.cut(name); got != want {
				t.Errorf("%q in pieces of %d: got %q, want %q", name, size, got, want)
			}
		}
	}
}

func TestRedactReachesEveryGeneratedName(t *testing.T) {
	suite := Unit{Runner: JUnit, Package: "login with hunter2"}
	goPackage := Unit{Runner: Go, Package: "example.com/hunter2"}
	original := Run{
		Tests:  []Test{{suite, "takes hunter2", Failed}, {goPackage, "TestLogin", Passed}},
		Broken: []Unit{suite, goPackage}, Unfinished: []Unit{suite},
	}
	run := original
	run.Redact(strings.NewReplacer("hunter2", "***").Replace)

	hidden := Unit{Runner: JUnit, Package: "login with ***"}
	want := Run{
		Tests:  []Test{{hidden, "takes ***", Failed}, {goPackage, "TestLogin", Passed}},
		Broken: []Unit{hidden, goPackage}, Unfinished: []Unit{hidden},
	}
	if !reflect.DeepEqual(run, want) {
		t.Errorf("got %#v", run)
	}
	if original.Tests[0].Unit != suite || original.Broken[0] != suite {
		t.Errorf("an earlier copy of the run has changed: %#v", original)
	}
}

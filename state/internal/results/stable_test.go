package results

import (
	"slices"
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
			held := newPhrases([]Test{{Name: name}})
			for piece := range slices.Chunk([]byte(source), size) {
				_, _ = held.Write(piece)
			}
			if got := held.cut(name); got != want {
				t.Errorf("%q in pieces of %d: got %q, want %q", name, size, got, want)
			}
		}
	}
}

package work

import (
	"testing"

	"github.com/notch/notch/state/internal/flow/evidence"
)

func TestFirstTest(t *testing.T) {
	digests := []string{evidence.TestKey("TestB"), evidence.TestKey("TestC")}
	for want, tests := range map[string]evidence.TestList{
		"TestA":            {Names: []string{"TestA"}},
		"TestA and 2 more": {Names: []string{"TestA"}, Rest: digests},
		"2 not named":      {Rest: digests},
	} {
		if got := firstTest(tests); got != want {
			t.Errorf("firstTest(%v) = %q, want %q", tests, got, want)
		}
	}
}

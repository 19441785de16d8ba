package check

import (
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestRenamingDoesNotDependOnHowTheOutputIsCut(t *testing.T) {
	const from, to = "/cache/tree", "/work"
	rapid.Check(t, func(t *rapid.T) {
		pieces := rapid.SliceOf(rapid.SampledFrom([]string{from, "/cache", "/tree", "/", "x\n"})).Draw(t, "pieces")
		whole := strings.Join(pieces, "")
		r := newRenamer(from, to)
		var got []byte
		for rest := whole; rest != ""; {
			n := rapid.IntRange(1, len(rest)).Draw(t, "cut")
			got = append(got, r.next([]byte(rest[:n]))...)
			rest = rest[n:]
		}
		if got, want := string(got)+string(r.held), strings.ReplaceAll(whole, from, to); got != want {
			t.Fatalf("got %q, want %q", got, want)
		}
	})
}

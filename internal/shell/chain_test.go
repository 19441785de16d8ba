package shell

import (
	"slices"
	"testing"
)

func TestChain(t *testing.T) {
	for line, want := range map[string][]string{
		"a":                        {"a"},
		"cd x && a >log && ! b -c": {"cd x", "a >log", "! b -c"},
		"a | b &&\n(c && d)":       {"a | b", "(c && d)"},
		"a 'b && c'":               {"a 'b && c'"},
		"a && b || c":              {"a && b || c"},
		"a && b; c":                {"a && b; c"},
		"a && (":                   {"a && ("},
	} {
		if got := Chain(line); !slices.Equal(got, want) {
			t.Errorf("Chain(%q) = %q, want %q", line, got, want)
		}
	}
}

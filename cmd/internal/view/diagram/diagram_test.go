package diagram

import (
	"regexp"
	"testing"

	"github.com/notch/notch/cmd/internal/view/viewtest"
	"github.com/notch/notch/state/query"
)

// Outside its labels and comments, a diagram must be the same whatever text it was given.
func TestUsersTextAddsNoSyntax(t *testing.T) {
	for name, c := range map[string]struct {
		write func(*query.GraphResult) string
		text  *regexp.Regexp
	}{
		"Mermaid": {Mermaid, regexp.MustCompile("\"([^\"\n\x1b<>`*%&\\\\\\[\\]|#]|#\\d+;)*\"|%% line [^%\n]*")},
		"DOT":     {DOT, regexp.MustCompile(`"([^"\n\x1b\\&]|\\["\\]|&amp;)*"`)},
	} {
		syntax := func(text string) string { return c.text.ReplaceAllString(c.write(viewtest.Graph(text)), "") }
		// A label is cut short, so each part of the text gets its turn at the front.
		for i := range viewtest.Hostile {
			if got, want := syntax(viewtest.Hostile[i:]), syntax("x"); got != want {
				t.Fatalf("%s is\n%s\nand should be\n%s", name, got, want)
			}
		}
	}
}

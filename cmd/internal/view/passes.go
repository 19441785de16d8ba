package view

import (
	"slices"
	"strings"

	"github.com/notch/notch/cmd/internal/view/phrase"
	"github.com/notch/notch/state"
)

// passes shows a stage's checks. If all passed and a line for each would be long, they share one line, without their
// commands: agents pay for every byte, on every task.
func (t *Text) passes(checks []state.Check) {
	const lineWithoutCommand, most = 36, 150
	size := 0
	for _, c := range checks {
		size += lineWithoutCommand + len(c.Command)
	}
	hasMoreToSay := func(c state.Check) bool {
		return c.Outcome != state.OutcomePassed || c.Detail != "" || len(c.Failing) > 0
	}
	if size <= most || slices.ContainsFunc(checks, hasMoreToSay) {
		t.checks(checks)
		return
	}
	var words []string
	for _, c := range checks {
		word := string(c.Name) + " " + phrase.Outcome(c)
		if c.Tests != nil && c.Name == "test" {
			word += " (" + c.Tests.String() + ")"
		}
		words = append(words, word)
	}
	line := strings.Join(slices.Compact(words), ", ")
	if len(line) > mostOnOneLine {
		line = countPasses(checks)
	}
	t.Line("%s.", line)
}

// mostOnOneLine leaves room in the reply for the names of some tests.
const mostOnOneLine = 90

func countPasses(checks []state.Check) string {
	over := 0
	for _, c := range checks {
		if len(c.PassedOver) > 0 {
			over++
		}
	}
	line := phrase.Count(len(checks)-over, "check") + " passed"
	if over > 0 {
		line += ", " + phrase.Count(over, "check") + " passed over"
	}
	return line
}

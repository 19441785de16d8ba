// Package view owns how results look: as text that is short, bounded and ends
// in the next command, or as one JSON object.
package view

import (
	"fmt"
	"io"
	"strings"

	"github.com/notch/notch/cmd/internal/view/phrase"
	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state"
)

// Text collects the lines of one reply.
type Text struct {
	b strings.Builder
	// brief is the prompt that the reply carries. It comes last, beside the command that it ends with.
	brief string
}

// Line adds one line, formatted as by fmt.Sprintf. No text of a user's can end it early or steer the terminal.
func (t *Text) Line(format string, args ...any) {
	t.b.WriteString(phrase.Line(fmt.Sprintf(format, args...)))
	t.b.WriteByte('\n')
}

// quote adds a text indented, so that none of its lines passes for notch's own.
func (t *Text) quote(text string) {
	for line := range strings.Lines(strings.TrimRight(text, "\n")) {
		t.Line("%s", strings.TrimRight("  "+line, " \r\n"))
	}
}

// Print ends the reply with its notes and the next command, and writes it.
func (t *Text) Print(w io.Writer, reply *state.Reply) {
	t.notes(reply.Notes)
	if t.brief != "" {
		if t.b.Len() > 0 {
			t.Line("")
		}
		t.prompt(t.brief)
	} else if len(reply.Next) > 1 && strings.HasPrefix(reply.Next[1], "notch brief ") {
		t.Line("The prompt for this stage: %s", shell.Printable(reply.Next[1]))
	}
	if len(reply.Next) > 0 {
		t.Line("Next: %s", shell.Printable(reply.Next[0]))
	}
	_, _ = io.WriteString(w, t.b.String())
}

func (t *Text) notes(notes []string) {
	each(t, notes, 10, "notes", func(note string) { t.Line("%s", note) })
}

// each shows the first items, and says how many it left out.
func each[T any](t *Text, items []T, most int, what string, show func(T)) {
	for _, item := range items[:min(len(items), most)] {
		show(item)
	}
	if len(items) > most {
		t.Line("  … and %d more %s (--json has all)", len(items)-most, what)
	}
}

// PrintAssessed ends a report: with the next command, or with its failure and the fix.
func (t *Text) PrintAssessed(w io.Writer, a *state.Assessment) {
	if a.Failure == nil {
		t.Print(w, &a.Reply)
		return
	}
	t.Print(w, &state.Reply{Notes: a.Notes})
	Failure(w, a.Failure)
}

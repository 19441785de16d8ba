// Package terminal owns the views for a person at a terminal. They fit its
// width, and colour only repeats what a sign or a word already says.
//
// It needs only uniseg and the 16 colours. lipgloss would add 1.3 MB to the binary and 0.8 MiB to every command.
package terminal

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/rivo/uniseg"

	"github.com/notch/notch/cmd/internal/view/phrase"
	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state"
)

// style holds the parameters of an SGR sequence. They name the terminal's own colours, so they suit light and dark.
type style string

const (
	plain   style = ""
	bold    style = "1"
	faint   style = "2"
	red     style = "31"
	green   style = "32"
	yellow  style = "33"
	blue    style = "34"
	magenta style = "35"
	cyan    style = "36"
)

// span is a piece of a line. Its text may be a user's: it is made harmless as it is measured and written.
type span struct {
	style style
	text  string
}

func clean(text string) string { return strings.ReplaceAll(phrase.Line(text), "\t", "  ") }

func width(text string) int { return uniseg.StringWidth(clean(text)) }

// split returns the longest beginning of a clean text that fits, and the rest. It never splits a character.
func split(text string, columns int) (head, rest string) {
	rest = text
	used := 0
	boundary := -1
	for rest != "" {
		_, after, w, next := uniseg.FirstGraphemeClusterInString(rest, boundary)
		used += w
		if used > columns {
			break
		}
		rest = after
		boundary = next
	}
	return text[:len(text)-len(rest)], rest
}

// cut shortens a text to that many columns.
func cut(text string, columns int) string {
	text = clean(text)
	if _, rest := split(text, columns); rest == "" {
		return text
	}
	if columns < 1 {
		return ""
	}
	head, _ := split(text, columns-1)
	return head + "…"
}

// Screen collects the lines of one view.
type Screen struct {
	// Width is in columns. Height is in rows, and 0 where the view may scroll.
	Width, Height int
	Color         bool
	Now           time.Time

	lines []string
}

// String returns the view, with a newline after each line.
func (s *Screen) String() string { return strings.Join(s.lines, "\n") + "\n" }

// columns is how wide a view is drawn. In a very wide window the eye would lose its row.
func (s *Screen) columns() int { return min(s.Width, 132) }

// line adds a line, cut to the width.
func (s *Screen) line(spans ...span) {
	var b strings.Builder
	left := s.columns()
	for _, part := range spans {
		text := cut(part.text, left)
		left -= uniseg.StringWidth(text)
		b.WriteString(s.paint(part.style, text))
	}
	s.lines = append(s.lines, strings.TrimRight(b.String(), " "))
}

func (s *Screen) paint(how style, text string) string {
	if !s.Color || how == plain || strings.TrimSpace(text) == "" {
		return text
	}
	return "\x1b[" + string(how) + "m" + text + "\x1b[0m"
}

// gap adds an empty line, unless it would be the first or follow another.
func (s *Screen) gap() {
	if len(s.lines) > 0 && s.lines[len(s.lines)-1] != "" {
		s.lines = append(s.lines, "")
	}
}

// wrap adds a text on at most that many lines, broken at spaces where it has them, and hanging from the end of lead.
func (s *Screen) wrap(lead, body span, most int) {
	room := max(s.columns()-width(lead.text), 2)
	for rest := clean(body.text); ; most-- {
		head, tail := split(rest, room)
		if tail == "" || most == 1 || head == "" {
			s.line(lead, span{body.style, rest})
			return
		}
		if at := strings.LastIndexByte(head, ' '); tail[0] != ' ' && at > len(head)/2 {
			head, tail = head[:at], rest[at:]
		}
		s.line(lead, span{body.style, head})
		lead = indent(width(lead.text))
		rest = strings.TrimLeft(tail, " ")
	}
}

func indent(columns int) span { return span{plain, strings.Repeat(" ", max(columns, 0))} }

// command adds a command to be pasted.
// In a view that can scroll it is never cut or broken, but left for the terminal to fold.
func (s *Screen) command(lead span, command string) {
	if s.Height > 0 {
		s.line(lead, span{cyan, command})
		return
	}
	s.lines = append(s.lines, s.paint(lead.style, lead.text)+s.paint(cyan, clean(command)))
}

func (s *Screen) heading(title, aside string) {
	s.gap()
	s.line(span{bold, title}, span{faint, "  " + aside})
}

func (s *Screen) more(n int, what string) {
	if n > 0 {
		s.line(span{faint, fmt.Sprintf("  … and %d more%s", n, what)})
	}
}

// End closes a view with its notes and the next command.
func (s *Screen) End(reply *state.Reply) {
	s.gap()
	for _, note := range reply.Notes[:min(len(reply.Notes), 5)] {
		s.wrap(span{}, span{plain, note}, 4)
	}
	if len(reply.Next) > 0 {
		s.command(span{bold, "Next: "}, shell.Printable(reply.Next[0]))
	}
}

func (s *Screen) diagnostics(all []state.Diagnostic, most int) {
	if len(all) == 0 {
		return
	}
	s.heading("Diagnostics", all[0].File)
	all = phrase.ErrorsFirst(all)
	// Warnings must not crowd out the work.
	warning := slices.IndexFunc(all, func(d state.Diagnostic) bool { return !phrase.IsError(d) })
	if warning >= 0 {
		most = min(most, max(warning, 2))
	}
	for _, d := range all[:min(len(all), most)] {
		lead := span{yellow, fmt.Sprintf("  line %d  ", d.Line)}
		if phrase.IsError(d) {
			lead.style = red
		}
		s.wrap(lead, span{plain, string(d.Severity) + ": " + d.Message}, 3)
	}
	s.more(len(all)-most, " (notch lint)")
}

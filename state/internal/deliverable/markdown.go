package deliverable

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/notch/notch/state/internal/markdown"
)

type lineKind int

const (
	prose lineKind = iota
	heading
	listItem // or a row of a table's body
	code     // a line inside a fence; it has no words
)

// line is a line of Markdown that a reader sees and that has words. Numbering before them is dropped.
type line struct {
	kind  lineKind
	level int // of a heading
	words []string
}

func checkMarkdown(text string, spec Spec) []string {
	lines := outline(text)
	var problems []string
	for _, want := range spec.Headings {
		switch found, filled := findHeading(lines, want); {
		case !found:
			problems = append(problems, fmt.Sprintf("it has no heading %q; add one, such as ## %s", want, want))
		case !filled:
			problems = append(problems, fmt.Sprintf("it has no text under the heading %q; write that section", want))
		}
	}
	if s := spec.Section; s != nil {
		switch found, filled := s.find(lines); {
		case !found:
			problems = append(problems, fmt.Sprintf("it has no heading that begins with %q", s.Heading))
		case !filled:
			problems = append(problems, fmt.Sprintf("no %q section holds %s", s.Heading, s.holds()))
		}
	}
	return problems
}

// findHeading reports whether a heading begins with the name, and whether one has more than headings under it.
// A numbered entry, such as "FR-001", belongs to the section even at the heading's own level.
func findHeading(lines []line, name string) (found, filled bool) {
	open := 0 // the level of the section, or 0 outside it
	for _, l := range lines {
		switch {
		case l.kind == heading && l.begins(name):
			found, open = true, l.level
		case open == 0:
		case l.kind == code, l.kind != heading && !isPlaceholder(l.words):
			return true, true
		case l.kind == heading && (l.level < open || l.level == open && !l.isEntry()):
			open = 0
		}
	}
	return found, false
}

func (l line) isEntry() bool { return len(l.words) > 1 && unicode.IsDigit(rune(l.words[1][0])) }

// isPlaceholder reports whether there are no words, or only such as promise some later.
func isPlaceholder(words []string) bool {
	return slices.Contains([]string{"", "tbd", "tba", "todo", "to do", "placeholder", "to be determined"},
		strings.Join(words, " "))
}

// find reports whether there is such a section, and whether one holds an item.
func (s *Section) find(lines []line) (found, filled bool) {
	open, listed := 0, 0 // the levels of the section and of its list's label, or 0 outside them
	const belowHeadings = 7
	for _, l := range lines {
		switch {
		case l.kind == heading && l.begins(s.Heading):
			found = true
			open = l.level
			listed = 0
		case open == 0:
		case l.labels(s.List):
			listed = belowHeadings
			if l.kind == heading {
				listed = l.level
			}
		case isPlaceholder(l.words):
		case l.begins(s.Item) && l.kind != prose && !l.begins(s.Item+" points"):
			return true, true
		case listed > 0 && (l.kind == listItem || l.kind == heading && l.level > listed):
			return true, true
		case l.kind == heading:
			listed = 0
			if l.level <= open {
				open = 0
			}
		}
	}
	return found, false
}

func (l line) begins(name string) bool {
	want := unnumbered(words(name))
	return len(want) > 0 && len(l.words) >= len(want) && slices.Equal(l.words[:len(want)], want)
}

// labels reports whether the line is the name, or the name and a word or two, as "User stories (3)" is.
func (l line) labels(name string) bool {
	want := words(name)
	return len(want) > 0 && len(l.words) <= len(want)+2 &&
		strings.Contains(" "+strings.Join(l.words, " ")+" ", " "+strings.Join(want, " ")+" ")
}

func words(text string) []string {
	isBreak := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	return strings.FieldsFunc(strings.ToLower(text), isBreak)
}

// unnumbered drops leading numbers, unless they are all there is.
func unnumbered(words []string) []string {
	first := slices.IndexFunc(words, func(word string) bool { return strings.ContainsFunc(word, unicode.IsLetter) })
	return words[max(first, 0):]
}

func outline(text string) []line {
	var lines []line
	inTable, afterProse := false, false
	for _, raw := range visible(text) {
		if raw == codeMark {
			lines = append(lines, line{kind: code})
			inTable, afterProse = false, false
			continue
		}
		l := line{words: unnumbered(words(raw))}
		level, _ := markdown.CutHeading(raw)
		_, bulleted := markdown.CutBullet(raw)
		switch {
		case afterProse && raw != "" && (strings.Trim(raw, "=") == "" || strings.Trim(raw, "-") == ""):
			above := &lines[len(lines)-1]
			above.kind = heading
			above.level = 1 + strings.Count(raw[:1], "-")
		case level > 0:
			l.kind = heading
			l.level = level
		case !strings.Contains(raw, "|"):
			inTable = false
		case len(l.words) == 0:
			inTable = true
		}
		if l.kind == prose && (inTable || bulleted) {
			l.kind = listItem
		}
		if len(l.words) > 0 {
			lines = append(lines, l)
		}
		afterProse = len(l.words) > 0 && l.kind == prose
	}
	return lines
}

// codeMark stands for a line of code. No text file has it.
const codeMark = "\x00"

// visible returns the trimmed lines after the front matter, with HTML comments blank, and codeMark for fenced code.
// As in CommonMark, one that is never closed hides the rest.
func visible(text string) []string {
	doc := markdown.New(markdown.WithoutFrontMatter(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)))
	fences, _ := doc.HideCode(nil)
	lines := make([]string, len(doc.Lines))
	for i := range lines {
		body := doc.Body(i)
		comment := strings.HasPrefix(body, markdown.CommentOpen)
		switch {
		case doc.Kind(i) == markdown.CodeLine && len(words(body)) > 0:
			lines[i] = codeMark
		case doc.Kind(i) >= markdown.FenceLine:
		case slices.Contains(fences, i), comment && !strings.Contains(body, markdown.CommentClose):
			return lines
		case !comment:
			lines[i] = body
		}
	}
	return lines
}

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
		if !slices.ContainsFunc(lines, func(l line) bool { return l.kind == heading && l.begins(want) }) {
			problems = append(problems, fmt.Sprintf("it has no heading %q; add one, such as ## %s", want, want))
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

// visible returns the trimmed lines after the front matter, with those of code fences and HTML comments blank.
// As in CommonMark, one that is never closed hides the rest.
func visible(text string) []string {
	doc := markdown.New(markdown.WithoutFrontMatter(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)))
	fences, _ := doc.HideCode(nil)
	lines := make([]string, len(doc.Lines))
	for i := range lines {
		body := doc.Body(i)
		comment := strings.HasPrefix(body, markdown.CommentOpen)
		switch {
		case doc.Kind(i) >= markdown.FenceLine:
		case slices.Contains(fences, i), comment && !strings.Contains(body, markdown.CommentClose):
			return lines
		case !comment:
			lines[i] = body
		}
	}
	return lines
}

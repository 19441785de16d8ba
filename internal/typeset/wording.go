package typeset

import (
	"html"
	"strings"
	"unicode"
)

// Wording returns what Markdown says, without all that a formatter may change: white space and wrapping,
// escapes, the marks of lists, headings, rules, tables and emphasis, and comments that address a formatter.
func Wording(text string) string {
	var out strings.Builder
	for line := range strings.Lines(text) {
		out.WriteString(lineWording(line))
	}
	return out.String()
}

// Keeps reports whether text has the same Wording as page, apart from lines added at its end. If not, line is the
// number of the first line of text that differs.
func Keeps(text, page string) (line int, ok bool) {
	unmatched := Wording(page)
	line = 1
	for written := range strings.Lines(text) {
		if unmatched == "" {
			break
		}
		rest, same := strings.CutPrefix(unmatched, lineWording(written))
		if !same {
			return line, false
		}
		unmatched = rest
		line++
	}
	return line, unmatched == ""
}

func lineWording(line string) string {
	line = strings.TrimSpace(strings.TrimPrefix(line, "\ufeff"))
	if isDirective(line) || strings.Trim(line, "-=*_|: \t") == "" {
		return ""
	}
	line = withoutBlockMarks(line)
	if strings.HasPrefix(line, "~~~") {
		line = strings.TrimLeft(line, "~")
	}
	var out strings.Builder
	for word := range strings.FieldsFuncSeq(html.UnescapeString(line), unicode.IsSpace) {
		address := isAddress(word)
		for _, r := range word {
			switch {
			case r == '\\', r == '`', r == '|', address && (r == '<' || r == '>'):
			case r == '_':
				out.WriteByte('*')
			default:
				out.WriteRune(r)
			}
		}
	}
	return out.String()
}

// isDirective reports whether a line is one comment that can hold only the names of rules.
func isDirective(line string) bool {
	inner, opens := strings.CutPrefix(line, "<!-- ")
	inner, closes := strings.CutSuffix(inner, " -->")
	addressed := strings.HasPrefix(inner, "markdownlint-") || strings.HasPrefix(inner, "prettier-ignore")
	return opens && closes && addressed && !strings.ContainsAny(inner, "<>")
}

func withoutBlockMarks(line string) string {
	for {
		marker, rest, _ := strings.Cut(line, " ")
		afterNumber := strings.TrimLeft(marker, "0123456789")
		switch {
		case marker != "" && strings.Trim(marker, "#") == "":
			return strings.TrimRight(rest, " #.,;:!。，；：！")
		case marker == "-", marker == "*", marker == "+", marker == ">",
			afterNumber != marker && (afterNumber == "." || afterNumber == ")"):
			line = strings.TrimLeft(rest, " \t")
		default:
			return line
		}
	}
}

package typeset

import (
	"fmt"
	"strconv"
	"strings"
)

// Literal is Text for a place that programs read back, such as a task's title. The plan parser ignores backslash
// escapes, so Literal writes Markdown's special characters as numeric references, which Decode undoes.
func Literal(text string) string {
	var out strings.Builder
	for text = OneLine(text); text != ""; {
		before, code, rest := cutCode(text)
		all := strings.Split(before, " ")
		for i, word := range all {
			all[i] = escapedBy(word, Reference)
		}
		out.WriteString(strings.Join(all, " "))
		if code != "" {
			out.WriteString("`" + code + "`")
		}
		text = rest
	}
	return out.String()
}

// Reference returns the numeric character reference for a punctuation mark, which Markdown shows but never interprets.
func Reference(mark rune) string { return fmt.Sprintf("&#%d;", mark) }

// Decode turns the references to marks back into those marks. Code spans stay as they are.
func Decode(text string) string {
	if !strings.Contains(text, "&#") {
		return text
	}
	var out strings.Builder
	inCode := false
	for i := 0; i < len(text); i++ {
		mark, size := referenceAt(text[i:])
		if size == 0 || inCode {
			inCode = inCode != (text[i] == '`')
			out.WriteByte(text[i])
			continue
		}
		out.WriteRune(mark)
		i += size - 1
	}
	return out.String()
}

func referenceAt(text string) (mark rune, size int) {
	rest, opens := strings.CutPrefix(text[:min(len(text), len("&#126;"))], "&#")
	digits, _, closes := strings.Cut(rest, ";")
	n, err := strconv.ParseUint(digits, 10, 7)
	if !opens || !closes || err != nil || !strings.ContainsRune(punctuation, rune(n)) {
		return 0, 0
	}
	return rune(n), len("&#;") + len(digits)
}

// Quote returns the lines of a block quote that shows text. None of them can be read as a list, a field or a
// command, or opens a comment. Text that has code or indentation goes in a fence, so that it keeps its shape.
func Quote(text string) []string {
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
	var lines []string
	shaped := false
	for line := range strings.SplitSeq(text, "\n") {
		line = strings.TrimRight(printable(line), " \t")
		if line != "" || len(lines) > 0 {
			lines = append(lines, line)
		}
		shaped = shaped || line != strings.TrimLeft(line, " \t") || strings.HasPrefix(line, "```")
	}
	for len(lines) > 0 && lines[len(lines)-1] == "" {
		lines = lines[:len(lines)-1]
	}
	if shaped {
		fence := fenceFor(text, len("```"))
		lines = append(append([]string{fence + "text"}, lines...), fence)
	}
	var quoted []string
	for i, line := range lines {
		if !shaped && line == "" && lines[i-1] == "" {
			continue
		}
		if !shaped {
			line = Opening(line)
		}
		quoted = append(quoted, strings.TrimRight("> "+strings.ReplaceAll(line, "<!--", `<\!--`), " "))
	}
	return quoted
}

// LongLineExcuse exempts the line that it ends from markdownlint's line-length rule.
const LongLineExcuse = " <!-- markdownlint-disable-line line-length -->"

// AllowLongLine appends LongLineExcuse to a line that markdownlint would find too long.
func AllowLongLine(line string) string {
	if HasLongLine(line) {
		return line + LongLineExcuse
	}
	return line
}

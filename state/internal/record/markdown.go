package record

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// oneLine keeps a user's text from starting a line, and so from becoming a heading or a field.
func oneLine(text string) string {
	return strings.Join(strings.FieldsFunc(strings.ToValidUTF8(text, "\ufffd"), func(r rune) bool {
		return unicode.IsControl(r) || r == '\u2028' || r == '\u2029'
	}), " ")
}

// prose returns text that cannot open HTML, a link or a bold field name.
func prose(text string) string {
	return strings.NewReplacer(`\`, `\\`, "<", `\<`, "](", `]\(`, "**", `\*\*`).Replace(oneLine(text))
}

// cell is prose for a table.
func cell(text string) string { return strings.ReplaceAll(prose(text), "|", `\|`) }

// item is prose that opens a list item, where a first mark could start a heading, a quote or a fence.
func item(text string) string {
	text = prose(text)
	if strings.ContainsAny(text[:min(len(text), 1)], "#>`~-+*") {
		return `\` + text
	}
	return text
}

func capital(word string) string {
	first, size := utf8.DecodeRuneInString(word)
	return string(unicode.ToUpper(first)) + word[size:]
}

// filePath leaves an ordinary path bare, as the dashboard expects it.
func filePath(path string) string {
	marked := strings.ContainsAny(path, "<*`\\") || strings.Contains(path, "](") || strings.HasPrefix(path, "#")
	if marked || path != oneLine(path) {
		return code(path)
	}
	return path
}

// code returns text as a code span, whatever backticks it holds.
func code(text string) string {
	text = oneLine(text)
	fence := "`"
	for strings.Contains(text, fence) {
		fence += "`"
	}
	if len(fence) > 1 {
		text = " " + text + " "
	}
	return fence + text + fence
}

func codes(texts []string) string {
	spans := make([]string, len(texts))
	for i, text := range texts {
		spans[i] = code(text)
	}
	return strings.Join(spans, ", ")
}

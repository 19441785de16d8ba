package record

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/notch/notch/internal/typeset"
)

// Users' text reaches a page only through these. typeset.Page then sees to the layout.

func prose(text string) string { return typeset.Text(text) }

func cell(text string) string { return typeset.Cell(text) }

func code(text string) string { return typeset.Code(text) }

func codes(texts []string) string {
	spans := make([]string, len(texts))
	for i, text := range texts {
		spans[i] = code(text)
	}
	return strings.Join(spans, ", ")
}

// filePath leaves an ordinary path bare, as the dashboard expects it.
func filePath(path string) string {
	if typeset.Opening(path) != path || strings.Contains(path, "`") {
		return code(path)
	}
	return path
}

func capital(word string) string {
	first, size := utf8.DecodeRuneInString(word)
	return string(unicode.ToUpper(first)) + word[size:]
}

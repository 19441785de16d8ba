package record

import (
	"strings"

	"github.com/notch/notch/internal/typeset"
)

// Users' text reaches a page only through package typeset, whose Page then sees to the layout.

func codes(texts []string) string {
	spans := make([]string, len(texts))
	for i, text := range texts {
		spans[i] = typeset.Code(text)
	}
	return strings.Join(spans, ", ")
}

// filePath leaves an ordinary path bare, as the dashboard expects it.
func filePath(path string) string {
	if typeset.Opening(path) != path || strings.Contains(path, "`") {
		return typeset.Code(path)
	}
	return path
}

package grading

import (
	"maps"
	"strings"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/state/errcode"
)

// Answers holds the fields of a report. A text is a list of one.
type Answers map[string][]string

// Text returns a field as one text.
func (a Answers) Text(name string) string { return strings.Join(a[name], ", ") }

// Texts returns every field as one text.
func (a Answers) Texts() map[string]string {
	texts := make(map[string]string, len(a))
	for name := range a {
		texts[name] = a.Text(name)
	}
	return texts
}

// With returns a copy in which the fields have these values.
func (a Answers) With(values map[string]string) Answers {
	changed := maps.Clone(a)
	for name, value := range values {
		changed[name] = []string{value}
	}
	return changed
}

// BadReport is the refusal of a report or a review that has the wrong shape.
func BadReport(format string, args ...any) error {
	return fault.BadInput(errcode.BadReport, format, args...)
}

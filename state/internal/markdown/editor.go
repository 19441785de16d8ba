package markdown

import (
	"cmp"
	"slices"
)

// Editor collects replacements that do not overlap, and leaves every other byte as it is.
type Editor struct {
	*Document
	edits []edit
}

type edit struct {
	at   Span
	text string
}

// Replace puts text in place of a span.
func (e *Editor) Replace(at Span, text string) { e.edits = append(e.edits, edit{at, text}) }

// Insert puts text at an offset.
func (e *Editor) Insert(at int, text string) { e.Replace(Span{at, at}, text) }

// Apply returns the edited file, in its own encoding.
func (e *Editor) Apply() []byte {
	slices.SortStableFunc(e.edits, func(a, b edit) int {
		return cmp.Or(cmp.Compare(a.at.From, b.at.From), cmp.Compare(a.at.To, b.at.To))
	})
	size := len(e.Text)
	for _, edit := range e.edits {
		size += len(edit.text)
	}
	out := make([]byte, 0, size)
	done := 0
	for _, edit := range e.edits {
		out = append(out, e.Text[done:max(done, edit.at.From)]...)
		out = append(out, edit.text...)
		done = max(done, edit.at.To)
	}
	return e.encode(append(out, e.Text[done:]...))
}

// AddLine puts text on a new line after line i, and after any comment that opens there.
func (e *Editor) AddLine(i int, text string) {
	for i+1 < len(e.Lines) && e.Lines[i+1].Kind == commentRest {
		i++
	}
	e.Insert(e.Bounds(i).To, e.lineEnd(i)+text)
}

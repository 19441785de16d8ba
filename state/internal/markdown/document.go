// Package markdown splits Markdown into lines, and knows headings, lists, code fences,
// comments and code spans. It forgives what people and agents get wrong, keeps byte offsets
// so that an edit can leave the rest alone, and takes time linear in the text.
package markdown

import (
	"bytes"
	"math"
	"strings"
	"unicode"

	"golang.org/x/text/encoding"
	utf "golang.org/x/text/encoding/unicode"

	"github.com/notch/notch/state/internal/lex"
)

const byteOrderMark = "\uFEFF"

// Span is a half-open range of offsets in a text.
type Span struct{ From, To int }

// Kind says what a line holds.
type Kind uint8

// The kinds. Those from FenceLine on are code and comments.
const (
	BlankLine Kind = iota
	TextLine
	BulletLine
	BoxLine // a list item with a checkbox
	HeadingLine
	RuleLine
	FenceLine   // opens a code fence
	CodeLine    // inside a fence or front matter, the closing line too
	commentLine // opens with a comment and holds nothing else
	commentRest // continues a comment
)

// line describes one line. It is small, because a file may hold millions.
type line struct {
	start  int32
	Owner  int32 // set by the caller, to one more than the index of the line's task; 0 for none
	Indent uint16
	Kind   Kind
}

// Document is a Markdown text, split into lines that are indexed from 0.
type Document struct {
	Text  string
	Lines []line
	utf16 encoding.Encoding // nil when Text is the file's own bytes
}

// Decode reads a file. It fails for UTF-16 that an edit could not write back as it was.
func Decode(src []byte) (*Document, bool) {
	utf16 := utf16Of(src)
	if utf16 == nil {
		return New(string(src)), true
	}
	decoded, err := utf16.NewDecoder().Bytes(src)
	doc := New(string(decoded))
	doc.utf16 = utf16
	return doc, err == nil && bytes.Equal(doc.encode(decoded), src)
}

// utf16Of returns the UTF-16 that src announces, or nil. The byte order mark is
// decoded like any character, so that edits keep it.
func utf16Of(src []byte) encoding.Encoding {
	switch string(src[:min(2, len(src))]) {
	case "\xFF\xFE":
		return utf.UTF16(utf.LittleEndian, utf.IgnoreBOM)
	case "\xFE\xFF":
		return utf.UTF16(utf.BigEndian, utf.IgnoreBOM)
	}
	return nil
}

// encode returns text in the encoding of the file.
func (doc *Document) encode(text []byte) []byte {
	if doc.utf16 == nil {
		return text
	}
	encoded, _ := doc.utf16.NewEncoder().Bytes(text) // UTF-16 has a form for every character
	return encoded
}

// New splits text into lines. Code and comments count as text until HideCode has run.
func New(text string) *Document {
	doc := &Document{Text: text}
	sep := "\n"
	if !strings.Contains(doc.Text, sep) {
		sep = "\r"
	}
	rest := strings.TrimPrefix(doc.Text, byteOrderMark)
	doc.Lines = make([]line, 0, strings.Count(rest, sep)+1)
	for rest != "" {
		start := len(doc.Text) - len(rest)
		text, rest, _ = strings.Cut(rest, sep)
		indent, body := cutIndent(text)
		doc.Lines = append(doc.Lines, line{
			start:  int32(start),
			Indent: uint16(min(indent, math.MaxUint16)),
			Kind:   kindOf(strings.TrimSpace(body), indent),
		})
	}
	return doc
}

func cutIndent(text string) (columns int, body string) {
	for i, r := range text {
		switch {
		case r == ' ':
			columns++
		case ' ' < r && r <= '~':
			return columns, text[i:]
		case r == '\t':
			columns += 4 - columns%4
		case r == '\u3000': // an ideographic space is two columns wide
			columns += 2
		case unicode.IsSpace(r):
			columns++
		default:
			return columns, text[i:]
		}
	}
	return columns, ""
}

func kindOf(body string, indent int) Kind {
	if body == "" {
		return BlankLine
	}
	if level, _ := CutHeading(body); level > 0 && indent < 4 {
		return HeadingLine
	}
	if isRule(body) {
		return RuleLine
	}
	if _, ok := CutBullet(body); ok {
		return BulletLine
	}
	return TextLine
}

func isRule(body string) bool {
	sign := body[0]
	_, rest := lex.CutWhile(body, func(c byte) bool { return c == sign || c == ' ' })
	return rest == "" && len(body) >= 3 && (sign == '-' || sign == '*' || sign == '_')
}

// CutHeading returns the level and text of a heading, or level 0.
func CutHeading(body string) (level int, text string) {
	text = strings.TrimLeft(body, "#")
	level = len(body) - len(text)
	if level == 0 || level > 6 || !lex.StartsWithSpace(text) {
		return 0, body
	}
	return level, lex.TrimLeft(text)
}

// CutBullet returns the text of a list item, bulleted or numbered.
func CutBullet(body string) (text string, ok bool) {
	if text, ok := strings.CutPrefix(body, "- "); ok {
		return lex.TrimLeft(text), true
	}
	digits, text := lex.CutDigits(body)
	markers := "-*+"
	if digits != "" {
		markers = ".)"
	}
	if text == "" || strings.IndexByte(markers, text[0]) < 0 {
		return body, false
	}
	text = text[1:]
	if !lex.StartsWithSpace(text) && !strings.HasPrefix(body, "-[") {
		return body, false
	}
	return lex.TrimLeft(text), true
}

// Bounds returns the offsets of line i, without its line end.
func (doc *Document) Bounds(i int) Span {
	from := int(doc.Lines[i].start)
	to := doc.next(i)
	if to > from && doc.Text[to-1] == '\n' {
		to--
	}
	for to > from && doc.Text[to-1] == '\r' {
		to--
	}
	return Span{from, to}
}

// next returns the offset that follows line i and its line end.
func (doc *Document) next(i int) int {
	if i+1 < len(doc.Lines) {
		return int(doc.Lines[i+1].start)
	}
	return len(doc.Text)
}

// Kind returns the kind of line i.
func (doc *Document) Kind(i int) Kind { return doc.Lines[i].Kind }

// OpensSection reports whether line i is a heading or a rule.
func (doc *Document) OpensSection(i int) bool {
	return doc.Kind(i) == HeadingLine || doc.Kind(i) == RuleLine
}

// SameOwner reports whether there is a line i, with the same owner as another line.
func (doc *Document) SameOwner(i, other int) bool {
	return i < len(doc.Lines) && doc.Lines[i].Owner == doc.Lines[other].Owner
}

// Slice returns a part of the text.
func (doc *Document) Slice(at Span) string { return doc.Text[at.From:at.To] }

// Line returns line i, without its line end.
func (doc *Document) Line(i int) string { return doc.Slice(doc.Bounds(i)) }

// Body returns line i without the space around it.
func (doc *Document) Body(i int) string { return strings.TrimSpace(doc.Line(i)) }

// OffsetOf returns the offset in the text at which tail, a suffix of line i, begins.
func (doc *Document) OffsetOf(i int, tail string) int { return doc.Bounds(i).To - len(tail) }

// lineEnd returns the line end in use at line i.
func (doc *Document) lineEnd(i int) string {
	for ; i >= 0; i-- {
		if end := doc.Text[doc.Bounds(i).To:doc.next(i)]; end != "" {
			return end
		}
	}
	return "\n"
}

// NextNonBlank returns the first line after i that is not blank, or len(doc.Lines).
func (doc *Document) NextNonBlank(i int) int {
	i++
	for i < len(doc.Lines) && doc.Kind(i) == BlankLine {
		i++
	}
	return i
}

// NextVisible returns the first line after i that is neither blank nor a comment, or len(doc.Lines).
func (doc *Document) NextVisible(i int) int {
	i++
	for i < len(doc.Lines) && (doc.Kind(i) == BlankLine || doc.Kind(i) >= commentLine) {
		i++
	}
	return i
}

// Around returns line i with text in place of a part of it.
func (doc *Document) Around(i int, part Span, text string) string {
	line := doc.Bounds(i)
	return doc.Text[line.From:part.From] + text + doc.Text[part.To:line.To]
}

// Join returns the lines from one index up to another, each ending in LF and less up to indent leading blanks.
func (doc *Document) Join(from, to, indent int) string {
	var text strings.Builder
	for i := from; i < to; i++ {
		l := doc.Line(i)
		text.WriteString(l[min(indent, len(l)-len(strings.TrimLeft(l, " \t"))):])
		text.WriteByte('\n')
	}
	return text.String()
}

// SetKind sets the kind of the lines from one index up to another.
func (doc *Document) SetKind(from, to int, kind Kind) {
	for i := from; i < to; i++ {
		doc.Lines[i].Kind = kind
	}
}

// IndentedUnder reports whether line i nests in line outer. One stray space does not nest.
func (doc *Document) IndentedUnder(i, outer int) bool {
	return int(doc.Lines[i].Indent) >= int(doc.Lines[outer].Indent)+2
}

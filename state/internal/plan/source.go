package plan

import (
	"bytes"
	"fmt"
	"math"
	"strings"
	"unicode"

	"golang.org/x/text/encoding"
	utf "golang.org/x/text/encoding/unicode"
)

const byteOrderMark = "\uFEFF"

// span is a half-open range.
type span struct{ from, to int }

type lineKind uint8

const (
	blankLine lineKind = iota
	textLine
	bulletLine
	boxLine // a list item with a checkbox
	headingLine
	ruleLine
	fenceLine   // opens a code fence
	codeLine    // inside a fence or front matter, the closing line too
	commentLine // opens with a comment and holds nothing else
	commentRest // continues a comment
)

// line is small, because a file may hold millions.
type line struct {
	start  int32
	owner  int32 // one more than the index of its task; 0 for none
	indent uint16
	kind   lineKind
}

// source is the text of a plan, split into lines that are indexed from 0.
type source struct {
	text  string
	lines []line
	utf16 encoding.Encoding // nil when text is the file's own bytes
}

// TooLarge returns why a plan that is over MaxBytes cannot be read.
func TooLarge() *ReadError {
	return &ReadError{Problem: fmt.Sprintf("the plan is larger than the limit of %d MiB", MaxBytes>>20), Fix: "split it into several plans"}
}

func newSource(src []byte) (*source, error) {
	if len(src) > MaxBytes {
		return nil, TooLarge()
	}
	s := &source{utf16: utf16Of(src)}
	if s.utf16 == nil {
		s.text = string(src)
	} else {
		decoded, err := s.utf16.NewDecoder().Bytes(src)
		if s.text = string(decoded); err != nil || !bytes.Equal(s.encode(decoded), src) {
			return nil, &ReadError{Problem: "the plan is damaged UTF-16", Fix: "save it as UTF-8"}
		}
	}
	if at := strings.IndexByte(s.text, 0); at >= 0 {
		return nil, &ReadError{
			Line:    1 + strings.Count(s.text[:at], "\n"),
			Problem: "the plan holds a NUL byte, so it is binary, or UTF-16 without a byte order mark",
			Fix:     "save it as UTF-8 text",
		}
	}
	s.split()
	return s, nil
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
func (s *source) encode(text []byte) []byte {
	if s.utf16 == nil {
		return text
	}
	encoded, _ := s.utf16.NewEncoder().Bytes(text) // UTF-16 has a form for every character
	return encoded
}

func (s *source) split() {
	sep := "\n"
	if !strings.Contains(s.text, sep) {
		sep = "\r"
	}
	rest := strings.TrimPrefix(s.text, byteOrderMark)
	s.lines = make([]line, 0, strings.Count(rest, sep)+1)
	for rest != "" {
		start := len(s.text) - len(rest)
		var text string
		text, rest, _ = strings.Cut(rest, sep)
		indent, body := cutIndent(text)
		s.lines = append(s.lines, line{
			start:  int32(start),
			indent: uint16(min(indent, math.MaxUint16)),
			kind:   kindOf(strings.TrimSpace(body), indent),
		})
	}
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

func kindOf(body string, indent int) lineKind {
	if body == "" {
		return blankLine
	}
	if level, _ := cutHeading(body); level > 0 && indent < 4 {
		return headingLine
	}
	if isRule(body) {
		return ruleLine
	}
	if _, ok := cutBullet(body); ok {
		return bulletLine
	}
	return textLine
}

func isRule(body string) bool {
	sign := body[0]
	_, rest := cutWhile(body, func(c byte) bool { return c == sign || c == ' ' })
	return rest == "" && len(body) >= 3 && (sign == '-' || sign == '*' || sign == '_')
}

// cutHeading returns the level and text of a heading, or level 0.
func cutHeading(body string) (level int, text string) {
	text = strings.TrimLeft(body, "#")
	level = len(body) - len(text)
	if level == 0 || level > 6 || !startsWithSpace(text) {
		return 0, body
	}
	return level, trimLeft(text)
}

// cutBullet returns the text of a list item, bulleted or numbered.
func cutBullet(body string) (text string, ok bool) {
	if text, ok := strings.CutPrefix(body, "- "); ok {
		return trimLeft(text), true
	}
	digits, text := cutDigits(body)
	markers := "-*+"
	if digits != "" {
		markers = ".)"
	}
	if text == "" || strings.IndexByte(markers, text[0]) < 0 {
		return body, false
	}
	if text = text[1:]; !startsWithSpace(text) && !strings.HasPrefix(body, "-[") {
		return body, false
	}
	return trimLeft(text), true
}

// bounds returns the offsets of line i, without its line end.
func (s *source) bounds(i int) span {
	from, to := int(s.lines[i].start), s.next(i)
	if to > from && s.text[to-1] == '\n' {
		to--
	}
	for to > from && s.text[to-1] == '\r' {
		to--
	}
	return span{from, to}
}

// next returns the offset that follows line i and its line end.
func (s *source) next(i int) int {
	if i+1 < len(s.lines) {
		return int(s.lines[i+1].start)
	}
	return len(s.text)
}

func (s *source) slice(at span) string { return s.text[at.from:at.to] }

func (s *source) line(i int) string { return s.slice(s.bounds(i)) }

// body returns line i without the space around it.
func (s *source) body(i int) string { return strings.TrimSpace(s.line(i)) }

// offsetOf returns where tail, which is an end of line i, begins.
func (s *source) offsetOf(i int, tail string) int { return s.bounds(i).to - len(tail) }

// lineEnd returns the line end in use at line i.
func (s *source) lineEnd(i int) string {
	for ; i >= 0; i-- {
		if end := s.text[s.bounds(i).to:s.next(i)]; end != "" {
			return end
		}
	}
	return "\n"
}

// nextFilled returns the first line after i that is not blank, or len(s.lines).
func (s *source) nextFilled(i int) int {
	for i++; i < len(s.lines) && s.lines[i].kind == blankLine; {
		i++
	}
	return i
}

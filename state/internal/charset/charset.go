// Package charset owns turning a file's bytes into text. It guesses no encoding.
package charset

import (
	"bytes"
	"fmt"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Error is the first line that is not text.
type Error struct{ Line int }

func (e *Error) Error() string {
	return fmt.Sprintf("line %d is not UTF-8 text; save the file as UTF-8", e.Line)
}

// Decode returns UTF-8, or UTF-16 with a byte order mark, as UTF-8 without one. Anything else is an *Error.
func Decode(data []byte) ([]byte, error) {
	text, _, err := transform.Bytes(transform.Chain(unicode.BOMOverride(transform.Nop), encoding.UTF8Validator), data)
	if before, _, hasNUL := bytes.Cut(text, []byte{0}); hasNUL || err != nil {
		return nil, &Error{Line: 1 + bytes.Count(before, []byte("\n"))}
	}
	return text, nil
}

// Lenient is like Decode, but leaves invalid bytes as they are. It is for callers that report or tolerate such bytes
// themselves.
func Lenient(data []byte) []byte {
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), data) // neither decoder refuses anything
	return text
}

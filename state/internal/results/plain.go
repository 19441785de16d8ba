package results

import (
	"strings"
	"unicode"

	"github.com/notch/notch/internal/prose"
)

// Plain returns the text that one line of output leaves on a terminal: valid
// UTF-8, with no escape sequence, control character but tab, or space at its end.
func Plain(line string) string {
	if isPrintableASCII(line) {
		return strings.TrimRight(line, " \t")
	}
	line = strings.TrimRight(prose.WithoutEscapes(line), "\r\n")
	line = line[strings.LastIndexByte(line, '\r')+1:]
	line = strings.Map(func(r rune) rune {
		if r != '\t' && unicode.IsControl(r) || r >= '\u061c' && unicode.Is(unicode.Bidi_Control, r) {
			return -1
		}
		return r
	}, line)
	return strings.TrimRight(line, " \t")
}

// isPrintableASCII is the fast path of Plain. It is true for nearly every line.
func isPrintableASCII(line string) bool {
	for i := range len(line) {
		if b := line[i]; b > '~' || b < ' ' && b != '\t' {
			return false
		}
	}
	return true
}

package results

import (
	"strings"
	"unicode"
)

const escape = "\x1b"

// Plain returns the text that one line of output leaves on a terminal: valid
// UTF-8, with no escape sequence, control character but tab, or space at its end.
func Plain(line string) string {
	if isPrintableASCII(line) {
		return strings.TrimRight(line, " \t")
	}
	if strings.Contains(line, escape) {
		line = withoutEscapes(line)
	}
	line = strings.TrimRight(line, "\r\n")
	line = line[strings.LastIndexByte(line, '\r')+1:]
	line = strings.Map(func(r rune) rune {
		if r != '\t' && unicode.IsControl(r) || r >= '\u061c' && unicode.Is(unicode.Bidi_Control, r) {
			return -1
		}
		return r
	}, line)
	return strings.TrimRight(line, " \t")
}

// isPrintableASCII holds for nearly every line, which is then spared the rest.
func isPrintableASCII(line string) bool {
	for i := range len(line) {
		if b := line[i]; b > '~' || b < ' ' && b != '\t' {
			return false
		}
	}
	return true
}

func withoutEscapes(line string) string {
	var b strings.Builder
	for {
		text, rest, found := strings.Cut(line, escape)
		b.WriteString(text)
		if !found {
			return b.String()
		}
		sequence := rest[:sequenceLength(rest)]
		if sequence == "[G" || sequence == "[0G" || sequence == "[1G" {
			b.WriteByte('\r') // these move the cursor to the start of the line
		}
		line = rest[len(sequence):]
	}
}

// sequenceLength returns how much of s, which follows an ESC, is the rest of its sequence.
func sequenceLength(s string) int {
	if strings.HasPrefix(s, "]") {
		// A title or a link runs to a BEL, or to the ESC of its terminator.
		if end := strings.IndexAny(s, "\a"+escape); end >= 0 {
			return end
		}
		return len(s)
	}
	i := 0
	lastInner := byte('/')
	if strings.HasPrefix(s, "[") {
		i = 1
		lastInner = '?'
	}
	for i < len(s) && ' ' <= s[i] && s[i] <= lastInner {
		i++
	}
	if i < len(s) && lastInner < s[i] && s[i] <= '~' {
		i++
	}
	return i
}

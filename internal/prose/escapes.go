package prose

import "strings"

const escape = "\x1b"

// WithoutEscapes returns a program's output less its colour codes and other escape sequences.
// One that goes back to the start of the line becomes a carriage return.
func WithoutEscapes(output string) string {
	if !strings.Contains(output, escape) {
		return output
	}
	var b strings.Builder
	for {
		text, rest, found := strings.Cut(output, escape)
		b.WriteString(text)
		if !found {
			return b.String()
		}
		sequence := rest[:sequenceLength(rest)]
		if sequence == "[G" || sequence == "[0G" || sequence == "[1G" {
			b.WriteByte('\r') // these move the cursor to the start of the line
		}
		output = rest[len(sequence):]
	}
}

// sequenceLength returns how much of s, which follows an ESC, is the rest of its sequence.
func sequenceLength(s string) int {
	if strings.HasPrefix(s, "]") {
		// A title or a link runs to a BEL, or to the ESC of its terminator.
		if end := strings.IndexAny(s, "\a\n"+escape); end >= 0 {
			return end + strings.Count(s[end:end+1], "\a")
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

// Package phrase owns the words that all views share, so that a task reads
// the same in a terminal, in Markdown and on a page. It returns plain text, which each view escapes.
package phrase

import (
	"fmt"
	"strings"
	"time"
	"unicode"
)

// Line returns text as one line that cannot steer a terminal or reorder what stands around it.
func Line(text string) string { return strings.Map(harmless, text) }

// Lines is Line for a text that keeps its line ends.
func Lines(text string) string {
	return strings.Map(func(r rune) rune {
		if r == '\n' {
			return r
		}
		return harmless(r)
	}, strings.ReplaceAll(text, "\r\n", "\n"))
}

func harmless(r rune) rune {
	switch {
	case r >= ' ' && r <= '~' || r == '\t':
		return r
	case r == '\n' || r == '\r' || r == '\u2028' || r == '\u2029':
		return ' '
	case unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r):
		return unicode.ReplacementChar
	}
	return r
}

// Count returns a number with its noun.
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

// Join joins the parts that are not empty.
func Join(separator string, parts ...string) string {
	var b strings.Builder
	for _, part := range parts {
		if part != "" && b.Len() > 0 {
			b.WriteString(separator)
		}
		b.WriteString(part)
	}
	return b.String()
}

// Words spells a name such as in_progress with spaces.
func Words[S ~string](name S) string { return strings.ReplaceAll(string(name), "_", " ") }

// Duration gives a length of time in its two largest units.
func Duration(d time.Duration) string {
	const day = 24 * time.Hour
	pair := func(large time.Duration, largeUnit string, small time.Duration, smallUnit string) string {
		if rest := d % large / small; rest > 0 {
			return fmt.Sprintf("%d%s %d%s", d/large, largeUnit, rest, smallUnit)
		}
		return fmt.Sprintf("%d%s", d/large, largeUnit)
	}
	switch {
	case d >= day:
		return pair(day, "d", time.Hour, "h")
	case d >= time.Hour:
		return pair(time.Hour, "h", time.Minute, "m")
	case d >= time.Minute:
		return pair(time.Minute, "m", time.Second, "s")
	case d >= 10*time.Second:
		return fmt.Sprintf("%ds", d/time.Second)
	case d >= time.Second:
		return d.Truncate(100 * time.Millisecond).String()
	}
	return fmt.Sprintf("%dms", max(0, d.Milliseconds()))
}

// Millis is Duration for a number of milliseconds.
func Millis(ms int64) string { return Duration(time.Duration(ms) * time.Millisecond) }

// Age says how long ago a time was, to the minute. It is empty for the zero time.
func Age(since, now time.Time) string {
	switch age := now.Sub(since); {
	case since.IsZero():
		return ""
	case age < time.Minute:
		return "<1m"
	default:
		return Duration(age.Truncate(time.Minute))
	}
}

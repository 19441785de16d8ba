package markdown

import (
	"strings"
	"unicode/utf8"

	"github.com/notch/notch/state/internal/lex"
)

// SplitQuoted splits at commas and line ends that are outside brackets and code spans.
func SplitQuoted(value string) []string {
	var items []string
	add := func(item string) {
		item = strings.TrimSpace(item)
		if item != "" {
			items = append(items, item)
		}
	}
	from, depth := 0, 0
	for i := 0; i < len(value); i++ {
		switch c := value[i]; {
		case c == '`':
			i += SkipCode(value[i:]) - 1
		case c == '(' || c == '{':
			depth++
		case c == ')' || c == '}':
			depth = max(0, depth-1)
		case c == '\n' || c == ',' && depth == 0:
			add(value[from:i])
			from = i + 1
			depth = 0
		}
	}
	add(value[from:])
	return items
}

// IsEmphasis reports whether c can be part of an emphasis mark, escaped or not.
func IsEmphasis(c byte) bool { return c == '*' || c == '_' || c == '\\' }

// The marks around an HTML comment.
const (
	CommentOpen  = "<!--"
	CommentClose = "-->"
)

// CutCodeSpan cuts off the code span that opens s.
func CutCodeSpan(s string) (code, rest string, ok bool) {
	ticks, rest := lex.CutWhile(s, func(c byte) bool { return c == '`' })
	if ticks == "" || len(ticks) > 4 { // the bound keeps a line of unmatched runs linear
		return "", s, false
	}
	for tail := rest; ; {
		at := strings.IndexByte(tail, '`')
		if at < 0 {
			return "", s, false
		}
		after := strings.TrimLeft(tail[at:], "`")
		if len(tail)-at-len(after) == len(ticks) {
			return strings.TrimSpace(rest[:len(rest)-len(tail)+at]), after, true
		}
		tail = after
	}
}

// SkipCode returns the length of the code span, or unmatched backticks, that s opens with.
func SkipCode(s string) int {
	_, rest, ok := CutCodeSpan(s)
	if !ok {
		rest = strings.TrimLeft(s, "`")
	}
	return len(s) - len(rest)
}

// IndexOutsideCode returns the index of the first sub that is in no code span, or -1.
func IndexOutsideCode(s, sub string) int {
	for from := 0; ; {
		at := strings.Index(s[from:], sub)
		if at < 0 {
			return -1
		}
		at += from
		for from <= at {
			tick := strings.IndexByte(s[from:at], '`')
			if tick < 0 {
				return at
			}
			from += tick + SkipCode(s[from+tick:])
		}
	}
}

// WithoutComments returns s less the HTML comments that open and close in it.
func WithoutComments(s string) string {
	if strings.IndexByte(s, '<') < 0 {
		return strings.TrimSpace(s)
	}
	var kept strings.Builder
	for {
		at := IndexOutsideCode(s, CommentOpen)
		if at < 0 {
			break
		}
		_, rest, closed := strings.Cut(s[at+len(CommentOpen):], CommentClose)
		if !closed {
			break
		}
		kept.WriteString(strings.TrimRight(s[:at], " "))
		s = rest
	}
	if kept.Len() > 0 {
		s = kept.String() + s
	}
	return strings.TrimSpace(s)
}

// WithoutParentheses returns s without the text in parentheses, except inside code spans. With inPaths, a parenthesis
// after a slash is kept, as in "app/(auth)/page.tsx".
func WithoutParentheses(s string, inPaths bool) string {
	if !strings.Contains(s, "(") && !strings.Contains(s, "（") {
		return s
	}
	var kept strings.Builder
	depth := 0
	for i := 0; i < len(s); {
		r, size := utf8.DecodeRuneInString(s[i:])
		if r == '`' {
			size = SkipCode(s[i:])
		}
		switch {
		case r == '(' && inPaths && depth == 0 && i > 0 && s[i-1] == '/':
			kept.WriteByte('(')
		case r == '(' || r == '（':
			depth++
		case depth > 0 && (r == ')' || r == '）'):
			depth--
		case depth == 0:
			kept.WriteString(s[i : i+size])
		}
		i += size
	}
	return kept.String()
}

// TrimEmphasis removes emphasis that wraps the whole of s.
func TrimEmphasis(s string) string {
	if lex.StartsWith(s, lex.IsAlnum) {
		return s
	}
	for _, mark := range [...]string{"~~", "***", "**", "__", "*", "_"} {
		inner, opens := strings.CutPrefix(s, mark)
		if opens && len(inner) > len(mark) && strings.Index(inner, mark) == len(inner)-len(mark) {
			s = strings.TrimSpace(strings.TrimSuffix(inner, mark))
		}
	}
	return s
}

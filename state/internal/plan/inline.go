package plan

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	commentOpen  = "<!--"
	commentClose = "-->"
	decimal      = "0123456789"
)

func isDigit(c byte) bool  { return '0' <= c && c <= '9' }
func isUpper(c byte) bool  { return 'A' <= c && c <= 'Z' }
func isLower(c byte) bool  { return 'a' <= c && c <= 'z' }
func isLetter(c byte) bool { return isUpper(c) || isLower(c) }
func isAlnum(c byte) bool  { return isLetter(c) || isDigit(c) }

// cutWhile splits s after its longest prefix of bytes that satisfy ok.
func cutWhile(s string, ok func(byte) bool) (prefix, rest string) {
	n := 0
	for n < len(s) && ok(s[n]) {
		n++
	}
	return s[:n], s[n:]
}

func cutDigits(s string) (digits, rest string) { return cutWhile(s, isDigit) }

func startsWith(s string, ok func(byte) bool) bool { return s != "" && ok(s[0]) }

func startsWithSpace(s string) bool {
	r, _ := utf8.DecodeRuneInString(s)
	return unicode.IsSpace(r)
}

func trimLeft(s string) string {
	_, s = cutWhile(s, func(c byte) bool { return c == ' ' })
	if s == "" || ' ' < s[0] && s[0] < utf8.RuneSelf {
		return s
	}
	return strings.TrimLeftFunc(s, unicode.IsSpace)
}

// skipSymbols drops the emoji, emphasis and space before the first word.
func skipSymbols(s string) string {
	return strings.TrimLeftFunc(s, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// cutWord cuts off the first of words that opens s, in any letter case, unless
// it is only the start of a longer word.
func cutWord(s string, words ...string) (rest string, ok bool) {
	for _, w := range words {
		if len(s) >= len(w) && strings.EqualFold(s[:len(w)], w) &&
			(!isLetter(w[len(w)-1]) || !startsWith(s[len(w):], isLetter)) {
			return s[len(w):], true
		}
	}
	return s, false
}

func opensWith(s string, words ...string) bool {
	_, ok := cutWord(s, words...)
	return ok
}

// cutCodeSpan cuts off the code span that opens s.
func cutCodeSpan(s string) (code, rest string, ok bool) {
	ticks, rest := cutWhile(s, func(c byte) bool { return c == '`' })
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

// skipCode returns the length of the code span, or unmatched backticks, that s opens with.
func skipCode(s string) int {
	_, rest, ok := cutCodeSpan(s)
	if !ok {
		rest = strings.TrimLeft(s, "`")
	}
	return len(s) - len(rest)
}

// indexOutsideCode returns the index of the first sub that is in no code span, or -1.
func indexOutsideCode(s, sub string) int {
	for from := 0; ; {
		at := strings.Index(s[from:], sub)
		if at < 0 {
			return -1
		}
		for at += from; from <= at; {
			tick := strings.IndexByte(s[from:at], '`')
			if tick < 0 {
				return at
			}
			from += tick + skipCode(s[from+tick:])
		}
	}
}

// withoutComments returns s less the HTML comments that open and close in it.
func withoutComments(s string) string {
	if strings.IndexByte(s, '<') < 0 {
		return strings.TrimSpace(s)
	}
	var kept strings.Builder
	for {
		at := indexOutsideCode(s, commentOpen)
		if at < 0 {
			break
		}
		_, rest, closed := strings.Cut(s[at+len(commentOpen):], commentClose)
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

// withoutRemarks returns s less what stands in parentheses outside code spans.
// With inPaths, a parenthesis inside a word stays, as in "app/(auth)/page.tsx".
func withoutRemarks(s string, inPaths bool) string {
	if !strings.Contains(s, "(") && !strings.Contains(s, "（") {
		return s
	}
	var kept strings.Builder
	depth := 0
	for i := 0; i < len(s); {
		r, size := utf8.DecodeRuneInString(s[i:])
		if r == '`' {
			size = skipCode(s[i:])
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

// unwrap removes emphasis that wraps the whole of s.
func unwrap(s string) string {
	if startsWith(s, isAlnum) {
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

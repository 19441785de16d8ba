// Package lex cuts words, numbers and space off the start of a string, without allocating.
package lex

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// CutNumber returns the first number in s and what follows it, or -1.
func CutNumber(s string) (n int, rest string) {
	_, s = CutWhile(s, func(c byte) bool { return !IsDigit(c) })
	digits, rest := CutDigits(s)
	n, err := strconv.Atoi(digits)
	if err != nil {
		return -1, rest
	}
	return n, rest
}

// Digits holds the ASCII digits.
const Digits = "0123456789"

// IsDigit reports whether c is 0 to 9.
func IsDigit(c byte) bool { return '0' <= c && c <= '9' }

// IsUpper reports whether c is A to Z.
func IsUpper(c byte) bool { return 'A' <= c && c <= 'Z' }

// IsLower reports whether c is a to z.
func IsLower(c byte) bool { return 'a' <= c && c <= 'z' }

// IsLetter reports whether c is an ASCII letter.
func IsLetter(c byte) bool { return IsUpper(c) || IsLower(c) }

// IsAlnum reports whether c is an ASCII letter or digit.
func IsAlnum(c byte) bool { return IsLetter(c) || IsDigit(c) }

// CutWhile splits s after its longest prefix of bytes that satisfy ok.
func CutWhile(s string, ok func(byte) bool) (prefix, rest string) {
	n := 0
	for n < len(s) && ok(s[n]) {
		n++
	}
	return s[:n], s[n:]
}

// CutDigits splits s after its leading digits.
func CutDigits(s string) (digits, rest string) { return CutWhile(s, IsDigit) }

// StartsWith reports whether s has a first byte that satisfies ok.
func StartsWith(s string, ok func(byte) bool) bool { return s != "" && ok(s[0]) }

// StartsWithSpace reports whether s opens with any Unicode space.
func StartsWithSpace(s string) bool {
	r, _ := utf8.DecodeRuneInString(s)
	return unicode.IsSpace(r)
}

// TrimLeft drops leading space.
func TrimLeft(s string) string {
	_, s = CutWhile(s, func(c byte) bool { return c == ' ' })
	if s == "" || ' ' < s[0] && s[0] < utf8.RuneSelf {
		return s
	}
	return strings.TrimLeftFunc(s, unicode.IsSpace)
}

// SkipSymbols drops the emoji, emphasis and space before the first word.
func SkipSymbols(s string) string {
	return strings.TrimLeftFunc(s, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// CutWord cuts off the first of words that opens s, in any letter case, unless
// it is only the start of a longer word.
func CutWord(s string, words ...string) (rest string, ok bool) {
	for _, w := range words {
		if len(s) >= len(w) && strings.EqualFold(s[:len(w)], w) &&
			(!IsLetter(w[len(w)-1]) || !StartsWith(s[len(w):], IsLetter)) {
			return s[len(w):], true
		}
	}
	return s, false
}

// OpensWith reports whether CutWord would find one of the words.
func OpensWith(s string, words ...string) bool {
	_, ok := CutWord(s, words...)
	return ok
}

// OneLine turns each run of spaces and control characters into one space.
func OneLine(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool {
		return r <= ' ' || 0x7f <= r && r <= 0x9f || r == '\u2028' || r == '\u2029'
	}), " ")
}

package command

import (
	"slices"
	"strings"
	"unicode"

	"github.com/notch/notch/state/internal/lex"
	"github.com/notch/notch/state/internal/markdown"
)

// SaysFailure reports whether an Expected value says that the command fails. The first outcome that it names decides,
// so "all pass; a failure means …" gives false. A doubtful value gives false too, so that the command still has to
// pass.
func SaysFailure(expected string) bool {
	passed := false
	for clause := range strings.FieldsFuncSeq(inEnglish(expected), endsClause) {
		words := strings.FieldsFunc(clause, endsWord)
		for i := range words {
			switch at := (wordAt{words, i}); {
			case at.negated():
			case at.passes() && i == 0 && !passed:
				return false
			case at.passes():
				passed = true
			case at.fails() && (!passed || at.overridesPass()):
				return true
			}
		}
	}
	return false
}

func endsWord(r rune) bool {
	return r > unicode.MaxASCII || !lex.IsAlnum(byte(r)) && r != '-' && r != '_'
}

func endsClause(r rune) bool { return strings.ContainsRune(",;.()\n，；。（）—", r) }

// inEnglish replaces the Chinese, Japanese and Korean words that SaysFailure looks for.
func inEnglish(text string) string {
	if !strings.ContainsFunc(text, func(r rune) bool { return unicode.In(r, unicode.Han, unicode.Hangul) }) {
		return text
	}
	return strings.NewReplacer(
		"不通过", " fail ", "失败", " fail ", "失敗", " fail ", "실패", " fail ", "通过", " pass ", "成功", " pass ", "통과", " pass ",
		"没有", " no ", "无法", " ", "无", " no ", "不再", " not ", "不会", " not ", "除", " except ", "若", " if ", "如果", " if ",
	).Replace(text)
}

// wordAt is one word of a clause.
type wordAt struct {
	words []string
	i     int
}

// is reports whether the word at that offset from this one is in the space-separated list.
func (w wordAt) is(offset int, list string) bool {
	return strings.Contains(" "+list+" ", " "+strings.ToLower(w.word(offset))+" ")
}

func (w wordAt) word(offset int) string {
	if i := w.i + offset; 0 <= i && i < len(w.words) {
		return w.words[i]
	}
	return ""
}

func (w wordAt) passes() bool {
	return w.is(0, "pass passes passed passing succeed succeeds succeeded success successful successfully green ok") ||
		w.exitStatus() == "0"
}

func (w wordAt) fails() bool {
	status := w.exitStatus()
	return w.is(0, "fail fails failed failing failure failures") && w.word(1) != "0" || status != "" && status != "0" ||
		w.is(0, "non-zero nonzero") && !w.is(1, "count number size length value values total")
}

// exitStatus returns the number in "exit 1" or "exits with code 1", or "".
func (w wordAt) exitStatus() string {
	if !w.is(0, "exit exits exited") {
		return ""
	}
	n := 1
	for n < 4 && w.is(n, "with a code status is") {
		n++
	}
	if number, rest := lex.CutDigits(w.word(n)); rest == "" {
		return number
	}
	return ""
}

// negated reports whether the word follows a "no" or an "if", as in "no new failures".
func (w wordAt) negated() bool {
	return slices.ContainsFunc([]int{-1, -2, -3}, func(offset int) bool {
		return w.is(offset, "0 zero no not none never without nothing t if unless except previously instead")
	})
}

// overridesPass reports whether a failure is meant even after a pass: "FAIL", or the count in "3 passed, 1 failed".
func (w wordAt) overridesPass() bool {
	return strings.HasPrefix(w.word(0), "FAIL") ||
		lex.StartsWith(w.word(-1), lex.IsDigit) && w.is(0, "failed fails fail")
}

// Expectation returns X from a remark such as "→ Expected: X" or "(expect X)".
func Expectation(remark string) (expected string, found bool) {
	expected, found = lex.CutWord(lex.SkipSymbols(remark), "expected output", "expected", "expect")
	if strings.HasPrefix(lex.TrimLeft(remark), "(") {
		expected = strings.TrimSuffix(expected, ")")
	}
	return strings.TrimLeft(expected, " :："), found
}

// LiteralIn returns the text of a value that is one code span or quoted string, or "".
func LiteralIn(value string) string {
	value = markdown.TrimEmphasis(strings.TrimRight(value, ".。 "))
	if code, rest, ok := markdown.CutCodeSpan(value); ok && rest == "" {
		return code
	}
	for _, marks := range [...][2]string{{`"`, `"`}, {`'`, `'`}, {"“", "”"}, {"‘", "’"}, {"「", "」"}} {
		inner, opens := strings.CutPrefix(value, marks[0])
		if text, rest, closes := strings.Cut(inner, marks[1]); opens && closes && rest == "" {
			return strings.TrimSpace(text)
		}
	}
	return ""
}

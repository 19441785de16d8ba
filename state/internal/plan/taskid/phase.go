package taskid

import (
	"strings"

	"github.com/notch/notch/state/internal/lex"
)

// cutPhaseWord cuts off "Phase", in the languages that plans are commonly written in.
func cutPhaseWord(s string) (rest string, ok bool) {
	return lex.CutWord(s, "phase", "fase", "フェーズ", "阶段", "階段")
}

// PhaseOf returns the label of the phase that a heading opens, or "".
func PhaseOf(level int, heading string) string {
	heading = lex.SkipSymbols(heading)
	if rest, ok := cutPhaseWord(heading); ok {
		return phaseLabel(strings.TrimLeft(rest, " \t\u00a0\u3000-"))
	}
	if lex.OpensWith(heading, "final phase") {
		return "Final"
	}
	if rest, ok := strings.CutPrefix(heading, "第"); ok { // "第2阶段"
		label := phaseLabel(lex.TrimLeft(rest))
		if _, ok := cutPhaseWord(lex.TrimLeft(lex.TrimLeft(rest)[len(label):])); ok {
			return label
		}
	}
	if level != 2 || !lex.StartsWith(heading, lex.IsDigit) {
		return ""
	}
	l := ReadLabel(heading)
	if l.Ended && !strings.ContainsAny(string(l.ID), ".-") {
		return string(l.ID)
	}
	if label, ok := cutPhaseWord(l.Rest); ok && l.ID != "" { // "## 2.1 Phase B"
		return phaseLabel(lex.TrimLeft(label))
	}
	return ""
}

// phaseLabel returns the number, letter or numeral that s opens with, or "".
func phaseLabel(s string) string {
	if rest := strings.TrimLeft(s, "零一二三四五六七八九十０１２３４５６７８９"); len(rest) < len(s) {
		return s[:len(s)-len(rest)]
	}
	label, _ := lex.CutWhile(s, func(c byte) bool { return lex.IsAlnum(c) || c == '.' })
	label = strings.TrimRight(label, ".")
	letters, _ := lex.CutWhile(label, lex.IsLetter)
	short := letters == "" || len(letters) == 1 && lex.IsUpper(letters[0]) || strings.Trim(letters, "IVX") == ""
	if !short || !ID(label).Valid() {
		return ""
	}
	return label
}

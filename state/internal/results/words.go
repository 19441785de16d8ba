package results

import (
	"strconv"
	"strings"
)

// number reads a count: digits alone, and too few for a sum of them to overflow.
func number(s string) (int, bool) {
	n, err := strconv.ParseUint(s, 10, 31)
	if err != nil {
		return 0, false
	}
	return int(n), true
}

// labelled reads a list such as "2 passed, 1 failed" into numbers by label,
// without any remark in brackets. It returns nil if an item has another form.
func labelled(list, separator string) map[string]int {
	numbers := map[string]int{}
	for item := range strings.SplitSeq(list, separator) {
		digits, label, _ := strings.Cut(item, " ")
		n, ok := number(digits)
		if !ok || label == "" {
			return nil
		}
		label, _, _ = strings.Cut(label, " (")
		numbers[label] += n
	}
	return numbers
}

// isSeconds reports whether s is a time such as "0.25s".
func isSeconds(s string) bool {
	digits, ok := strings.CutSuffix(s, "s")
	return ok && madeOf(digits, "0123456789.")
}

// madeOf reports whether s is not empty and has only characters of set.
func madeOf(s, set string) bool {
	return s != "" && strings.TrimLeft(s, set) == ""
}

// cutLast is strings.Cut at the last separator.
func cutLast(s, separator string) (before, after string, found bool) {
	// This is asked of every line of output, and searching forwards is many times faster.
	if !strings.Contains(s, separator) {
		return s, "", false
	}
	at := strings.LastIndex(s, separator)
	return s[:at], s[at+len(separator):], true
}

// unindent returns a line without its leading spaces, and their number.
func unindent(line string) (text string, indent int) {
	text = strings.TrimLeft(line, " ")
	return text, len(line) - len(text)
}

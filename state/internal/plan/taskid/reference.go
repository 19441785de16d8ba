package taskid

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/notch/notch/state/internal/lex"
	"github.com/notch/notch/state/internal/markdown"
)

// Reference is a task, range of tasks or phase that a dependency value names.
type Reference struct {
	Name    string
	Through string // the last of a range that is written with spaces or a dash
	Phase   bool
	InProse bool // it opens a clause that could not be read to its end
}

// Reader splits dependency values into references, reusing its buffers.
type Reader struct {
	tokens []string
	refs   []Reference
}

// Read returns the references in value, and whether all of value was understood. The slice is valid until the next
// call.
func (r *Reader) Read(value string) (refs []Reference, readable bool) {
	const longest = 1 << 20 // room to name every task of the largest plan
	if len(value) > longest {
		return nil, false
	}
	if r.readNumbers(value) {
		return r.refs, true
	}
	plain := markdown.WithoutParentheses(value, false)
	r.tokens = appendTokens(r.tokens[:0], plain)
	r.refs = r.refs[:0]
	if len(r.tokens) == 0 {
		return nil, strings.Contains(plain, "[") || saysNone(appendTokens(nil, strings.TrimLeft(value, "(（*_")))
	}
	if saysNone(r.tokens) {
		return nil, true
	}
	readable = true
	from := 0
	for i := 0; i <= len(r.tokens); i++ {
		if i == len(r.tokens) || isSeparator(r.tokens[i]) {
			readable = r.readClause(r.tokens[from:i]) && readable
			from = i + 1
		}
	}
	return r.refs, readable && len(r.refs) > 0
}

// readNumbers is the fast path for the most common value, a list such as "1.1, 1.3". It reports whether value has that
// form.
func (r *Reader) readNumbers(value string) bool {
	r.refs = r.refs[:0]
	for {
		var name string
		name, value = lex.CutWhile(value, func(c byte) bool { return lex.IsDigit(c) || c == '.' })
		if !lex.StartsWith(name, lex.IsDigit) || !lex.IsDigit(name[len(name)-1]) || len(name) > MaxLength {
			return false
		}
		r.refs = append(r.refs, Reference{Name: name})
		if !strings.HasPrefix(value, ", ") {
			return value == ""
		}
		value = value[len(", "):]
	}
}

// readClause reads the tokens between two separators, and reports whether it could.
func (r *Reader) readClause(tokens []string) bool {
	first := len(r.refs)
	phase := false
	for i := 0; i < len(tokens); i++ {
		token := tokens[i]
		var last *Reference
		if len(r.refs) > first {
			last = &r.refs[len(r.refs)-1]
		}
		switch {
		case phase && phaseLabel(token) != "", looksLikeID(token), i > 0 && isTaskWord(tokens[i-1]) && len(token) == 1:
			r.refs = append(r.refs, Reference{Name: token, Phase: phase})
		case last != nil && isRangeSign(token) && rangeEnd(tokens[i+1:]) > 0:
			i += rangeEnd(tokens[i+1:])
			last.Through = tokens[i]
		case last != nil && (isDash(token) || token == ":" || token == "："):
			return true // a remark follows
		case isPhaseWord(token):
			phase = true
		case !isFiller(token):
			for j := first; j < len(r.refs); j++ {
				r.refs[j].InProse = true
			}
			return false
		}
	}
	return true
}

// rangeEnd returns how many tokens make up the last ID of a range, or 0.
func rangeEnd(tokens []string) int {
	n := 0
	if len(tokens) > 0 && isTaskWord(tokens[0]) {
		n++
	}
	if n == len(tokens) || !looksLikeID(tokens[n]) || n+1 < len(tokens) && !isFiller(tokens[n+1]) {
		return 0
	}
	return n + 1
}

// appendTokens splits text into words and signs, dropping emphasis, quotes and brackets.
func appendTokens(tokens []string, text string) []string {
	for text != "" {
		var token string
		token, text = lex.CutWhile(text, isIDByte)
		if token == "" {
			token, text = cutSign(text)
		} else if token != ".." && token != "..." {
			token = strings.TrimFunc(token, func(r rune) bool { return r == '.' || r == '_' })
		}
		if word := strings.TrimRight(token, "-"); word != "" && word != token { // "1.1- 1.3"
			tokens = append(tokens, word)
			token = "-"
		}
		if token != "" {
			tokens = append(tokens, token)
		}
	}
	return tokens
}

// cutSign cuts off one sign, or a word outside ASCII. It returns "" for one that means nothing.
func cutSign(text string) (token, rest string) {
	r, size := utf8.DecodeRuneInString(text)
	switch {
	case isWideLetter(r):
		size = len(text) - len(strings.TrimLeftFunc(text, isWideLetter))
	case r != '\n' && unicode.IsSpace(r), strings.ContainsRune("*`[]\"'#\\。✅✓", r):
		return "", text[size:]
	}
	return text[:size], text[size:]
}

func isWideLetter(r rune) bool { return r >= utf8.RuneSelf && unicode.IsLetter(r) }

func looksLikeID(token string) bool {
	return len(token) <= 2*MaxLength && lex.StartsWith(token, lex.IsAlnum) && strings.ContainsAny(token, lex.Digits)
}

// saysNone reports whether tokens say that there is no dependency. A remark may
// follow, but one that mentions a task must be set off by a dash.
func saysNone(tokens []string) bool {
	if len(tokens) == 0 || lex.IsDigit(tokens[0][0]) {
		return false
	}
	first := tokens[0]
	rest := tokens[1:]
	if len(tokens) >= 3 && isAny(first, "n") && tokens[1] == "/" && isAny(tokens[2], "a") {
		first = "none"
		rest = tokens[3:]
	}
	if isDash(first) {
		return len(rest) == 0
	}
	if !isAny(first, "none", "no", "nothing", "nil", "null", "无", "無", "なし", "ninguna", "nenhuma", "aucune", "keine") {
		return false
	}
	for _, token := range rest {
		if looksLikeID(token) {
			return isDash(rest[0])
		}
	}
	return true
}

func isAny(token string, words ...string) bool {
	for _, word := range words {
		if strings.EqualFold(token, word) {
			return true
		}
	}
	return false
}

func isSeparator(token string) bool {
	return !lex.IsDigit(token[0]) && isAny(token, ",", "\n", ";", "and", "&", "+", "/", "、", "，", "；", "→")
}

func isDash(token string) bool { return isAny(token, "-", "--", "–", "—") }

func isRangeSign(token string) bool {
	return isDash(token) || isAny(token, "to", "through", "thru", "..", "...", "…", "~", "〜", "～")
}

func isTaskWord(token string) bool {
	rest, ok := cutTaskWord(token)
	return ok && rest == "" || isAny(token, "tasks")
}

func isPhaseWord(token string) bool {
	rest, ok := cutPhaseWord(token)
	return ok && rest == "" || isAny(token, "phases")
}

// isFiller reports whether a word adds nothing to the IDs around it.
func isFiller(token string) bool {
	return isTaskWord(token) ||
		isAny(token, "after", "all", "of", "must", "be", "is", "are", "complete", "completed",
			"completion", "done", "finished", "first")
}

// CutRange splits "3.41-3.45", "T-001-T-005" or "1..3". It leaves "T-001" whole.
func CutRange(token string) (first, last string) {
	if first, last, ok := strings.Cut(token, ".."); ok {
		return first, strings.TrimLeft(last, ".")
	}
	number := strings.IndexAny(token, lex.Digits) + 1
	if dash := strings.IndexByte(token[number:], '-'); dash >= 0 && looksLikeID(token[number+dash+1:]) {
		return token[:number+dash], token[number+dash+1:]
	}
	return token, ""
}

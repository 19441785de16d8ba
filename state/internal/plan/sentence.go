package plan

import (
	"path"
	"slices"
	"strings"

	"github.com/notch/notch/state/internal/command"
)

// entriesIn returns the commands in one line of text, or else the text as prose.
func entriesIn(text string, line int, opening bool) []entry {
	if text == "" {
		return nil
	}
	rest, instructs := withoutLeadIn(unwrap(text))
	var entries []entry
	if spans := strings.TrimLeft(rest, "*_"); strings.HasPrefix(spans, "`") {
		entries = spanEntries(spans, opening && strings.HasPrefix(text, "`"), instructs)
	} else if !strings.Contains(rest, "`") {
		for _, found := range command.Bare(rest) {
			entries = append(entries, entry{text: found.Command, command: found.Command, remark: found.Remark})
		}
	}
	for i := range entries {
		e := &entries[i]
		e.line = line
		if !e.opening && command.Serves(e.command) {
			e.command = ""
		}
	}
	if len(entries) == 0 {
		return []entry{{line: line, text: text}}
	}
	if !slices.ContainsFunc(entries[1:], entry.isCommand) {
		entries[0].text = text
	}
	return entries
}

// withoutLeadIn drops a label such as "Unit tests:", and reports whether it then dropped a verb such as "run".
func withoutLeadIn(text string) (rest string, instructs bool) {
	if h, ok := readHead(text); ok && h.rest != "" {
		code, _, _ := cutCodeSpan(h.rest)
		labelsCommand := command.Likely(code) && !opensWith(h.name, "output", "prints", "not", "do", "never", "note")
		if h.key == runKey || h.key == otherKey && labelsCommand {
			text = h.rest
		}
	}
	if rest, ok := cutWord(text, "run", "execute", "then run"); ok && startsWithSpace(rest) {
		return trimLeft(rest), true
	}
	return text, false
}

// cutSpanAndGap cuts off the code span that opens text, and the words up to the next span that may be a command.
func cutSpanAndGap(text string) (code, gap, rest string, ok bool) {
	code, rest, ok = cutCodeSpan(text)
	end := strings.IndexByte(rest, '`')
	if _, expects := expectation(rest[:max(0, end)]); expects || end < 0 {
		end = len(rest)
	}
	return strings.TrimPrefix(code, "$ "), rest[:end], rest[end:], ok
}

// spanEntries returns the commands of a text that opens with a code span, or nil if that span is none.
// With instructs, the text is an order such as "run `x` and look", which counts only if it asks for nothing more.
func spanEntries(text string, opening, instructs bool) []entry {
	var entries []entry
	joiner := ""     // what links the next span to those before it
	adjacent := true // nothing else stands between it and the last command
	for text != "" {
		code, gap, rest, ok := cutSpanAndGap(text)
		if !ok {
			break
		}
		remark, next := cutJoiner(gap, rest != "")
		e := entry{text: code, command: code, remark: remark}
		taken := true
		switch {
		case entries == nil:
			e.opening = opening
			asksMore := instructs && skipSymbols(remark) != "" && !command.IsResult(remark)
			subjects := remark == "" && rest != "" && next != "&&" && next != "||" && !opensSeries(e, rest)
			if asksMore || subjects || isFileToCheck(text) || !isCommand(e) {
				return nil
			}
			entries = append(entries, e)
		case adjacent && (joiner == "&&" || joiner == "||"):
			entries[len(entries)-1].chain(joiner, e)
		case joiner != "" && (command.Likely(code) || adjacent && strings.Contains(code, " ")) && isCommand(e):
			entries = append(entries, e)
		default:
			taken = false
			if command.Likely(code) || adjacent && joiner != "" {
				entries = append(entries, entry{text: code, aside: true})
			}
		}
		text = rest
		joiner = next
		adjacent = taken && remark == ""
	}
	return entries
}

// opensSeries tells "`make`, `make test`" from "`users` and `orders` exist" by the first span and the last words.
func opensSeries(first entry, rest string) bool {
	first.remark = rest[strings.LastIndexByte(rest, '`')+1:]
	return isCommand(first) && (command.Likely(first.command) || !isSubject(first.command))
}

// chain adds a command to e with a shell operator. The bound keeps a line of nothing but spans linear.
func (e *entry) chain(operator string, next entry) {
	const longest = 4 << 10
	if e.command == "" || len(e.command) > longest {
		e.command = ""
		return
	}
	e.command += " " + operator + " " + next.command
	e.text = e.command
	e.remark = next.remark
}

// joiners may stand between two commands. Several may follow each other, as in ", and then run".
var joiners = []string{
	"&&", "||", ",", ";", ".", "+", "&", "<br>", "，", "、", "；",
	" and", " then", " Then", " also", " plus", " run", " Run",
}

// cutJoiner splits the words after a span into a remark and, if more follows, the word or sign that joins it on.
func cutJoiner(gap string, more bool) (remark, joiner string) {
	if !more {
		return strings.TrimSpace(strings.TrimLeft(gap, "*_")), ""
	}
	remark = strings.Trim(gap, " \t*_")
	if remark == "" {
		return "", ","
	}
	for {
		end := " " + remark[max(0, len(remark)-8):]
		at := slices.IndexFunc(joiners, func(j string) bool { return strings.HasSuffix(end, j) })
		if at < 0 {
			return remark, joiner
		}
		joiner = strings.TrimSpace(joiners[at])
		remark = strings.TrimSpace(strings.TrimSuffix(remark, joiner))
	}
}

// isCommand reports whether a code span is a command, and not what a sentence is about.
func isCommand(e entry) bool {
	switch {
	case e.command == "":
		return false
	case skipSymbols(e.remark) == "":
		return e.opening || command.Likely(e.command) || !isSubject(e.command)
	case isSubject(e.command):
		return command.Likely(e.command) && command.IsResult(e.remark)
	case e.opening && (strings.ContainsAny(e.command, " ./") || command.IsResult(e.remark)):
		return true
	}
	return command.Likely(e.command) ||
		opensWith(skipSymbols(e.remark), "pass", "passes", "succeeds", "exits", "expect", "expected")
}

// isFileToCheck reports whether a value opens with a file to look at, not a script to run.
func isFileToCheck(value string) bool {
	code, _, _ := cutCodeSpan(value)
	file := cleanPath(code)
	return !strings.ContainsAny(code, " \t;&>") && !strings.HasPrefix(code, "./") &&
		(strings.HasSuffix(file, "/") || hasExtension(file) && path.Ext(file) != ".sh")
}

// isSubject reports whether the code that opens a sentence is what the sentence
// is about, as in "`config.json` exists" or "`GET /users` returns 200".
func isSubject(code string) bool {
	word, args, _ := strings.Cut(code, " ")
	switch {
	case word == "" || strings.HasPrefix(word, "./") || strings.Contains(word, "=") && args != "":
		return false
	case isUpper(word[0]) || word[0] == '-' || strings.Contains(word[1:], "("):
		return true
	case args != "":
		return false
	}
	return path.Ext(word) != ".sh" && (strings.ContainsAny(word, "./_:=<#") || word != strings.ToLower(word))
}

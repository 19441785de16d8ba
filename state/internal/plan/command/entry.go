// Package command finds the shell commands in a line that a person wrote, such
// as "`make` and `make test` pass". It goes by the text alone, so every machine
// reads a plan alike. In doubt, text is prose: prose can be reported, but a
// sentence that was run cannot be taken back.
package command

import (
	"path"
	"slices"
	"strings"

	"github.com/notch/notch/state/internal/lex"
	"github.com/notch/notch/state/internal/markdown"
)

// Entry is one command of a Verify or Run field, or one piece of prose.
type Entry struct {
	Line    int
	Text    string // as written
	Command string // "" for prose
	Remark  string // what is said after the command
	Opening bool   // its code span opens the field's own value, which is the plainest way to give a command
	Aside   bool   // it is only mentioned, after or under a command that runs
}

// IsCommand reports whether the entry is not prose.
func (e Entry) IsCommand() bool { return e.Command != "" }

// InOneShell joins the commands of a field into one if some, such as "cd web", only prepare for the others.
func InOneShell(entries []Entry) []Entry {
	first := slices.IndexFunc(entries, func(e Entry) bool { return onlyPrepares(e.Command) })
	if first < 0 {
		return entries
	}
	var commands []string
	joined := entries[first]
	kept := slices.Clone(entries[:first+1])
	for _, e := range entries[first:] {
		if e.IsCommand() && !Publishes(e.Command) {
			commands = append(commands, e.Command)
			joined.Remark = e.Remark
		} else {
			kept = append(kept, e)
		}
	}
	if len(commands) > 1 {
		joined.Command = strings.Join(commands, " && ")
		joined.Text = joined.Command
		kept[first] = joined
	}
	return kept
}

// cutSpanAndGap cuts the code span off the start of text. gap is the words between it and the next span that may be a
// command, and rest starts at that span.
func cutSpanAndGap(text string) (code, gap, rest string, ok bool) {
	code, rest, ok = markdown.CutCodeSpan(text)
	end := strings.IndexByte(rest, '`')
	if _, expects := Expectation(rest[:max(0, end)]); expects || end < 0 {
		end = len(rest)
	}
	return strings.TrimPrefix(code, "$ "), rest[:end], rest[end:], ok
}

// InSpans returns the commands in a text that starts with a code span, or nil if that span is not a command. opening
// says that the span starts the field's own value. instructs says that the text followed a verb, as in "run `x` and
// look"; it then counts as a command only if it asks for nothing besides.
func InSpans(text string, opening, instructs bool) []Entry {
	var entries []Entry
	joiner := ""     // what links the next span to those before it
	adjacent := true // nothing else stands between it and the last command
	for text != "" {
		code, gap, rest, ok := cutSpanAndGap(text)
		if !ok {
			break
		}
		words, next := cutJoiner(gap, rest != "")
		remark, more := cutTail(words, rest == "")
		e := Entry{Text: code, Command: code, Remark: remark}
		taken := true
		switch {
		case entries == nil:
			e.Opening = opening
			asksMore := instructs && lex.SkipSymbols(remark) != "" && !isResult(remark)
			subjects := remark == "" && rest != "" && next != "&&" && next != "||" && !opensSeries(e, rest)
			if asksMore || subjects || !isCommand(e) {
				return nil
			}
			entries = append(entries, e)
		case adjacent && (joiner == "&&" || joiner == "||"):
			entries[len(entries)-1].chain(joiner, e)
		case joiner != "" && (Likely(code) || adjacent && strings.Contains(code, " ")) && isCommand(e):
			entries = append(entries, e)
		default:
			taken = false
			if Likely(code) || adjacent && joiner != "" {
				entries = append(entries, Entry{Text: code, Aside: true})
			}
		}
		if taken {
			entries = more.after(entries)
		}
		text = rest
		joiner = next
		adjacent = taken && remark == ""
	}
	return entries
}

// opensSeries reports whether the first span starts a list of commands, as in "`make`, `make test`", rather than a
// sentence, as in "`users` and `orders` exist". It goes by that span and the last words of the line.
func opensSeries(first Entry, rest string) bool {
	first.Remark = rest[strings.LastIndexByte(rest, '`')+1:]
	return isCommand(first) && (Likely(first.Command) || !isSubject(first.Command))
}

// chain appends a command to e with a shell operator. Past a length limit e becomes prose, which keeps the work linear
// on a line with very many spans.
func (e *Entry) chain(operator string, next Entry) {
	const longest = 4 << 10
	if e.Command == "" || len(e.Command) > longest {
		e.Command = ""
		return
	}
	e.Command += " " + operator + " " + next.Command
	e.Text = e.Command
	e.Remark = next.Remark
}

// joiners are the words and signs that can separate two commands. Several may follow each other, as in ", and then
// run".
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
func isCommand(e Entry) bool {
	switch {
	case e.Command == "":
		return false
	case lex.SkipSymbols(e.Remark) == "":
		return e.Opening || Likely(e.Command) || !isSubject(e.Command)
	case isSubject(e.Command):
		return Likely(e.Command) && isResult(e.Remark)
	case e.Opening && (strings.ContainsAny(e.Command, " ./") || isResult(e.Remark)):
		return true
	}
	return Likely(e.Command) ||
		lex.OpensWith(lex.SkipSymbols(e.Remark), "pass", "passes", "succeeds", "exits", "expect", "expected")
}

// isSubject reports whether the code that opens a sentence is what the sentence
// is about, as in "`config.json` exists" or "`GET /users` returns 200".
func isSubject(code string) bool {
	word, args, _ := strings.Cut(code, " ")
	switch {
	case word == "" || strings.HasPrefix(word, "./") || strings.Contains(word, "=") && args != "":
		return false
	case lex.IsUpper(word[0]) || word[0] == '-' || strings.Contains(word[1:], "("):
		return true
	case args != "":
		return false
	}
	return path.Ext(word) != ".sh" && (strings.ContainsAny(word, "./_:=<#") || word != strings.ToLower(word))
}

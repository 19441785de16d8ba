package item

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/notch/notch/internal/typeset"
	"github.com/notch/notch/state/internal/lex"
	"github.com/notch/notch/state/internal/markdown"
)

// Mark is the state that a task's box or Status line shows.
type Mark uint8

// The marks.
const (
	Pending    Mark = iota // "[ ]"
	InProgress             // "[-]"
	Done                   // "[x]" or "[X]"
	Blocked                // "[~]"
	Unknown                // any other mark; it is not done
)

// String returns the mark as a Status line spells it.
func (m Mark) String() string {
	return [...]string{"pending", "in progress", "done", "blocked", "unknown"}[min(m, Unknown)]
}

func markOf(written string) Mark {
	switch written {
	case "":
		return Pending
	case "-":
		return InProgress
	case "x", "X":
		return Done
	case "~":
		return Blocked
	default:
		return Unknown
	}
}

// isMark tells an unknown mark, such as [?], from a tag or footnote, such as [P], [US1] or [2].
func isMark(written string, beforeID bool) bool {
	if written == "P" || strings.ContainsAny(written, lex.Digits+"[") {
		return false
	}
	symbols := !strings.ContainsFunc(written, unicode.IsLetter)
	return beforeID || symbols || utf8.RuneCountInString(written) == 1 || strings.EqualFold(written, "N/A")
}

// StatusMark returns the mark that the value of a Status line spells.
func StatusMark(value string) Mark {
	if box := strings.TrimLeft(value, "`*"); len(box) >= 3 && box[0] == '[' && box[2] == ']' {
		return markOf(strings.TrimSpace(box[1:2]))
	}
	switch word := lex.SkipSymbols(value); {
	case lex.OpensWith(word, "done", "complete", "completed", "finished"):
		return Done
	case lex.OpensWith(word, "in progress", "in-progress", "in_progress", "wip"):
		return InProgress
	case lex.OpensWith(word, "blocked"):
		return Blocked
	case lex.OpensWith(word, "pending", "todo", "to do", "not started", "open", "planned"):
		return Pending
	default:
		return Unknown
	}
}

// BlockedComment returns the place of a line's BLOCKED comment, with the space
// before it and any excuse for its length, and its reason. The place is empty when there is none.
func BlockedComment(line string) (at markdown.Span, reason string) {
	if strings.IndexByte(line, '<') < 0 || !strings.Contains(line, markdown.CommentOpen) {
		return markdown.Span{}, ""
	}
	// A comment that ends the line counts whatever stray backticks come before it.
	unexcused := strings.TrimSuffix(strings.TrimRight(line, " \t"), typeset.LongLineExcuse)
	if last := strings.LastIndex(unexcused, markdown.CommentOpen); last >= 0 {
		at, reason = blockedCommentAt(line, last)
		if at.To > 0 && strings.TrimSpace(line[at.To:]) == "" {
			return at, reason
		}
	}
	for from := 0; ; from += len(markdown.CommentOpen) {
		next := markdown.IndexOutsideCode(line[from:], markdown.CommentOpen)
		if next < 0 {
			return markdown.Span{}, ""
		}
		from += next
		if lex.OpensWith(lex.TrimLeft(line[from+len(markdown.CommentOpen):]), "blocked") {
			return blockedCommentAt(line, from)
		}
	}
}

func blockedCommentAt(line string, from int) (at markdown.Span, reason string) {
	inner, rest, closed := strings.Cut(line[from+len(markdown.CommentOpen):], markdown.CommentClose)
	reason, blocked := lex.CutWord(lex.TrimLeft(inner), "blocked")
	if !closed || !blocked {
		return markdown.Span{}, ""
	}
	rest = strings.TrimPrefix(rest, typeset.LongLineExcuse)
	if rest == "" || lex.StartsWithSpace(rest) { // otherwise the space before the comment separates two words
		from = len(strings.TrimSuffix(line[:from], " "))
	}
	reason = strings.TrimSpace(strings.TrimPrefix(lex.TrimLeft(reason), ":"))
	return markdown.Span{From: from, To: len(line) - len(rest)}, unescapeReason(reason)
}

// EscapeReason makes any text safe inside a one-line comment.
func EscapeReason(reason string) string {
	reason = strings.ReplaceAll(lex.OneLine(reason), "<!--", "&lt;!--")
	reason = strings.ReplaceAll(reason, "--!>", "--!&gt;")
	return strings.ReplaceAll(reason, "-->", "--&gt;")
}

func unescapeReason(reason string) string {
	reason = strings.ReplaceAll(reason, "--&gt;", "-->")
	reason = strings.ReplaceAll(reason, "--!&gt;", "--!>")
	return strings.ReplaceAll(reason, "&lt;!--", "<!--")
}

// WithoutBlockedComments returns a task's line less its BLOCKED comments.
func WithoutBlockedComments(line string) string {
	const most = 64 // the bound keeps a line of nothing but comments linear
	for range most {
		at, _ := BlockedComment(line)
		if at.To == 0 {
			break
		}
		line = line[:at.From] + line[at.To:]
	}
	return line
}

package plan

import (
	"fmt"
	"strings"
)

// status is the Status line of a heading task.
type status struct {
	line  int  // its index
	value span // what follows the key
	alone bool // the task has no other Status line that would take its place
}

// readMark settles the mark of a heading task, and whether any task is blocked.
func (p *Plan) readMark(t *Task) {
	if t.Heading {
		p.readStatus(t)
	}
	at, reason := blockedComment(p.src.line(t.Line - 1))
	if t.Blocked = t.Mark != Done && (t.Mark == Blocked || at.to > 0); t.Blocked {
		t.BlockedReason = reason
	}
}

// readStatus takes the first Status line that speaks of the task: one that is
// straight under the heading, or further down and holds a known word.
func (p *Plan) readStatus(t *Task) {
	if t.stepsDone() {
		t.Mark = Done
	}
	s, next := p.src, p.src.nextVisible(t.Line-1)
	// Past a rule or a subheading, a Status line is the document's or that section's.
	for i := next; i <= t.lastLine && s.lines[i].kind != ruleLine && s.lines[i].kind != headingLine; i++ {
		if s.lines[i].kind != textLine && s.lines[i].kind != bulletLine {
			continue
		}
		text, _ := cutBullet(trimLeft(s.line(i)))
		head, ok := readHead(text)
		if !ok || head.key != statusKey {
			continue
		}
		mark := statusMark(head.rest)
		if i > next && (mark == Unknown || head.mark == "" && (s.lines[i].indent > 0 || !isUpper(text[0]))) {
			continue
		}
		if t.status != nil {
			t.status.alone = false
			return
		}
		from, value := s.offsetOf(i, head.rest), head.trimValue(head.rest)
		t.Mark, t.status = mark, &status{line: i, value: span{from, from + len(value)}, alone: true}
		if i == next {
			next = s.nextVisible(i) // it would be straight under the heading without this one
		}
		if mark == Unknown {
			p.report(i+1, CodeUnknownMark, string(t.ID), fmt.Sprintf(
				"task %s has the unknown status %s, which is not done: use pending, in progress, blocked or done",
				t.ID, quote(value)))
		}
	}
}

// nextVisible returns the first line after i that is neither blank nor a comment, or len(s.lines).
func (s *source) nextVisible(i int) int {
	for i++; i < len(s.lines) && (s.lines[i].kind == blankLine || s.lines[i].kind >= commentLine); {
		i++
	}
	return i
}

func (t *Task) stepsDone() bool { return len(t.Boxes) > 0 && allDone(t.Boxes) }

func statusMark(value string) Mark {
	if box := strings.TrimLeft(value, "`*"); len(box) >= 3 && box[0] == '[' && box[2] == ']' {
		return markOf(strings.TrimSpace(box[1:2]))
	}
	switch word := skipSymbols(value); {
	case opensWith(word, "done", "complete", "completed", "finished"):
		return Done
	case opensWith(word, "in progress", "in-progress", "in_progress", "wip"):
		return InProgress
	case opensWith(word, "blocked"):
		return Blocked
	case opensWith(word, "pending", "todo", "to do", "not started", "open", "planned"):
		return Pending
	default:
		return Unknown
	}
}

// blockedComment returns the place of a line's BLOCKED comment, with the space
// before it, and its reason. The place is empty when there is none.
func blockedComment(line string) (at span, reason string) {
	if strings.IndexByte(line, '<') < 0 || !strings.Contains(line, commentOpen) {
		return span{}, ""
	}
	// A comment that ends the line counts whatever stray backticks come before it.
	at, reason = blockedCommentAt(line, strings.LastIndex(line, commentOpen))
	if at.to > 0 && strings.TrimSpace(line[at.to:]) == "" {
		return at, reason
	}
	for from := 0; ; from += len(commentOpen) {
		next := indexOutsideCode(line[from:], commentOpen)
		if next < 0 {
			return span{}, ""
		}
		from += next
		if opensWith(trimLeft(line[from+len(commentOpen):]), "blocked") {
			return blockedCommentAt(line, from)
		}
	}
}

func blockedCommentAt(line string, from int) (at span, reason string) {
	inner, rest, closed := strings.Cut(line[from+len(commentOpen):], commentClose)
	reason, blocked := cutWord(trimLeft(inner), "blocked")
	if !closed || !blocked {
		return span{}, ""
	}
	if rest == "" || startsWithSpace(rest) { // else that space is all that parts two words
		from = len(strings.TrimSuffix(line[:from], " "))
	}
	return span{from, len(line) - len(rest)}, unescapeReason(strings.TrimSpace(strings.TrimPrefix(trimLeft(reason), ":")))
}

// oneLine turns each run of spaces and control characters into one space.
func oneLine(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool {
		return r <= ' ' || 0x7f <= r && r <= 0x9f || r == '\u2028' || r == '\u2029'
	}), " ")
}

// escapeReason makes any text safe inside a one-line comment.
func escapeReason(reason string) string {
	reason = strings.ReplaceAll(oneLine(reason), "<!--", "&lt;!--")
	reason = strings.ReplaceAll(reason, "--!>", "--!&gt;")
	return strings.ReplaceAll(reason, "-->", "--&gt;")
}

func unescapeReason(reason string) string {
	reason = strings.ReplaceAll(reason, "--&gt;", "-->")
	reason = strings.ReplaceAll(reason, "--!&gt;", "--!>")
	return strings.ReplaceAll(reason, "&lt;!--", "<!--")
}

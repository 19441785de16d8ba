package plan

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// maxBoxes bounds the tasks, steps and other checkboxes of a plan together.
const maxBoxes = 10 * MaxTasks

// item is a line that may be a task: a checkbox, or a heading such as "Task 3: Title".
type item struct {
	label
	line     int
	box      span // the mark between the brackets
	textAt   int  // the offset of the text after the box
	under    int  // the item that it is indented under, or -1
	level    uint8
	mark     Mark
	boxed    bool
	optional bool
}

// items returns the items outside code and comments, in document order. It stops one past maxBoxes.
func (s *source) items() []item {
	items := make([]item, 0, min(strings.Count(s.text, "] "), len(s.lines), maxBoxes+1))
	var open []int // the items that later ones may be indented under
	for i, l := range s.lines {
		if l.kind != bulletLine && l.kind != headingLine {
			continue
		}
		for len(open) > 0 && (l.kind == headingLine || !s.indentedUnder(i, items[open[len(open)-1]].line)) {
			open = open[:len(open)-1]
		}
		it, ok := s.readItem(i)
		if !ok {
			continue
		}
		if it.under = -1; len(open) > 0 {
			it.under = open[len(open)-1]
		}
		if l.kind == bulletLine {
			s.lines[i].kind = boxLine
			open = append(open, len(items))
		}
		if items = append(items, it); len(items) > maxBoxes {
			break
		}
	}
	return items
}

// indentedUnder reports whether line i nests in line outer. One stray space does not nest.
func (s *source) indentedUnder(i, outer int) bool {
	return int(s.lines[i].indent) >= int(s.lines[outer].indent)+2
}

func (s *source) readItem(i int) (item, bool) {
	it := item{line: i}
	var text string
	switch s.lines[i].kind {
	case bulletLine, boxLine:
		if strings.IndexByte(s.line(i), '[') < 0 {
			return item{}, false
		}
		text, _ = cutBullet(trimLeft(s.line(i)))
	case headingLine:
		var level int
		level, text = cutHeading(trimLeft(s.line(i)))
		it.level = uint8(level)
	default:
		return item{}, false
	}
	if s.readBox(&it, text) {
		return it, true
	}
	if it.level == 0 {
		return item{}, false
	}
	l := readLabel(text)
	if l.id == "" {
		l = readLabel(skipSymbols(text))
	}
	if !l.named && !strings.EqualFold(family(l.id), "task") {
		return item{}, false
	}
	return item{label: l, line: i, level: it.level}, true
}

// readBox fills in it if text, which is an end of its line, opens with a checkbox.
func (s *source) readBox(it *item, text string) bool {
	const longestMark = 16
	end := strings.IndexByte(text[:min(len(text), longestMark)], ']')
	if end < 0 || text[0] != '[' {
		return false
	}
	written, rest := strings.TrimSpace(text[1:end]), text[end+1:]
	if strings.HasPrefix(rest, "(") || strings.HasPrefix(rest, ":") {
		return false // a link
	}
	at := s.offsetOf(it.line, text)
	it.boxed, it.box, it.mark = true, span{at + 1, at + end}, markOf(written)
	rest, it.optional = cutStar(rest)
	rest = trimLeft(rest)
	it.textAt = s.offsetOf(it.line, rest)
	it.label = readLabel(rest)
	if after, tagged := strings.CutPrefix(rest, parallelTag+" "); tagged {
		it.label = readLabel(after)
	}
	it.optional = it.optional || it.star
	return it.mark != Unknown || isMark(written, it.firm)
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
	if written == "P" || strings.ContainsAny(written, decimal+"[") {
		return false
	}
	symbols := !strings.ContainsFunc(written, unicode.IsLetter)
	return beforeID || symbols || utf8.RuneCountInString(written) == 1 || strings.EqualFold(written, "N/A")
}

// cutStar cuts off the star of an optional task, but not one that opens emphasis.
func cutStar(afterBox string) (rest string, ok bool) {
	rest, ok = strings.CutPrefix(strings.TrimPrefix(trimLeft(afterBox), `\`), "*")
	title, _, _ := strings.Cut(rest, commentOpen)
	if ok && (startsWithSpace(rest) || !strings.Contains(title, "*")) {
		return rest, true
	}
	return afterBox, false
}

const parallelTag = "[P]"

// titleOf returns the title in the text after an ID, and whether it was tagged [P].
// open is emphasis that began before the ID.
func titleOf(text, open string) (title string, parallel bool) {
	if at, _ := blockedComment(text); at.to > 0 {
		text = text[:at.from] + text[at.to:]
	}
	text = withoutComments(text)
	if mark := strings.Trim(open, "["); mark != "" {
		text = strings.Replace(text, mark, "", 1)
	}
	text, parallel = cutParallelTag(text)
	for _, dash := range [...]string{"- ", "– ", "—", ": ", "、"} {
		text = strings.TrimPrefix(text, dash)
	}
	return unwrap(strings.TrimSpace(text)), parallel
}

// cutParallelTag removes a [P] that is among the tags before a title, or ends it.
func cutParallelTag(text string) (rest string, ok bool) {
	if strings.IndexByte(text, '[') < 0 {
		return text, false
	}
	for _, tag := range [...]string{"**" + parallelTag + "**", "`" + parallelTag + "`", parallelTag} {
		before, after, found := strings.Cut(text, tag)
		if !found {
			continue
		}
		before, after = strings.TrimSpace(before), strings.TrimSpace(after)
		if before == "" || after == "" || strings.HasSuffix(before, "]") || strings.HasPrefix(after, "[") {
			return strings.TrimSpace(before + " " + after), true
		}
	}
	return text, false
}

// Package item reads the checkboxes, headings and steps of a plan, and decides which of them carry IDs.
package item

import (
	"strings"

	"github.com/notch/notch/state/internal/lex"
	"github.com/notch/notch/state/internal/markdown"
	"github.com/notch/notch/state/internal/plan/taskid"
)

// Item is a line that may be a task: a checkbox, or a heading such as "Task 3: Title".
type Item struct {
	taskid.Label
	Line     int
	Box      markdown.Span // the mark between the brackets
	TextAt   int           // the offset of the text after the box
	Outer    int           // the item that it is indented under, or -1
	Level    uint8         // of a heading; 0 for a list item
	Mark     Mark
	Boxed    bool
	Optional bool
	Section  Section
	bare     bool // a heading whose ID does not say "Task", as in "T001 - Title"
}

// All returns the items outside code and comments, in document order. It stops one past the limit.
func All(doc *markdown.Document, limit int) []Item {
	items := make([]Item, 0, min(strings.Count(doc.Text, "] "), len(doc.Lines), limit+1))
	var open []int // the items that later ones may be indented under
	var headings sections
	var section Section
	for i, l := range doc.Lines {
		if l.Kind != markdown.BulletLine && l.Kind != markdown.HeadingLine {
			continue
		}
		for len(open) > 0 && (l.Kind == markdown.HeadingLine || !doc.IndentedUnder(i, items[open[len(open)-1]].Line)) {
			open = open[:len(open)-1]
		}
		it, ok := Read(doc, i)
		if l.Kind == markdown.HeadingLine {
			level, text := markdown.CutHeading(doc.Body(i))
			section = headings.enter(level, text)
			if !ok {
				it, ok = readBareHeading(i, level, text)
			}
		}
		if !ok {
			continue
		}
		it.Section = section
		it.Outer = -1
		if len(open) > 0 {
			it.Outer = open[len(open)-1]
		}
		if l.Kind == markdown.BulletLine {
			doc.Lines[i].Kind = markdown.BoxLine
			open = append(open, len(items))
		}
		items = append(items, it)
		if len(items) > limit {
			break
		}
	}
	return items
}

// Read reads line i as an item.
func Read(doc *markdown.Document, i int) (Item, bool) {
	it := Item{Line: i}
	var text string
	switch doc.Lines[i].Kind {
	case markdown.BulletLine, markdown.BoxLine:
		if strings.IndexByte(doc.Line(i), '[') < 0 {
			return Item{}, false
		}
		text, _ = markdown.CutBullet(lex.TrimLeft(doc.Line(i)))
	case markdown.HeadingLine:
		var level int
		level, text = markdown.CutHeading(lex.TrimLeft(doc.Line(i)))
		it.Level = uint8(level)
	default:
		return Item{}, false
	}
	if readBox(doc, &it, text) {
		return it, true
	}
	if it.Level == 0 {
		return Item{}, false
	}
	l := taskid.ReadLabel(text)
	if l.ID == "" {
		l = taskid.ReadLabel(lex.SkipSymbols(text))
	}
	if !l.Named && !strings.EqualFold(taskid.Prefix(l.ID), "task") {
		return Item{}, false
	}
	return Item{Label: l, Line: i, Level: it.Level}, true
}

// readBareHeading reads a heading such as "T001 - Title". Requirements and stories are numbered with other letters.
func readBareHeading(line, level int, text string) (Item, bool) {
	it := Item{Line: line, Level: uint8(level), bare: true}
	it.Label = taskid.ReadLabel(text)
	if it.ID == "" {
		it.Label = taskid.ReadLabel(lex.SkipSymbols(text))
	}
	return it, taskid.Prefix(it.ID) == "T"
}

// readBox fills in the item if text, which is a suffix of the item's line, starts with a checkbox.
func readBox(doc *markdown.Document, it *Item, text string) bool {
	const longestMark = 16
	end := strings.IndexByte(text[:min(len(text), longestMark)], ']')
	if end < 0 || text[0] != '[' {
		return false
	}
	written := strings.TrimSpace(text[1:end])
	rest := text[end+1:]
	if strings.HasPrefix(rest, "(") || strings.HasPrefix(rest, ":") {
		return false // a link
	}
	at := doc.OffsetOf(it.Line, text)
	it.Boxed = true
	it.Box = markdown.Span{From: at + 1, To: at + end}
	it.Mark = markOf(written)
	rest, it.Optional = cutStar(rest)
	rest = lex.TrimLeft(rest)
	it.TextAt = doc.OffsetOf(it.Line, rest)
	it.Label = taskid.ReadLabel(rest)
	if after, tagged := strings.CutPrefix(rest, ParallelTag+" "); tagged {
		it.Label = taskid.ReadLabel(after)
	}
	it.Label = it.Spelled()
	it.Optional = it.Optional || it.Star
	return it.Mark != Unknown || isMark(written, it.Certain)
}

// cutStar cuts off the star of an optional task, but not one that opens emphasis.
func cutStar(afterBox string) (rest string, ok bool) {
	rest, ok = strings.CutPrefix(strings.TrimPrefix(lex.TrimLeft(afterBox), `\`), "*")
	title, _, _ := strings.Cut(rest, markdown.CommentOpen)
	if ok && (lex.StartsWithSpace(rest) || !strings.Contains(title, "*")) {
		return rest, true
	}
	return afterBox, false
}

// ParallelTag marks a task that can run beside its neighbours.
const ParallelTag = "[P]"

// Title returns the title in the text after an ID, and whether it was tagged [P].
// open is emphasis that began before the ID.
func Title(text, open string) (title string, parallel bool) {
	if at, _ := BlockedComment(text); at.To > 0 {
		text = text[:at.From] + text[at.To:]
	}
	text = markdown.WithoutComments(text)
	if mark := strings.Trim(open, "["); mark != "" {
		text = strings.Replace(text, mark, "", 1)
	}
	text, parallel = cutParallelTag(text)
	for _, dash := range [...]string{"- ", "– ", "—", ": ", "、"} {
		text = strings.TrimPrefix(text, dash)
	}
	text, tagged := WithoutToolTags(markdown.TrimEmphasis(strings.TrimSpace(text)))
	return text, parallel || tagged
}

// WithoutToolTags returns a title less Conductor's "Task:" and cc-sdd's "(P)", and whether it had the latter.
func WithoutToolTags(title string) (rest string, parallel bool) {
	for _, tag := range [...]string{"Task: ", "**Task:** ", "**Task**: "} {
		title = strings.TrimPrefix(title, tag)
	}
	if !strings.Contains(title, "(P)") {
		return title, false
	}
	for _, tag := range [...]string{"(P)", "**(P)**", "`(P)`"} {
		if after, opens := strings.CutPrefix(title, tag); opens && !lex.StartsWith(after, lex.IsLower) {
			return markdown.TrimEmphasis(strings.TrimSpace(after)), true
		}
		if before, ends := strings.CutSuffix(title, " "+tag); ends {
			return markdown.TrimEmphasis(strings.TrimSpace(before)), true
		}
	}
	return title, false
}

// cutParallelTag removes a [P] that is among the tags before a title, or ends it.
func cutParallelTag(text string) (rest string, ok bool) {
	if strings.IndexByte(text, '[') < 0 {
		return text, false
	}
	for _, tag := range [...]string{"**" + ParallelTag + "**", "`" + ParallelTag + "`", ParallelTag} {
		before, after, found := strings.Cut(text, tag)
		if !found {
			continue
		}
		before = strings.TrimSpace(before)
		after = strings.TrimSpace(after)
		if before == "" || after == "" || strings.HasSuffix(before, "]") || strings.HasPrefix(after, "[") {
			return strings.TrimSpace(before + " " + after), true
		}
	}
	return text, false
}

// OnlyMentions reports whether it only mentions the earlier task with its ID, as
// "T031: finished" in a closing checklist does, or a heading "Task 3 notes".
func (it *Item) OnlyMentions(first *Item) bool {
	if it.Boxed {
		return it.Colon && !first.Colon
	}
	return first.Ended && !it.Ended && lex.StartsWith(it.Rest, lex.IsLetter)
}

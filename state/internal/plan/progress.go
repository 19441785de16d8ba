package plan

import (
	"strings"

	"github.com/notch/notch/state/internal/markdown"
	"github.com/notch/notch/state/internal/plan/item"
)

// WithoutProgress returns the plan without its progress, for an approval to hash: UTF-8
// with LF line ends and every box open, and with no byte order mark, BLOCKED
// comment or Status. Only an edit of something else changes it.
// It also leaves out the added tasks, each with the gap before it.
func (p *Plan) WithoutProgress(added ...ID) []byte {
	skipped := p.linesOf(added)
	for _, t := range p.Tasks {
		if t.hasPlainStatus() && t.statusIsSpaced() {
			skipped[t.Line] = true
		}
	}
	return p.withoutProgress(skipped)
}

// AsFirstApproved is WithoutProgress as version 1 of the rules computed it, which kept the blank line before a Status
// line. It is needed to verify approvals that were recorded under that version.
func (p *Plan) AsFirstApproved(added ...ID) []byte { return p.withoutProgress(p.linesOf(added)) }

// linesOf marks the lines of the tasks, and the blank lines and rules that lead up to them.
func (p *Plan) linesOf(ids []ID) []bool {
	marked := make([]bool, len(p.doc.Lines))
	isGap := func(i int) bool { return p.doc.Kind(i) == markdown.BlankLine || p.doc.Kind(i) == markdown.RuleLine }
	for _, id := range ids {
		t := p.byID[id]
		if t == nil {
			continue
		}
		for i := p.LastLine(t); i >= t.Line-1; i-- {
			marked[i] = marked[i] || p.owner(i) == t || p.doc.Kind(i) == markdown.BlankLine
		}
		for i := t.Line - 2; i >= 0 && isGap(i); i-- {
			marked[i] = true
		}
	}
	return marked
}

func (p *Plan) withoutProgress(skipped []bool) []byte {
	doc := p.doc
	boxes := p.boxLines()
	out := make([]byte, 0, len(doc.Text))
	for i := range doc.Lines {
		text := doc.Line(i)
		t := p.owner(i)
		if boxes[i] {
			it, _ := item.Read(doc, i)
			text = doc.Around(i, it.Box, " ")
		}
		switch {
		case skipped[i]:
			continue
		case t == nil:
		case t.Line == i+1:
			text = item.WithoutBlockedComments(text)
		case t.status == nil || t.status.line != i:
		case t.hasPlainStatus():
			// notch adds and removes Status lines in its own style, so the whole line is dropped. A line in any other
			// style keeps its key.
			continue
		default:
			text = t.statusKey()
		}
		if i > 0 {
			out = append(out, '\n')
		}
		out = append(out, text...)
	}
	if last := len(doc.Lines) - 1; last >= 0 && doc.Bounds(last).To < len(doc.Text) {
		out = append(out, '\n')
	}
	return out
}

func (p *Plan) boxLines() []bool {
	boxes := make([]bool, len(p.doc.Lines))
	note := func(list []Box) {
		for _, b := range list {
			boxes[b.Line-1] = true
		}
	}
	note(p.Loose)
	for _, t := range p.Tasks {
		note(t.Boxes)
		boxes[t.Line-1] = !t.Heading
	}
	return boxes
}

// hasPlainStatus reports whether the task has a Status line in notch's own style.
func (t *Task) hasPlainStatus() bool { return t.status != nil && t.statusKey()+" " == statusPrefix }

// statusKey returns the Status line without its value.
func (t *Task) statusKey() string {
	line := t.doc.Bounds(t.status.line)
	return strings.TrimRight(t.doc.Text[line.From:t.status.value.From], " ") + t.doc.Text[t.status.value.To:line.To]
}

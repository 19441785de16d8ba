package plan

import (
	"strings"

	"github.com/notch/notch/state/internal/plan/item"
)

// WithoutProgress returns the plan without its progress, for an approval to hash: UTF-8
// with LF line ends and every box open, and with no byte order mark, BLOCKED
// comment or Status. Only an edit of something else changes it.
func (p *Plan) WithoutProgress() []byte {
	doc := p.doc
	boxes := make([]bool, len(doc.Lines))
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
	out := make([]byte, 0, len(doc.Text))
	for i := range doc.Lines {
		text := doc.Line(i)
		t := p.owner(i)
		if boxes[i] {
			it, _ := item.Read(doc, i)
			text = doc.Around(i, it.Box, " ")
		}
		switch {
		case t == nil:
		case t.Line == i+1:
			text = item.WithoutBlockedComments(text)
		case t.status != nil && t.status.line == i:
			// An edit adds and removes a line in notch's own style, and keeps the key of any other.
			key := strings.TrimRight(doc.Text[doc.Bounds(i).From:t.status.value.From], " ")
			text = key + doc.Text[t.status.value.To:doc.Bounds(i).To]
			if text+" " == statusPrefix {
				continue
			}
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

package plan

import (
	"fmt"

	"github.com/notch/notch/state/internal/lex"
	"github.com/notch/notch/state/internal/markdown"
	"github.com/notch/notch/state/internal/plan/field"
	"github.com/notch/notch/state/internal/plan/item"
)

// status is the Status line of a heading task.
type status struct {
	line  int           // its index
	value markdown.Span // what follows the key
	alone bool          // the task has no other Status line that would take its place
}

// readMark sets the mark of a heading task from its Status line, and works out for any task whether it is blocked.
func (p *Plan) readMark(t *Task) {
	if t.Heading {
		p.readStatus(t)
	}
	at, reason := item.BlockedComment(p.doc.Line(t.Line - 1))
	t.Blocked = t.Mark != Done && (t.Mark == Blocked || at.To > 0)
	if t.Blocked {
		t.BlockedReason = reason
	}
}

// readStatus takes the first Status line that is about the task: one that is
// straight under the heading, or further down and holds a known word.
func (p *Plan) readStatus(t *Task) {
	if t.stepsDone() {
		t.Mark = Done
	}
	doc := p.doc
	next := p.doc.NextVisible(t.Line - 1)
	// Past a rule or a subheading, a Status line is the document's or that section's.
	for i := next; i <= t.lastLine && !doc.OpensSection(i); i++ {
		if doc.Kind(i) != markdown.TextLine && doc.Kind(i) != markdown.BulletLine {
			continue
		}
		text, _ := markdown.CutBullet(lex.TrimLeft(doc.Line(i)))
		head, ok := field.ReadHead(text)
		if !ok || head.Key != field.StatusKey {
			continue
		}
		mark := item.StatusMark(head.Rest)
		if i > next && (mark == Unknown || head.Mark == "" && (doc.Lines[i].Indent > 0 || !lex.IsUpper(text[0]))) {
			continue
		}
		if t.status != nil {
			t.status.alone = false
			return
		}
		from := doc.OffsetOf(i, head.Rest)
		value := head.TrimValue(head.Rest)
		t.Mark = mark
		t.status = &status{line: i, value: markdown.Span{From: from, To: from + len(value)}, alone: true}
		if i == next {
			next = doc.NextVisible(i) // it would be straight under the heading without this one
		}
		if mark == Unknown {
			p.report(i+1, CodeUnknownMark, string(t.ID), fmt.Sprintf(
				"task %s has the unknown status %s, which is not done: use pending, in progress, blocked or done",
				t.ID, Quote(value)))
		}
	}
}

// statusIsSpaced reports whether the Status line is a paragraph of its own under the heading. notch writes it that way
// if a blank line follows the heading, as formatters require, and removes the extra blank line together with it.
func (t *Task) statusIsSpaced() bool {
	i := t.status.line
	return i == t.Line+1 && t.doc.Line(t.Line) == "" && isBlankOrEnd(t.doc, i+1)
}

func isBlankOrEnd(doc *markdown.Document, i int) bool {
	return i == len(doc.Lines) || doc.Kind(i) == markdown.BlankLine
}

func (t *Task) stepsDone() bool { return len(t.Boxes) > 0 && allDone(t.Boxes) }

package insert

import (
	"slices"

	"github.com/notch/notch/state/internal/markdown"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/plan/item"
)

// position is where a task goes.
type position struct {
	plan *plan.Plan
	doc  *markdown.Document
	// items holds each line that may be a task, by its number.
	items map[int]item.Item
	// sibling is the task that it follows. It is nil for a first child, and in a plan with no tasks.
	parent, sibling *plan.Task
	// line is the index of the line that it follows, or -1 in a file with no text.
	line int
}

func locate(p *plan.Plan, task Task) position {
	at := position{plan: p, doc: p.Document(), parent: p.Task(task.Parent), sibling: p.Task(task.After)}
	at.items = itemsOf(at.doc)
	if at.sibling != nil {
		at.parent = at.sibling.Parent
	} else if siblings := at.siblings(); len(siblings) > 0 {
		at.sibling = at.lastOfTheWork(siblings)
	}
	switch {
	case at.sibling != nil:
		at.line = lastLineUnder(p, at.sibling)
	case at.parent != nil:
		at.line = lastLineUnder(p, at.parent)
	default:
		at.line = len(at.doc.Lines) - 1
		for at.line >= 0 && at.doc.Kind(at.line) == markdown.BlankLine {
			at.line--
		}
	}
	return at
}

func itemsOf(read *markdown.Document) map[int]item.Item {
	// Finding the items marks their lines, so it takes a fresh copy, with the same code hidden.
	doc := markdown.New(read.Text)
	for i, line := range read.Lines {
		if line.Kind >= markdown.FenceLine {
			doc.SetKind(i, i+1, line.Kind)
		}
	}
	items := map[int]item.Item{}
	for _, it := range item.All(doc, len(doc.Lines)) {
		items[it.Line+1] = it
	}
	return items
}

// lastOfTheWork returns the last sibling that is not under a heading such as "Completed" or "Nice to have". If all of
// them are, it returns the last.
func (at position) lastOfTheWork(siblings []*plan.Task) *plan.Task {
	for _, t := range slices.Backward(siblings) {
		if !at.items[t.Line].Section.Is(item.Log | item.Recap | item.Extras) {
			return t
		}
	}
	return siblings[len(siblings)-1]
}

func (at position) siblings() []*plan.Task {
	return slices.DeleteFunc(slices.Clone(at.plan.Tasks), func(t *plan.Task) bool { return t.Parent != at.parent })
}

func lastLineUnder(p *plan.Plan, t *plan.Task) int {
	last := p.LastLine(t)
	for _, child := range t.Children {
		last = max(last, lastLineUnder(p, child))
	}
	return last
}

// write adds the gap and then the task's lines. Plan.WithoutProgress drops exactly those when it checks an approval, so
// nothing else may be written.
func (at position) write(editor *markdown.Editor, lines []string) {
	if at.line < 0 {
		for _, line := range lines {
			editor.Insert(len(at.doc.Text), line+"\n")
		}
		return
	}
	for _, line := range append(at.gap(), lines...) {
		editor.AddLine(at.line, line)
	}
}

// gap returns the blank lines and the rule that part the sibling from its neighbours.
func (at position) gap() []string {
	if at.sibling == nil {
		if at.parent == nil || at.hasHeading(at.parent) {
			return []string{""}
		}
		return nil
	}
	next := at.doc.NextNonBlank(at.line)
	neighbour := at.sibling
	for _, t := range at.siblings() {
		if t.Line-1 == next {
			neighbour = t
		}
	}
	var gap []string
	above := neighbour.Line - 2
	for ; above >= 0 && (at.doc.Kind(above) == markdown.BlankLine || at.doc.Kind(above) == markdown.RuleLine); above-- {
		gap = append(gap, at.doc.Body(above))
	}
	slices.Reverse(gap)
	followsTask := above >= 0 && at.doc.Lines[above].Owner > 0
	switch {
	case followsTask && len(gap) > 0:
		return gap
	case at.hasHeading(at.sibling), at.doc.Kind(at.line) == markdown.CodeLine:
		return []string{""}
	}
	return nil
}

func (at position) hasHeading(t *plan.Task) bool {
	return at.doc.Kind(t.Line-1) == markdown.HeadingLine
}

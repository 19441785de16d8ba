package plan

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/notch/notch/state/internal/lex"
	"github.com/notch/notch/state/internal/markdown"
	"github.com/notch/notch/state/internal/plan/field"
	"github.com/notch/notch/state/internal/plan/item"
	"github.com/notch/notch/state/internal/plan/taskid"
)

// outliner walks the lines, making tasks and giving every line to its task.
type outliner struct {
	*Plan
	form    item.Form
	free    []Task       // storage for the tasks to come
	items   []*item.Item // the item of each task
	open    []*Task      // the tasks that the current line is in, outermost first
	phase   string
	repeats map[ID]int
}

func (p *Plan) outline(items []item.Item) error {
	if len(items) > maxBoxes {
		return overLimit(items[maxBoxes].Line+1,
			"the plan has more than the limit of 1,000,000 checkboxes, of which 100,000 may be tasks")
	}
	p.Dialect.interpret(items)
	o := outliner{Plan: p, repeats: map[ID]int{}}
	items, o.form = item.DecideForm(items)
	o.Story = slices.ContainsFunc(items, func(it item.Item) bool { return it.Section.Is(item.StoryTasks) })
	n := o.maxTasks(items)
	o.free = make([]Task, n)
	o.items = make([]*item.Item, 0, n)
	p.Tasks = make([]*Task, 0, n)
	p.byID = make(map[ID]*Task, n)
	for i, l := range p.doc.Lines {
		if l.Kind == markdown.BlankLine {
			continue
		}
		var it *item.Item
		if len(items) > 0 && items[0].Line == i {
			it = &items[0]
			items = items[1:]
		}
		o.closeTasks(i, it)
		switch {
		case it == nil:
		case !o.isTask(it):
			o.addBox(it)
		case len(p.Tasks) == MaxTasks:
			return overLimit(i+1, "the plan has more than the limit of 100,000 tasks")
		default:
			o.addTask(it)
		}
		if t := o.current(); t != nil {
			p.doc.Lines[i].Owner = int32(t.Index + 1)
			t.lastLine = i
		}
	}
	p.Positional = o.form == item.UnnumberedBoxes && len(p.Tasks) > 0
	return nil
}

func (o *outliner) maxTasks(items []item.Item) int {
	n := 0
	for i := range items {
		if items[i].ID != "" || o.form == item.UnnumberedBoxes {
			n++
		}
	}
	return min(n, MaxTasks)
}

func (o *outliner) current() *Task {
	if len(o.open) == 0 {
		return nil
	}
	return o.open[len(o.open)-1]
}

// closeTasks closes the tasks that line i is not part of, and notes a title or phase.
func (o *outliner) closeTasks(i int, it *item.Item) {
	if o.doc.Kind(i) != markdown.HeadingLine {
		for t := o.current(); t != nil && o.items[t.Index].Level == 0 && !o.inListItem(i, t); t = o.current() {
			o.open = o.open[:len(o.open)-1]
		}
		return
	}
	level, text := markdown.CutHeading(o.doc.Body(i))
	step := it == nil && lex.OpensWith(lex.SkipSymbols(text), "step")
	for t := o.current(); t != nil; t = o.current() {
		if own := int(o.items[t.Index].Level); own > 0 && (level > own || level == own && step) {
			return
		}
		o.open = o.open[:len(o.open)-1]
	}
	if it != nil {
		return
	}
	if level == 1 && o.Title == "" {
		o.Title = markdown.TrimEmphasis(markdown.WithoutComments(text))
	}
	if phase := taskid.PhaseOf(level, text); phase != "" {
		o.phase = phase
	}
}

// inListItem reports whether line i belongs to the checkbox task t. Besides
// indented lines, that is code, and text or metadata whose indent was forgotten.
func (o *outliner) inListItem(i int, t *Task) bool {
	doc := o.doc
	l := doc.Lines[i]
	own := doc.Lines[t.Line-1]
	switch {
	case l.Kind >= markdown.FenceLine:
		return true
	case l.Kind == markdown.BoxLine:
		return doc.IndentedUnder(i, t.Line-1)
	case l.Indent > own.Indent:
		return true
	case l.Kind == markdown.RuleLine || len(o.open) > 1 && o.items[o.open[len(o.open)-2].Index].Level == 0:
		return false
	}
	text, _ := markdown.CutBullet(doc.Body(i))
	head, isField := field.ReadHead(text)
	adjacent := doc.Kind(i-1) != markdown.BlankLine
	if isField && head.Key != field.OtherKey {
		return adjacent || head.Mark == "_"
	}
	return adjacent && l.Kind == markdown.TextLine && !strings.HasPrefix(text, "**")
}

func (o *outliner) isTask(it *item.Item) bool {
	switch {
	case o.form == item.UnnumberedBoxes:
		return (len(o.open) == 0 || it.Level > 0) && (!o.Story || it.Section.Is(item.StoryTasks))
	case it.ID == "", o.form == item.Headings && it.Level == 0, o.form == item.NumberedBoxes && !it.Boxed:
		return false
	}
	if it.Boxed && !it.Colon {
		return true
	}
	first := o.byID[it.ID]
	return first == nil || !it.OnlyMentions(o.items[first.Index])
}

func (o *outliner) addBox(it *item.Item) {
	if !it.Boxed {
		return
	}
	text := o.doc.Text[it.TextAt:o.doc.Bounds(it.Line).To]
	box := Box{Line: it.Line + 1, Text: markdown.TrimEmphasis(markdown.WithoutComments(text)), Done: it.Mark == Done}
	if t := o.current(); t != nil {
		t.Boxes = append(t.Boxes, box)
	} else {
		o.Loose = append(o.Loose, box)
	}
}

func (o *outliner) addTask(it *item.Item) {
	t := &o.free[len(o.Tasks)]
	t.doc = o.doc
	t.Index = len(o.Tasks)
	t.box = it.Box
	t.textAt = it.TextAt
	t.ID = it.ID
	t.Line = it.Line + 1
	t.Mark = it.Mark
	t.Optional = it.Optional
	t.Heading = !it.Boxed
	after := o.doc.Text[it.TextAt:o.doc.Bounds(it.Line).To]
	if o.form == item.UnnumberedBoxes {
		t.ID = ID(strconv.Itoa(t.Index + 1))
		it.Rest = after
	}
	t.Title, t.Parallel = item.Title(it.Rest, it.OpenEmphasis)
	t.Parallel = t.Parallel || it.Boxed && strings.HasPrefix(after, item.ParallelTag)
	o.HasParallel = o.HasParallel || t.Parallel

	if len(o.Phases) == 0 || o.Phases[len(o.Phases)-1] != o.phase {
		o.Phases = append(o.Phases, o.phase)
	}
	t.Phase = o.phase
	t.PhaseIndex = len(o.Phases) - 1
	t.Parent = o.parentOf(t.ID)
	if t.Parent != nil {
		t.Parent.Children = append(t.Parent.Children, t)
		t.Optional = t.Optional || t.Parent.Optional
		t.Parent.isParent = t.Parent.isParent || t.RequiredByParent()
	}
	o.register(t)
	o.Tasks = append(o.Tasks, t)
	o.items = append(o.items, it)
	o.open = append(o.open, t)
}

// parentOf returns the nearer of the task that encloses the current line and
// the one whose ID is a prefix of id.
func (o *outliner) parentOf(id ID) *Task {
	enclosing := o.current()
	for {
		dot := strings.LastIndexByte(string(id), '.')
		if dot < 0 {
			return enclosing
		}
		id = id[:dot]
		if t := o.byID[id]; t != nil && (enclosing == nil || t.Index > enclosing.Index) {
			return t
		}
	}
}

func (o *outliner) register(t *Task) {
	first := o.byID[t.ID]
	if first == nil {
		o.byID[t.ID] = t
		return
	}
	subject := string(t.ID)
	o.repeats[t.ID]++
	if o.repeats[t.ID] > 1 {
		subject += " #" + strconv.Itoa(o.repeats[t.ID]+1)
	}
	o.report(t.Line, CodeDuplicateID, subject, fmt.Sprintf(
		"duplicate ID %s, first used on line %d: give one of the two tasks a new ID", t.ID, first.Line))
}

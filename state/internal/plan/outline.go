package plan

import (
	"fmt"
	"strconv"
	"strings"
)

// outliner walks the lines, making tasks and giving every line to its task.
type outliner struct {
	*Plan
	form    form
	free    []Task  // storage for the tasks to come
	made    []*item // the item of each task
	open    []*Task // the tasks that the current line is in, outermost first
	phase   string
	repeats map[ID]int
}

func (p *Plan) outline(items []item) error {
	if len(items) > maxBoxes {
		return &ReadError{
			Line:    items[maxBoxes].line + 1,
			Problem: "the plan has more than the limit of 1,000,000 checkboxes, of which 100,000 may be tasks",
			Fix:     "split it into several plans",
		}
	}
	o := outliner{Plan: p, form: settleForm(items), repeats: map[ID]int{}}
	n := o.mostTasks(items)
	o.free, o.made = make([]Task, n), make([]*item, 0, n)
	p.Tasks, p.byID = make([]*Task, 0, n), make(map[ID]*Task, n)
	for i, l := range p.src.lines {
		if l.kind == blankLine {
			continue
		}
		var it *item
		if len(items) > 0 && items[0].line == i {
			it, items = &items[0], items[1:]
		}
		o.leave(i, it)
		switch {
		case it == nil:
		case !o.isTask(it):
			o.addBox(it)
		case len(p.Tasks) == MaxTasks:
			return &ReadError{
				Line:    i + 1,
				Problem: "the plan has more than the limit of 100,000 tasks",
				Fix:     "split it into several plans",
			}
		default:
			o.addTask(it)
		}
		if t := o.current(); t != nil {
			p.src.lines[i].owner, t.lastLine = int32(t.index+1), i
		}
	}
	p.Positional = o.form == unnumberedBoxes && len(p.Tasks) > 0
	return nil
}

func (o *outliner) mostTasks(items []item) int {
	n := 0
	for i := range items {
		if items[i].id != "" || o.form == unnumberedBoxes {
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

// leave closes the tasks that line i is not part of, and notes a title or phase.
func (o *outliner) leave(i int, it *item) {
	if o.src.lines[i].kind != headingLine {
		for t := o.current(); t != nil && o.made[t.index].level == 0 && !o.inListItem(i, t); t = o.current() {
			o.open = o.open[:len(o.open)-1]
		}
		return
	}
	level, text := cutHeading(o.src.body(i))
	step := it == nil && opensWith(skipSymbols(text), "step")
	for t := o.current(); t != nil; t = o.current() {
		if own := int(o.made[t.index].level); own > 0 && (level > own || level == own && step) {
			return
		}
		o.open = o.open[:len(o.open)-1]
	}
	if it != nil {
		return
	}
	if level == 1 && o.Title == "" {
		o.Title = unwrap(withoutComments(text))
	}
	if phase := phaseOf(level, text); phase != "" {
		o.phase = phase
	}
}

// inListItem reports whether line i belongs to the checkbox task t. Besides
// indented lines, that is code, and text or metadata whose indent was forgotten.
func (o *outliner) inListItem(i int, t *Task) bool {
	s := o.src
	l, own := s.lines[i], s.lines[t.Line-1]
	switch {
	case l.kind >= fenceLine:
		return true
	case l.kind == boxLine:
		return s.indentedUnder(i, t.Line-1)
	case l.indent > own.indent:
		return true
	case l.kind == ruleLine || len(o.open) > 1 && o.made[o.open[len(o.open)-2].index].level == 0:
		return false
	}
	text, _ := cutBullet(s.body(i))
	head, isField := readHead(text)
	adjacent := s.lines[i-1].kind != blankLine
	if isField && head.key != otherKey {
		return adjacent || head.mark == "_"
	}
	return adjacent && l.kind == textLine && !strings.HasPrefix(text, "**")
}

func (o *outliner) isTask(it *item) bool {
	switch {
	case o.form == unnumberedBoxes:
		return len(o.open) == 0 || it.level > 0
	case it.id == "", o.form == headings && it.level == 0, o.form == numberedBoxes && !it.boxed:
		return false
	}
	if it.boxed && !it.colon {
		return true
	}
	first := o.byID[it.id]
	return first == nil || !it.recalls(o.made[first.index])
}

// recalls reports whether it only mentions the earlier task with its ID, as
// "T031: finished" in a closing checklist does, or a heading "Task 3 notes".
func (it *item) recalls(first *item) bool {
	if it.boxed {
		return it.colon && !first.colon
	}
	return first.ended && !it.ended && startsWith(it.rest, isLetter)
}

func (o *outliner) addBox(it *item) {
	if !it.boxed {
		return
	}
	text := o.src.text[it.textAt:o.src.bounds(it.line).to]
	box := Box{Line: it.line + 1, Text: unwrap(withoutComments(text)), Done: it.mark == Done}
	if t := o.current(); t != nil {
		t.Boxes = append(t.Boxes, box)
	} else {
		o.Loose = append(o.Loose, box)
	}
}

func (o *outliner) addTask(it *item) {
	t := &o.free[len(o.Tasks)]
	t.src, t.index, t.box, t.textAt = o.src, len(o.Tasks), it.box, it.textAt
	t.ID, t.Line, t.Mark, t.Optional, t.Heading = it.id, it.line+1, it.mark, it.optional, !it.boxed
	after := o.src.text[it.textAt:o.src.bounds(it.line).to]
	if o.form == unnumberedBoxes {
		t.ID, it.rest = ID(strconv.Itoa(t.index+1)), after
	}
	t.Title, t.Parallel = titleOf(it.rest, it.open)
	t.Parallel = t.Parallel || it.boxed && strings.HasPrefix(after, parallelTag)
	o.parallel = o.parallel || t.Parallel

	if len(o.phases) == 0 || o.phases[len(o.phases)-1] != o.phase {
		o.phases = append(o.phases, o.phase)
	}
	t.Phase, t.phase = o.phase, len(o.phases)-1
	if t.Parent = o.parentOf(t.ID); t.Parent != nil {
		t.Parent.Children = append(t.Parent.Children, t)
		t.Optional = t.Optional || t.Parent.Optional
		t.Parent.isParent = t.Parent.isParent || t.counts()
	}
	o.register(t)
	o.Tasks, o.made, o.open = append(o.Tasks, t), append(o.made, it), append(o.open, t)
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
		if t := o.byID[id]; t != nil && (enclosing == nil || t.index > enclosing.index) {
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
	if o.repeats[t.ID]++; o.repeats[t.ID] > 1 {
		subject += " #" + strconv.Itoa(o.repeats[t.ID]+1)
	}
	o.report(t.Line, CodeDuplicateID, subject, fmt.Sprintf(
		"duplicate ID %s, first used on line %d: give one of the two tasks a new ID", t.ID, first.Line))
}

package plan

import (
	"strings"

	"github.com/notch/notch/internal/typeset"
	"github.com/notch/notch/state/internal/lex"
	"github.com/notch/notch/state/internal/markdown"
	"github.com/notch/notch/state/internal/plan/item"
)

// SetMark returns the file with the task marked Pending, InProgress or Done and
// its BLOCKED comment cleared. Done also ticks a heading task's steps, and each
// ancestor that waited for nothing else; the other marks untick its ancestors.
// Like every edit, it leaves p as it is and changes nothing for an unknown ID.
func (p *Plan) SetMark(id ID, m Mark) []byte {
	e := p.editor()
	t := p.byID[id]
	if t == nil || m == Unknown {
		return e.Apply()
	}
	e.clearComment(t)
	e.mark(t, m)
	if m != Done {
		e.untickAncestors(t)
		return e.Apply()
	}
	for ; t.RequiredByParent() && t.Parent.childrenDoneBesides(t); t = t.Parent {
		e.clearComment(t.Parent)
		e.mark(t.Parent, Done)
	}
	return e.Apply()
}

// Block returns the file with the task's box open and one BLOCKED comment on
// its line. A heading task's Status becomes blocked.
func (p *Plan) Block(id ID, reason string) []byte {
	return p.SetBlocks(nil, map[ID]string{id: reason})
}

// Unblock returns the file without the task's BLOCKED comment, and with a
// Blocked mark made Pending. It undoes Block of a pending task byte for byte.
func (p *Plan) Unblock(id ID) []byte { return p.SetBlocks([]ID{id}, nil) }

// SetBlocks is Unblock for each of unblock and Block for each of block, in one
// pass. A task in both ends up blocked, with the new reason.
func (p *Plan) SetBlocks(unblock []ID, block map[ID]string) []byte {
	e := p.editor()
	edited := make(map[*Task]bool, len(unblock)+len(block))
	// If the plan has no line that is too long for markdownlint, a long BLOCKED comment gets a marker that disables
	// that rule.
	excuse := len(block) > 0 && !typeset.HasLongLine(p.Body())
	for id, reason := range block {
		if t := p.byID[id]; t != nil {
			e.block(t, reason, excuse)
			edited[t] = true
		}
	}
	for id := range block {
		for t := p.byID[id]; t != nil && t.RequiredByParent() && !edited[t.Parent]; t = t.Parent {
			if t.Parent.Mark == Done {
				e.mark(t.Parent, Pending)
			}
			edited[t.Parent] = true
		}
	}
	cleared := make(map[ID]bool, len(unblock))
	for _, id := range unblock {
		if _, blocked := block[id]; !blocked && !cleared[id] && p.byID[id] != nil {
			e.unblock(p.byID[id])
			cleared[id] = true
		}
	}
	return e.Apply()
}

// WriteIDs returns a Positional plan with the IDs that it was read with written
// in, and any other plan unchanged.
func (p *Plan) WriteIDs() []byte {
	e := p.editor()
	if !p.Positional {
		return e.Apply()
	}
	for _, t := range p.Tasks {
		id := string(t.ID) + ". "
		if c := e.Text[t.textAt-1]; c == ']' || c == '*' {
			id = " " + id
		}
		e.Insert(t.textAt, id)
	}
	return e.Apply()
}

// editor changes the marks of tasks.
type editor struct {
	markdown.Editor
	dialect Dialect
}

func (p *Plan) editor() *editor { return &editor{markdown.Editor{Document: p.doc}, p.Dialect} }

func (e *editor) block(t *Task, reason string, excuse bool) {
	e.clearComment(t)
	// The comment goes before trailing spaces, which may be a Markdown line break.
	line := e.Bounds(t.Line - 1)
	end := line.From + len(strings.TrimRight(e.Slice(line), " \t"))
	comment := " <!-- BLOCKED: " + lex.TrimLeft(item.EscapeReason(reason)+" ") + "-->"
	if excuse && typeset.HasLongLine(item.WithoutBlockedComments(e.Text[line.From:end])+comment) {
		comment += typeset.LongLineExcuse
	}
	e.Insert(end, comment)
	if t.Heading {
		e.mark(t, Blocked)
	} else {
		e.mark(t, Pending)
	}
}

func (e *editor) unblock(t *Task) {
	e.clearComment(t)
	if t.Mark == Blocked {
		e.mark(t, Pending)
	}
}

func (e *editor) clearComment(t *Task) {
	line := e.Bounds(t.Line - 1)
	for text := e.Slice(line); ; {
		at, _ := item.BlockedComment(text)
		if at.To == 0 {
			return
		}
		e.Replace(markdown.Span{From: line.From + at.From, To: line.From + at.To}, "")
		text = text[:at.From]
	}
}

func (e *editor) untickAncestors(t *Task) {
	for ; t.RequiredByParent(); t = t.Parent {
		if t.Parent.Mark == Done {
			e.mark(t.Parent, Pending)
		}
	}
}

func (e *editor) mark(t *Task, m Mark) {
	if t.Heading && m == Done {
		e.tickSteps(t)
	}
	switch {
	case t.Written() == m:
	case t.Heading:
		e.setStatus(t, m)
	default:
		e.Replace(t.box, e.dialect.box(m))
	}
}

func (e *editor) tickSteps(t *Task) {
	for _, b := range t.Boxes {
		if it, _ := item.Read(e.Document, b.Line-1); !b.Done {
			e.Replace(it.Box, "x")
		}
	}
}

// A blocked Status keeps the author's word for pending, so that it can be put back.
const wasPrefix, wasSuffix = "blocked (was: ", ")"

func (e *editor) setStatus(t *Task, m Mark) {
	if t.status == nil {
		if isBlankOrEnd(e.Document, t.Line) {
			e.AddLine(t.Line-1, "")
		}
		e.AddLine(t.Line-1, statusPrefix+m.String())
		return
	}
	value := e.Slice(t.status.value)
	was, kept := strings.CutPrefix(value, wasPrefix)
	switch i := t.status.line; {
	case m == Blocked && t.Written() == Pending && (value != Pending.String() || t.removableStatus()):
		e.Replace(t.status.value, wasPrefix+value+wasSuffix)
	case m == Pending && kept && item.StatusMark(was) == Pending:
		e.Replace(t.status.value, strings.TrimSuffix(was, wasSuffix))
	case m == Pending && t.removableStatus():
		before := i - 1
		if t.statusIsSpaced() {
			before--
		}
		e.Replace(markdown.Span{From: e.Bounds(before).To, To: e.Bounds(i).To}, "")
	case value == "" && e.Text[t.status.value.From-1] != ' ':
		e.Replace(t.status.value, " "+m.String())
	default:
		e.Replace(t.status.value, m.String())
	}
}

// removableStatus reports whether the Status line can be deleted to make the task pending: the task is pending without
// it, and the line has the form that notch itself writes.
func (t *Task) removableStatus() bool {
	line := t.doc.Line(t.status.line)
	return t.status.alone && !t.stepsDone() && line == statusPrefix+t.doc.Slice(t.status.value)
}

const statusPrefix = "**Status:** "

package plan

import (
	"iter"
	"slices"
	"strings"

	"github.com/notch/notch/state/internal/lex"
	"github.com/notch/notch/state/internal/markdown"
	"github.com/notch/notch/state/internal/plan/field"
)

// AddAnswer returns the file with a person's answer, on one line, at the end of
// the Restrictions of the task's Prompt. It adds that part, or a Prompt line,
// where there is none. It only inserts bytes, and inserts none if the
// Restrictions end with this answer already, so an interrupted command can repeat it.
func (p *Plan) AddAnswer(id ID, answer string) []byte {
	unchanged := p.editor()
	t := p.byID[id]
	if t == nil {
		return unchanged.Apply()
	}
	answer = strings.TrimSpace(lex.OneLine(strings.ToValidUTF8(answer, "\uFFFD")))
	note := strings.TrimSpace(field.AnswerTag + " " + answer)
	want := t.Prompt()
	if strings.HasSuffix(want.Restrictions, note) {
		return unchanged.Apply()
	}
	want.Restrictions = lex.TrimLeft(want.Restrictions + " " + note)
	// Prompts are written in so many ways that each edit is checked by reading its result.
	for e := range p.placements(t, strings.TrimSpace(field.AnswerTag+" "+field.EscapeAnswer(answer))) {
		if edited := e.Apply(); p.differsOnlyBy(edited, t, want) {
			return edited
		}
	}
	return unchanged.Apply()
}

// placements yields the edits that may add note to the task's Restrictions, the best first.
func (p *Plan) placements(t *Task, note string) iter.Seq[*editor] {
	return func(yield func(*editor) bool) {
		prompt, ends := field.SplitPrompt(t.value(field.PromptKey))
		end := ends.Restrictions
		text := " " + note
		if end == 0 {
			end = ends.Task
			text = " | Restrictions: " + note
			if end == 0 {
				end = len(prompt.Text)
			}
		}
		for _, at := range p.endsOf(t, prompt.Text[:end]) {
			e := p.editor()
			e.Insert(at, text)
			if !yield(e) {
				return
			}
		}
		title := p.doc.Line(t.Line - 1)
		indent := ""
		if p.doc.Lines[t.Line-1].Kind != markdown.HeadingLine {
			indent = title[:len(title)-len(lex.TrimLeft(title))] + "  "
		}
		for _, i := range [...]int{p.lastOpeningLine(t), t.lastLine, t.Line - 1} {
			e := p.editor()
			e.AddLine(i, indent+"- _Prompt: Restrictions: "+note+"_")
			if !yield(e) {
				return
			}
		}
	}
}

// endsOf returns the offsets, in the task's lines, at which an occurrence of the last line of text ends. It returns
// only the first few.
func (p *Plan) endsOf(t *Task, text string) []int {
	const most = 4
	anchor := lex.TrimLeft(text[strings.LastIndexByte(text, '\n')+1:])
	first := slices.IndexFunc(t.fields, func(f field.Field) bool { return f.Key == field.PromptKey })
	if anchor == "" || first < 0 {
		return nil
	}
	var ends []int
	for i := t.fields[first].Line; i <= t.lastLine && len(ends) < most; i++ {
		if p.owner(i) != t || p.doc.Kind(i) == markdown.CodeLine {
			continue
		}
		if at := strings.LastIndex(p.doc.Line(i), anchor); at >= 0 {
			ends = append(ends, p.doc.Bounds(i).From+at+len(anchor))
		}
	}
	return ends
}

// lastOpeningLine returns the task's last line before any child, rule or subheading.
func (p *Plan) lastOpeningLine(t *Task) int {
	for last := t.Line - 1; ; {
		i := p.doc.NextNonBlank(last)
		if i > t.lastLine || p.owner(i) != t || p.doc.OpensSection(i) {
			return last
		}
		last = i
	}
}

// differsOnlyBy reports whether edited parses to the same plan as p, except that t's prompt has the parts of want.
func (p *Plan) differsOnlyBy(edited []byte, t *Task, want Prompt) bool {
	after, err := p.Dialect.Parse(edited)
	if err != nil || len(after.Tasks) != len(p.Tasks) || len(after.Diagnostics) != len(p.Diagnostics) {
		return false
	}
	u := after.Tasks[t.Index]
	got := u.Prompt()
	got.Text = want.Text
	others := func(t *Task) (values []string) {
		for _, f := range t.fields {
			if f.Key != field.PromptKey {
				values = append(values, f.Value)
			}
		}
		return values
	}
	return got == want && u.ID == t.ID && u.Title == t.Title && u.Mark == t.Written() && u.Blocked == t.Blocked &&
		slices.Equal(u.Verify, t.Verify) && slices.Equal(others(u), others(t))
}

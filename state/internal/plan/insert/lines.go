package insert

import (
	"slices"
	"strings"

	"github.com/notch/notch/internal/typeset"
	"github.com/notch/notch/state/internal/lex"
	"github.com/notch/notch/state/internal/markdown"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/plan/field"
)

// writer makes the lines under a task's title: items of a list under a checkbox, and paragraphs under a heading.
type writer struct {
	position
	opening
	how   fidelity
	lines []string
}

func (at position) lines(task Task, how fidelity) []string {
	model, o := at.model(task)
	w := writer{position: at, opening: o, how: how, lines: []string{at.titleLine(task, model, o, how)}}
	// The body comes first, where it can be no field's value.
	w.addBody(task.Body)
	if task.FoundBy != "" {
		w.add(foundBy + string(task.FoundBy) + ".")
	}
	w.addFiles(task)
	w.addDependencies(task)
	if task.Steps {
		w.add("**Step 1:** Make the change")
		w.add("**Step 2:** Verify it")
	}
	if task.Verify != "" {
		w.addField(field.VerifyKey, "Verify", typeset.Code(task.Verify))
	}
	if !typeset.HasLongLine(at.plan.Body()) {
		w.excuseLongLines()
	}
	return w.lines
}

const foundBy = "Added by the agent of task "

// ByAgent reports whether the task was added with FoundBy.
func ByAgent(p *plan.Plan, t *plan.Task) bool { return strings.Contains(p.Text(t), foundBy) }

func (w *writer) add(text string) {
	if w.isHeading() {
		w.lines = append(w.lines, "", text)
		return
	}
	bullet := w.marker
	if lex.StartsWith(bullet, lex.IsDigit) {
		bullet = "-"
	}
	w.lines = append(w.lines, w.inner()+bullet+" "+text)
}

// addBody quotes whatever is more than one plain line, so that none of it is read as a task, a step or a field.
func (w *writer) addBody(body string) {
	quoted := typeset.Quote(body)
	if len(quoted) == 0 {
		return
	}
	line := strings.TrimPrefix(quoted[0], "> ")
	isPlain := len(quoted) == 1 && !field.HasColon(line) && !lex.OpensWith(lex.SkipSymbols(line), "step", "步骤")
	if isPlain && w.how == likeOthers {
		w.add(line)
		return
	}
	w.add(quoted[0])
	indent := w.inner() + "  "
	if w.isHeading() {
		indent = ""
	}
	for _, line := range quoted[1:] {
		w.lines = append(w.lines, indent+line)
	}
}

func (w *writer) addFiles(task Task) {
	var spans []string
	for _, file := range task.Files {
		span := typeset.Code(file)
		if !slices.Equal(field.FilesIn(span), []string{file}) {
			span = typeset.Code("./" + file)
		}
		spans = append(spans, span)
	}
	if len(spans) > 0 {
		w.addField(field.FilesKey, "Files", strings.Join(spans, ", "))
	} else if task.Steps {
		w.addField(field.FilesKey, "Files", "none")
	}
}

// addDependencies writes "Depends" in a plan that has no "DependsOn" yet. A first "DependsOn" would release all the
// other tasks from document order.
func (w *writer) addDependencies(task Task) {
	var ids []string
	for _, id := range task.DependsOn {
		if !strings.ContainsAny(string(id), lex.Digits) {
			id = "Task " + id
		}
		ids = append(ids, string(id))
	}
	switch {
	case len(ids) == 0:
	case w.plan.DeclaresNeeds:
		w.addField(field.DependsOnKey, "DependsOn", strings.Join(ids, ", "))
	default:
		w.addField(field.DependsKey, "Depends", strings.Join(ids, ", "))
	}
}

func (w *writer) addField(key field.Key, name, value string) {
	before, after, found := w.spelling(key)
	switch {
	case found && w.how == likeOthers:
		w.add(before + value + after)
	case w.isHeading():
		w.add("**" + name + ":** " + value)
	case key == field.DependsOnKey, key == field.DependsKey:
		w.add("_" + name + ": " + value + "_")
	default:
		w.add(name + ": " + value)
	}
}

// spelling returns the text before and after the value in the plan's first field with that key, so that a new field can
// copy its style.
func (w *writer) spelling(key field.Key) (before, after string, found bool) {
	for i, line := range w.doc.Lines {
		if line.Owner == 0 || line.Kind != markdown.TextLine && line.Kind != markdown.BulletLine {
			continue
		}
		text, _ := markdown.CutBullet(w.doc.Body(i))
		head, keyed := field.ReadHead(text)
		// "Files to create" says more than was asked.
		if !keyed || head.Key != key || key == field.FilesKey && len(head.Name) > len("File(s)") {
			continue
		}
		if probe := "x" + head.Mark; head.TrimValue(probe) != probe {
			after = head.Mark
		}
		return strings.TrimSpace(strings.TrimSuffix(text, head.Rest)) + " ", after, !strings.HasPrefix(text, `\`)
	}
	return "", "", false
}

// excuseLongLines disables markdownlint's line-length rule on each long line. Lines inside a fence are left alone,
// since a comment there would be code.
func (w *writer) excuseLongLines() {
	inFence := false
	for i, line := range w.lines {
		text, _ := markdown.CutBullet(lex.TrimLeft(line))
		inFence = strings.HasPrefix(text, "> ```") || inFence && strings.HasPrefix(text, ">")
		if !inFence {
			w.lines[i] = typeset.AllowLongLine(line)
		}
	}
}

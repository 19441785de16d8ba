package insert

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"github.com/notch/notch/internal/typeset"
	"github.com/notch/notch/state/internal/lex"
	"github.com/notch/notch/state/internal/markdown"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/plan/item"
	"github.com/notch/notch/state/internal/plan/taskid"
)

// fidelity says how closely a new task copies the style of its neighbours. Each level copies less than the one before,
// and is more likely to parse back correctly.
type fidelity int

const (
	likeOthers fidelity = iota
	plainly
	spelledOut // with every mark of the title as a reference
)

// opening is what a task's line has before its box or its ID.
type opening struct {
	indent, marker string
	boxed          bool
}

func (o opening) isHeading() bool { return o.marker[0] == '#' }

// inner returns the indent of what lies under the line.
func (o opening) inner() string {
	if strings.Contains(o.indent, "\t") {
		return o.indent + "\t"
	}
	return o.indent + strings.Repeat(" ", len(o.marker)+1)
}

func (at position) openingOf(t *plan.Task) opening {
	line := at.doc.Line(t.Line - 1)
	text := lex.TrimLeft(line)
	marker := text[:strings.IndexFunc(text, func(r rune) bool { return r == '[' || unicode.IsSpace(r) })]
	return opening{indent: line[:len(line)-len(text)], marker: marker, boxed: !t.Heading}
}

// model returns the task whose ID the new one's is written like, or nil, and the opening of the new line.
func (at position) model(task Task) (*plan.Task, opening) {
	switch {
	case at.sibling != nil:
		o := at.openingOf(at.sibling)
		if digits, dot := lex.CutDigits(o.marker); digits != "" {
			n, _ := strconv.Atoi(digits)
			o.marker = strconv.Itoa(n+1) + dot
		}
		return at.sibling, o
	case at.parent != nil:
		return at.firstChild()
	case task.Steps:
		return nil, opening{marker: "##"}
	}
	return nil, opening{marker: "-", boxed: true}
}

// firstChild returns the model for a parent's first child: the first child of a parent in the same style. If there is
// none, the child is nested one level below its parent.
func (at position) firstChild() (*plan.Task, opening) {
	own := at.openingOf(at.parent)
	for _, t := range at.plan.Tasks {
		if len(t.Children) > 0 && at.openingOf(t) == own {
			return t.Children[0], at.openingOf(t.Children[0])
		}
	}
	if own.isHeading() {
		const deepest = 6
		own.marker = strings.Repeat("#", min(len(own.marker)+1, deepest))
		return at.parent, own
	}
	child := opening{indent: own.inner(), marker: own.marker, boxed: true}
	if lex.StartsWith(own.marker, lex.IsDigit) {
		child.marker = "-"
	}
	return at.parent, child
}

func (at position) titleLine(task Task, model *plan.Task, o opening, how fidelity) string {
	line := o.indent + o.marker + " "
	if o.boxed {
		line += "[ ] "
	}
	title := typeset.Literal(task.Title)
	if how == spelledOut {
		title = spellOut(task.Title)
	}
	switch {
	case model != nil && how == likeOthers:
		label, closing := at.labelLike(model, task.ID)
		return line + label + title + closing
	case o.boxed && (task.ID[0] <= '9' || how == plainly):
		return line + string(task.ID) + ". " + title
	}
	return line + "Task " + string(task.ID) + ": " + title
}

// labelLike writes the ID with the same words, punctuation and emphasis as the model's. closing is the emphasis that
// must then follow the title.
func (at position) labelLike(model *plan.Task, id plan.ID) (label, closing string) {
	it := at.items[model.Line]
	line := at.doc.Line(model.Line - 1)
	if strings.Contains(line[:len(line)-len(it.Rest)], taskid.IDTag) {
		return fmt.Sprintf("%d. %s%s] ", len(at.items)+1, taskid.IDTag, id), ""
	}
	label = at.doc.Text[it.TextAt:max(it.TextAt, at.doc.OffsetOf(it.Line, it.Rest))]
	if !it.Boxed {
		_, label = markdown.CutHeading(lex.TrimLeft(line[:len(line)-len(it.Rest)]))
	}
	// The model's strikethrough, [P] tag and status emoji describe the model alone, and are not copied.
	label = strings.NewReplacer("~~", "", item.ParallelTag+" ", "").Replace(label)
	label = strings.TrimLeftFunc(label, func(r rune) bool { return r == ' ' || r > '~' && !unicode.IsLetter(r) })
	before, after, _ := strings.Cut(label, string(model.ID))
	if it.Star {
		after = strings.NewReplacer(`\*`, "", "*", "").Replace(after)
	}
	if model == at.parent && it.Boxed {
		after = strings.TrimPrefix(after, ".")
	}
	for _, lead := range [...]string{"- ", "– ", "— ", "Task: "} {
		if strings.HasPrefix(it.Rest, lead) {
			after += lead
		}
	}
	return before + string(id) + after, strings.Trim(it.OpenEmphasis, "[~")
}

func spellOut(title string) string {
	var out strings.Builder
	for _, r := range title {
		if r <= '~' && r != ' ' && !lex.IsAlnum(byte(r)) {
			out.WriteString(typeset.Reference(r))
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

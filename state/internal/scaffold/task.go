package scaffold

import (
	"cmp"
	"fmt"
	"strings"
	"unicode"

	"github.com/notch/notch/internal/typeset"
	"github.com/notch/notch/state/internal/plan/taskid"
)

// Task is one task of a new plan.
type Task struct {
	ID    string `toml:"id"`
	Title string `toml:"title"`
	Role  string `toml:"role"`
	// Phase is what a table's pipeline_phase column calls this task.
	Phase string `toml:"phase"`
	// Supervision marks a task that a plan can do without.
	Supervision bool     `toml:"supervision"`
	DependsOn   []string `toml:"depends_on"`
	ContextFrom []string `toml:"context_from"`
	Produces    []string `toml:"produces"`
	Description string   `toml:"description"`

	done  bool
	files []string
}

// markdown quotes the description, so that none of its lines is read as a task, a key or a command.
// Unless number is 0, it comes before the ID.
func (t Task) markdown(number int) string {
	var b strings.Builder
	box := "[ ]"
	if t.done {
		box = "[x]"
	}
	label := t.ID + "."
	if number > 0 {
		label = fmt.Sprintf("%d. %s%s]", number, taskid.IDTag, t.ID)
	}
	b.WriteString("- " + box + " " + label + " " + title(t.Title) + "\n")
	for _, field := range [][2]string{
		{"Role", t.Role},
		{"DependsOn", cmp.Or(strings.Join(t.DependsOn, ", "), "none")},
		{"ContextFrom", strings.Join(t.ContextFrom, ", ")},
		{"Produces", strings.Join(t.Produces, ", ")},
	} {
		if field[1] != "" {
			b.WriteString("  - _" + field[0] + ": " + field[1] + "_\n")
		}
	}
	if len(t.files) > 0 {
		b.WriteString("  - Files: `" + strings.Join(t.files, "`, `") + "`\n")
	}
	if quoted := typeset.Quote(t.Description); len(quoted) > 0 {
		b.WriteString("\n  " + strings.Join(quoted, "\n  ") + "\n")
	}
	return b.String()
}

// sanitize returns text that opens no comment and cannot steer a terminal.
func sanitize(text string) string {
	return strings.ReplaceAll(strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' || unicode.Is(unicode.Bidi_Control, r) {
			return ' '
		}
		return r
	}, text), "<!--", "&lt;!--")
}

// title returns text on one line, with no tag or key that the plan's reader would take out of it.
func title(text string) string {
	return strings.ReplaceAll(typeset.Literal(text), "[P]", typeset.Reference('[')+"P]")
}

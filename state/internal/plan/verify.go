package plan

import (
	"fmt"

	"github.com/notch/notch/state/internal/plan/command"
	"github.com/notch/notch/state/internal/plan/field"
)

// NotRun is a part of a Verify field that is never run: prose, or a command that cannot serve as a check.
type NotRun struct {
	Line     int
	Text     string // as written; "" for a field that is empty
	OnParent bool   // its task has subtasks, and so is never verified
}

// Explain quotes the text, says that it is not run, and says how to have it run.
func (n NotRun) Explain(id ID) string {
	what := Quote(n.Text)
	advice := "check it yourself, or write a command that must pass, alone in backticks"
	switch {
	case n.Text == "":
		what = "since it is empty"
		advice = "write a command after it, or remove it"
	case n.OnParent:
		advice = "a task with subtasks is never verified, so move it to a subtask"
	case command.Publishes(n.Text):
		advice = "a check may not commit or push"
	}
	return fmt.Sprintf("task %s has a Verify that will not be run, %s: %s", id, what, advice)
}

func (p *Plan) readVerify(t *Task) {
	for _, f := range t.fields {
		if f.Key != field.VerifyKey {
			continue
		}
		entries, _ := field.Commands(t.doc, f, f.Line == t.Line-1)
		if len(entries) == 0 {
			entries = []command.Entry{{Line: f.Line}}
		}
		for _, e := range entries {
			expectsFailure := !e.Opening && command.SaysFailure(e.Remark)
			if t.IsParent() || e.Command == "" || expectsFailure || command.Publishes(e.Command) {
				t.NotRun = append(t.NotRun, NotRun{Line: e.Line + 1, Text: e.Text, OnParent: t.IsParent()})
			} else {
				t.Verify = append(t.Verify, e.Command)
			}
		}
	}
	if t.Mark == Done {
		return
	}
	for _, n := range t.NotRun {
		p.report(n.Line, CodeUnreadVerify, string(t.ID)+" "+n.Text, n.Explain(t.ID))
	}
}

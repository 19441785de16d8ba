package plan

import (
	"fmt"

	"github.com/notch/notch/state/internal/plan/command"
	"github.com/notch/notch/state/internal/plan/field"
)

// NotRun is a part of a Verify field that is never run: prose, or a command that cannot serve as a check.
type NotRun struct {
	Line int
	Text string // as written
}

// Explain quotes the text, says that it is not run, and says how to have it run.
func (n NotRun) Explain(id ID) string {
	advice := "check it yourself, or write a command that must pass, alone in backticks"
	if command.Publishes(n.Text) {
		advice = "a check may not commit or push"
	}
	return fmt.Sprintf("task %s has a Verify that will not be run, %s: %s", id, quote(n.Text), advice)
}

func (p *Plan) readVerify(t *Task) {
	for _, f := range t.fields {
		if f.Key != field.VerifyKey {
			continue
		}
		entries, _ := field.Commands(t.doc, f, f.Line == t.Line-1)
		for _, e := range entries {
			expectsFailure := !e.Opening && command.SaysFailure(e.Remark)
			if e.Command == "" || expectsFailure || command.Publishes(e.Command) {
				t.NotRun = append(t.NotRun, NotRun{e.Line + 1, e.Text})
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

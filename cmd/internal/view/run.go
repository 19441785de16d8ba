package view

import (
	"cmp"
	"strings"

	"github.com/notch/notch/cmd/internal/driver"
	"github.com/notch/notch/cmd/internal/view/phrase"
)

// Run sums up a run, with the questions that it leaves.
func Run(t *Text, o *driver.Outcome) {
	t.Line("%s done in %s, with %s.",
		phrase.Count(len(o.Landed), "task"), phrase.Millis(o.Millis), phrase.Count(o.Calls, "agent call"))
	if o.Calls > 0 {
		t.Line("The agents' output: %s", o.Output)
	}
	t.summary(o.Summary)
	if o.Complete {
		t.Line("The plan is complete.")
	}
	each(t, o.Questions, 20, "questions", func(q driver.Question) {
		t.Line("Task %s: %s", q.Task, phrase.Clip(q.Reason, 600))
		t.Line("  %s", q.Fix)
	})
}

// DryRun shows what a run would do.
func DryRun(t *Text, r *driver.DryRunResult) {
	t.Line("Workflow %s, %s at a time. Nothing was started.", r.Workflow, phrase.Count(r.Jobs, "task"))
	t.waves(r.Waves)
	placeholders := strings.NewReplacer("{role}", "a task's own role", "{domain}", "DOMAIN")
	for _, agent := range r.Agents {
		command := cmp.Or(agent.Command, "by that role's name")
		t.Line("%s: %s", placeholders.Replace(agent.Role), phrase.Clip(command, 1000))
	}
}

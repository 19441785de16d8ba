package view

import (
	"github.com/notch/notch/state"
)

// Next shows what there is to do now.
func Next(t *Text, r *state.NextResult) {
	t.diagnostics(r.Diagnostics, 5)
	each(t, r.Active, 8, "in flight", func(task state.Task) {
		if task.Elsewhere {
			t.Line("Taken: %s (%s)", heading(task), statusText(task))
			return
		}
		t.Line("Resume %s (%s)%s", heading(task), statusText(task), tierText(task))
		t.worktree(task)
		if task.Status == state.StatusNeedsHuman {
			t.findings(&task)
		}
	})
	each(t, r.Ready, 5, "ready", func(task state.Task) { t.Line("Ready: %s%s", heading(task), tierText(task)) })
	each(t, r.Manual, 5, "manual", func(manual state.ManualTask) {
		t.Line("For a person, not an agent: %s", heading(manual.Task))
	})
	if len(r.Active)+len(r.Ready) == 0 {
		each(t, r.Blocked, 5, "blocked", t.task)
	}
	if r.Complete && r.Plan != "" {
		t.Line("The plan is complete.")
	}
}

// tierText gives the tier of the task's implementer, where it has one.
func tierText(task state.Task) string {
	if task.Tier == "" {
		return ""
	}
	return ", tier " + string(task.Tier)
}

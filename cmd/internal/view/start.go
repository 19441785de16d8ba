package view

import (
	"github.com/notch/notch/state"
	"github.com/notch/notch/state/task"
)

// Start shows a task that has just been claimed, with all that is needed to work on it.
func Start(t *Text, r *state.Transition) {
	t.Line("Started %s", heading(r.Task))
	if r.Brief != "" {
		t.checks(r.Checks)
		t.sentBack(r.Task)
		t.brief = r.Brief // the brief has the task's text and its folder
		return
	}
	t.taskText(r.Text, 3000, "`notch show "+string(r.Task.ID)+"`")
	t.checks(r.Checks)
	if r.Task.Tier != "" {
		t.Line("Role: %s. Tier: %s, for a complexity of %d.", r.Task.Role, r.Task.Tier, *r.Task.Score)
	}
	if r.Task.SentBackBy != "" {
		t.sentBack(r.Task)
		t.findings(&r.Task)
	}
	if r.Task.Worktree != "" {
		t.Line("Work in %s, and leave the checkbox to notch.", r.Task.Worktree)
	} else {
		t.Line("Work in this checkout, and leave the checkbox to notch.")
	}
}

func (t *Text) sentBack(task state.Task) {
	if task.SentBackBy != "" {
		t.Line("Sent back by %s.", task.SentBackBy)
	}
}

// StartWave shows the tasks that were started together.
func StartWave(t *Text, r *task.StartWaveResult) {
	each(t, r.Tasks, 30, "tasks", func(task state.Task) {
		t.Line("Started %s (stage %s)", heading(task), task.Stage)
		t.worktree(task)
	})
	if r.Brief != "" && len(r.Tasks) > 1 {
		t.Line("This is the brief of %s. Each other task's agent runs `notch brief TASK`.", r.Task.ID)
	}
	t.brief = r.Brief
}

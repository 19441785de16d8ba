package view

import (
	"github.com/notch/notch/cmd/internal/view/phrase"
	"github.com/notch/notch/state/query"
)

// Wait shows a task that `wait` waited for.
func Wait(t *Text, r *query.WaitResult) {
	t.Line("Task %s reached %s.", r.Task.ID, phrase.Words(r.Reached))
	t.task(r.Task)
	t.worktree(r.Task)
}

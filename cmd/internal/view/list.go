package view

import (
	"slices"
	"strings"

	"github.com/notch/notch/state"
	"github.com/notch/notch/state/query"
)

// List shows one line for each task. Where that is too long, finished tasks are left out first.
func List(t *Text, r *query.ListResult, all bool) {
	const most = 60
	tasks := r.Tasks
	finished := 0
	if !all && len(tasks) > most {
		open := slices.DeleteFunc(slices.Clone(tasks), func(t state.Task) bool { return t.Status == state.StatusDone })
		if len(open) > 0 {
			finished = len(tasks) - len(open)
			tasks = open
		}
		tasks = tasks[:min(len(tasks), most)]
	}
	depths := map[state.TaskID]int{}
	for _, task := range tasks {
		if depth, shown := depths[task.Parent]; shown {
			depths[task.ID] = depth + 1
		} else {
			depths[task.ID] = 0
		}
		t.Line("%s%s", strings.Repeat("  ", min(depths[task.ID], 8)), row(task))
	}
	if hidden := len(r.Tasks) - len(tasks); hidden > 0 {
		t.Line("… and %d more, %d of them left out for being done (--all shows them)", hidden, finished)
	}
	t.diagnostics(r.Diagnostics, 5)
}

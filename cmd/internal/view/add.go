package view

import "github.com/notch/notch/state/task"

// Add shows the task that the plan has gained.
func Add(t *Text, r *task.AddResult) { t.Line("Added task %s: %s", r.Task.ID, r.Task.Title) }

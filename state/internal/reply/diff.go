package reply

import (
	"slices"

	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/state/internal/plan"
)

// Diff is a task's diff, as git counts it.
type Diff struct {
	Files   []string `json:"files"`
	Added   int      `json:"lines_added"`
	Removed int      `json:"lines_removed"`
	// Undeclared files changed though the task does not list them, and Untouched
	// ones are listed and did not change. Both are empty when the task lists none.
	Undeclared []string `json:"undeclared,omitempty"`
	Untouched  []string `json:"untouched,omitempty"`
}

// DiffOf sums a task's changes up, and compares them with the files that it lists.
func DiffOf(task *plan.Task, work []git.Change) *Diff {
	d := &Diff{Files: git.Paths(work)}
	for _, change := range work {
		d.Added += change.Added
		d.Removed += change.Removed
		if len(task.Files) > 0 && !task.Declares(change.Path) {
			d.Undeclared = append(d.Undeclared, change.Path)
		}
	}
	for _, declared := range task.Files {
		alone := plan.Task{Files: []string{declared}}
		if !slices.ContainsFunc(d.Files, alone.Declares) {
			d.Untouched = append(d.Untouched, declared)
		}
	}
	return d
}

package state

import (
	"slices"

	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/state/internal/flow"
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

func diffOf(task *plan.Task, work []git.Change) *Diff {
	d := &Diff{Files: paths(work)}
	for _, change := range work {
		d.Added, d.Removed = d.Added+change.Added, d.Removed+change.Removed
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

func paths(changes []git.Change) []string {
	names := make([]string, len(changes))
	for i, change := range changes {
		names[i] = change.Path
	}
	return names
}

// workBetween returns the difference between two commits or trees, less the state files.
func (l *ledger) workBetween(from, to flow.Hash) ([]git.Change, error) {
	work, err := l.repo.home.DiffStat(git.OID(from), git.OID(to))
	isState := stateOf(l.allPlans())
	return withoutState(work, isState), err
}

// uncommitted returns a sorted list, never nil.
func uncommitted(tree git.Checkout) ([]string, error) {
	files, err := tree.Status()
	names := []string{}
	for _, file := range files {
		names = append(names, file.Path)
	}
	slices.Sort(names)
	return names, err
}

// holdsCode reports whether any of the changes is to a file other than a state file.
func holdsCode(changes []git.Change, isState func(path string) bool) bool {
	return slices.ContainsFunc(changes, func(c git.Change) bool { return !isState(c.Path) })
}

// withoutState deletes, in place, the changes to state files.
func withoutState(changes []git.Change, isState func(path string) bool) []git.Change {
	return slices.DeleteFunc(changes, func(c git.Change) bool { return isState(c.Path) })
}

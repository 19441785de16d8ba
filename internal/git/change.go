package git

import "slices"

func Paths(changes []Change) []string {
	names := make([]string, len(changes))
	for i, change := range changes {
		names[i] = change.Path
	}
	return names
}

// HoldsCode reports whether any of the changes is to a file other than a state file.
func HoldsCode(changes []Change, isState func(path string) bool) bool {
	return slices.ContainsFunc(changes, func(c Change) bool { return !isState(c.Path) })
}

// WithoutState deletes, in place, the changes to state files.
func WithoutState(changes []Change, isState func(path string) bool) []Change {
	return slices.DeleteFunc(changes, func(c Change) bool { return isState(c.Path) })
}

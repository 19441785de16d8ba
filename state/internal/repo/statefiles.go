package repo

import (
	"slices"
	"strings"

	"github.com/notch/notch/state/internal/plan"
)

// StateFiles returns the plan's state files and folders.
func StateFiles(l plan.Location) []string {
	return []string{l.File, l.JournalDir(), l.Discoveries(), l.LogDir(), l.ReviewDir()}
}

// StateOf returns a test of whether a path is a state file of one of the plans.
func StateOf(plans []plan.Location) func(path string) bool {
	roots := map[string]bool{}
	for _, location := range plans {
		for _, name := range StateFiles(location) {
			roots[name] = true
		}
	}
	return func(path string) bool {
		for ; !roots[path]; path = path[:strings.LastIndexByte(path, '/')] {
			if !strings.Contains(path, "/") {
				return false
			}
		}
		return true
	}
}

func Among(names []string) func(string) bool {
	return func(name string) bool { return slices.Contains(names, name) }
}

package plan

import (
	"path"
	"strings"

	"github.com/notch/notch/state/internal/plan/item"
)

// Dialect selects a tool's own meaning for plan text that other tools read differently. It never changes a task's ID.
type Dialect uint8

// The dialects.
const (
	Common Dialect = iota
	// Conductor writes "[~]" for a task in progress.
	Conductor
	// Ralph does not wait for the tasks under a heading such as "Optional".
	Ralph
)

// Dialect returns how the plan at this location is read.
func (l Location) Dialect() Dialect {
	switch {
	case isTrack(l.File):
		return Conductor
	case strings.TrimPrefix(path.Base(l.File), "@") == "fix_plan.md":
		return Ralph
	}
	return Common
}

// isTrack reports whether the file is the plan of one of Conductor's tracks, open or archived.
func isTrack(file string) bool {
	shelf := "/" + path.Dir(path.Dir(file))
	return path.Base(file) == "plan.md" &&
		(strings.HasSuffix(shelf, "/conductor/tracks") || strings.HasSuffix(shelf, "/conductor/archive"))
}

// interpret gives the items the meaning that they have in the dialect.
func (d Dialect) interpret(items []item.Item) {
	for i := range items {
		it := &items[i]
		if d == Conductor && it.Mark == Blocked {
			it.Mark = InProgress
		}
		if d == Ralph && it.Section.Is(item.Extras) {
			it.Optional = true
		}
	}
}

// box returns the character between a checkbox's brackets for a mark.
func (d Dialect) box(m Mark) string {
	if d == Conductor && m == InProgress {
		return "~"
	}
	return " -x~"[m : m+1]
}

package flow

import (
	"cmp"
	"slices"

	"github.com/notch/notch/internal/sets"
)

// without returns a new list, since the copies of a task share theirs. It lacks the items that match.
func without[T any](list []T, match func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(list), match)
}

func union[T cmp.Ordered](a, b []T) []T { return sets.Sorted(a, b) }

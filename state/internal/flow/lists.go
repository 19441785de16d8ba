package flow

import (
	"cmp"
	"slices"
)

// The copies of a task share their lists, so these return new ones.

// without returns the list less the items that match.
func without[T any](list []T, match func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(list), match)
}

// union returns what either list holds, sorted, each item once.
func union[T cmp.Ordered](a, b []T) []T {
	all := slices.Concat(a, b)
	slices.Sort(all)
	return slices.Compact(all)
}

// Package sets owns set operations on slices.
package sets

import (
	"cmp"
	"slices"
	"strings"
)

// Of returns a set of the items.
func Of[T comparable](items []T) map[T]bool {
	set := make(map[T]bool, len(items))
	for _, item := range items {
		set[item] = true
	}
	return set
}

// Union returns a, and then the items of b that it lacks. It changes neither.
func Union[T comparable](a, b []T) []T {
	all := slices.Clip(a)
	for _, item := range b {
		if !slices.Contains(all, item) {
			all = append(all, item)
		}
	}
	return all
}

// Sorted returns a new list with the items of all the lists, each once and in order.
func Sorted[T cmp.Ordered](lists ...[]T) []T {
	all := slices.Concat(lists...)
	slices.Sort(all)
	return slices.Compact(all)
}

// Without returns a new list, less the items that match.
func Without[T any](list []T, match func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(list), match)
}

// ContainsFold reports whether the list has the text, in any letter case.
func ContainsFold(list []string, text string) bool {
	return slices.ContainsFunc(list, func(item string) bool { return strings.EqualFold(item, text) })
}

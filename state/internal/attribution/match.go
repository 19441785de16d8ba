// Package attribution says which task of a plan each landing belongs to. A landing belongs to a text, not to an ID, so
// it follows its task through a renumbering and passes to no other. No journal moves, and nothing here does I/O.
package attribution

import (
	"slices"
	"strings"
	"unicode"

	"github.com/agnivade/levenshtein"

	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/plan"
)

// entry is a task as a plan has it, or as a plan or a journal once had it.
type entry struct {
	id    plan.ID
	title string       // bare
	text  flow.Wording // empty for a landing under the first rules, which record only the title
	// closed is true of a ticked task, and of a landing.
	closed bool
	// exactOnly keeps the entry from being paired with one that has another title.
	exactOnly bool
	// partner is the entry on the other side that is the same task.
	partner *entry
	index   int
}

// pair matches each task with the earlier entry that is the same task, trying the most reliable kind of match first.
// Among equally good earlier entries, it takes the first.
func pair(earlier, tasks []*entry) {
	pairBy(earlier, tasks, func(e *entry) string { return keyIf(e.text.Digest != "", e.text.Digest+" "+e.text.Under) })
	pairBy(earlier, tasks, func(e *entry) string { return e.text.Digest })
	pairBy(earlier, tasks, func(e *entry) string { return "title " + e.title })
	reworded := func(e *entry) bool { return e.closed && !e.exactOnly }
	earlier, tasks = unpaired(earlier, reworded), unpaired(tasks, reworded)
	pairSimilarTitles(earlier, tasks)
	pairBy(earlier, tasks, func(e *entry) string { return string(e.id) })
}

func keyIf(condition bool, key string) string {
	if !condition {
		return ""
	}
	return key
}

func unpaired(entries []*entry, wanted func(*entry) bool) []*entry {
	return slices.DeleteFunc(slices.Clone(entries), func(e *entry) bool { return e.partner != nil || !wanted(e) })
}

// pairBy pairs entries that have the same key. An empty key pairs with none.
func pairBy(earlier, tasks []*entry, key func(*entry) string) {
	now := groupBy(tasks, key)
	for k, group := range groupBy(earlier, key) {
		if k != "" && len(now[k]) > 0 {
			pairTwins(group, now[k])
		}
	}
}

func groupBy(entries []*entry, key func(*entry) string) map[string][]*entry {
	groups := map[string][]*entry{}
	for _, e := range entries {
		if e.partner == nil {
			groups[key(e)] = append(groups[key(e)], e)
		}
	}
	return groups
}

// pairTwins pairs entries that are all alike. Where their IDs have shifted, they have kept their order.
func pairTwins(earlier, tasks []*entry) {
	byID := map[plan.ID]*entry{}
	for _, task := range slices.Backward(tasks) {
		byID[task.id] = task
	}
	shifted := len(tasks) > 1 && slices.ContainsFunc(earlier, func(e *entry) bool {
		return byID[e.id] == nil || byID[e.id].closed != e.closed
	})
	for _, e := range earlier {
		if shifted && e.text.Twins+1 == len(tasks) && e.text.Rank >= 0 && e.text.Rank < len(tasks) {
			join(e, tasks[e.text.Rank])
		}
	}
	for _, e := range earlier {
		join(e, byID[e.id])
	}
	for _, closed := range []bool{true, false} {
		pairInOrder(unpaired(earlier, hasMark(closed)), unpaired(tasks, hasMark(closed)))
	}
	all := func(*entry) bool { return true }
	pairInOrder(unpaired(earlier, all), unpaired(tasks, all))
}

func hasMark(closed bool) func(*entry) bool {
	return func(e *entry) bool { return e.closed == closed }
}

func pairInOrder(earlier, tasks []*entry) {
	for i := range min(len(earlier), len(tasks)) {
		join(earlier[i], tasks[i])
	}
}

// join pairs two entries, if both are still free.
func join(earlier, task *entry) {
	if task != nil && earlier.partner == nil && task.partner == nil {
		earlier.partner, task.partner = task, earlier
	}
}

// pairSimilarTitles pairs entries whose titles differ by a typo or a few added words.
func pairSimilarTitles(earlier, tasks []*entry) {
	const mostComparisons = 10_000 // past that, only a task that keeps its ID is known again
	if len(earlier)*len(tasks) > mostComparisons {
		return
	}
	for _, sameID := range []bool{true, false} {
		for _, e := range earlier {
			for _, task := range tasks {
				if (e.id == task.id) == sameID && areSimilar(e.title, task.title) {
					join(e, task)
				}
			}
		}
	}
}

// areSimilar reports whether now is a small edit of old. Titles with different numbers, such as "Part 1" and "Part 2",
// are never similar.
func areSimilar(old, now string) bool {
	const shortest, longest, slip = 5, 300, 2
	if min(len(old), len(now)) < shortest || max(len(old), len(now)) > longest || digits(old) != digits(now) {
		return false
	}
	return strings.Contains(now, old) || len(old) >= 4*slip && levenshtein.ComputeDistance(old, now) <= slip
}

func digits(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsDigit(r) }), " ")
}

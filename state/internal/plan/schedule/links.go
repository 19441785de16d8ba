package schedule

import (
	"slices"

	"github.com/notch/notch/state/internal/plan"
)

// Link says that each task of To waits for every task of From. No parent is in either.
type Link struct {
	From, To []*plan.Task
	// Declared is false for a link that is only implied by the phases, the waves or the order of the document.
	Declared bool
}

// Links returns which tasks wait for which, as if none were done. An implied order that
// follows from other links is left out, so their number is linear in the plan.
// The second result is the tasks in an order that, but for a cycle, has each after all that it waits for.
func Links(p *plan.Plan, u DefaultOrder) ([]Link, []*plan.Task) {
	k := &linker{
		Schedule: Build(p, u, nil, func(*plan.Task) bool { return false }),
		declared: map[*plan.Task]int{}, implied: map[int]int{},
		follower: make([]int, len(p.Tasks)), covers: make([]int, len(p.Tasks)),
	}
	k.floor = make([]int, 1, len(k.open)+1)
	for _, t := range k.order {
		behind, _ := slices.BinarySearch(k.open, k.state(t).after)
		k.linkDeclared(t)
		if behind > k.covers[t.Index] {
			k.linkImplied(t, behind)
		}
		k.covers[t.Index] = max(k.covers[t.Index], behind)
		if k.state(t).open {
			k.floor = append(k.floor, max(k.floor[len(k.floor)-1], behind))
		}
	}
	return slices.DeleteFunc(k.links, func(l Link) bool { return len(l.From) == 0 }), k.order
}

// linker builds the links. Its counts are of required tasks, in the schedule's order.
type linker struct {
	*Schedule
	links    []Link
	declared map[*plan.Task]int // the link from a task that others name
	implied  map[int]int        // the link from the first n tasks
	follower []int              // by task index: the count up to and with the first task that declares it, or 0
	covers   []int              // by task index: it follows the first n tasks
	floor    []int              // by n: one of the first n tasks follows the first floor[n]
}

func (k *linker) linkDeclared(t *plan.Task) {
	for up := t; up != nil; up = up.Parent {
		for _, need := range up.Needs {
			k.linkFrom(need, t)
		}
		if up != t && !up.IsParent() {
			k.linkFrom(up, t)
		}
	}
}

func (k *linker) linkFrom(need, t *plan.Task) {
	i, known := k.declared[need]
	if !known {
		i = len(k.links)
		k.declared[need] = len(k.links)
		k.links = append(k.links, Link{From: k.appendRequired(nil, need), Declared: true})
	}
	link := &k.links[i]
	if len(link.To) == 0 || link.To[len(link.To)-1] != t {
		link.To = append(link.To, t)
	}
	for _, from := range link.From {
		k.covers[t.Index] = max(k.covers[t.Index], k.covers[from.Index])
		if k.follower[from.Index] == 0 && k.state(t).open {
			k.follower[from.Index] = len(k.floor)
		}
	}
}

// appendRequired appends t, or for a parent the required tasks under it.
func (k *linker) appendRequired(list []*plan.Task, t *plan.Task) []*plan.Task {
	if !t.IsParent() && k.state(t).open {
		return append(list, t)
	}
	for _, child := range t.Children {
		list = k.appendRequired(list, child)
	}
	return list
}

// linkImplied makes t wait for the first n tasks. It links t only to those of them that no other of the n waits for,
// since the rest follow.
func (k *linker) linkImplied(t *plan.Task, n int) {
	i, known := k.implied[n]
	if !known {
		var last []*plan.Task
		for _, at := range k.open[k.floor[n]:n] {
			if follower := k.follower[k.order[at].Index]; follower == 0 || follower > n {
				last = append(last, k.order[at])
			}
		}
		i = len(k.links)
		k.implied[n] = len(k.links)
		k.links = append(k.links, Link{From: last})
	}
	k.links[i].To = append(k.links[i].To, t)
}

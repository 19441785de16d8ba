package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// sortTasks sorts the tasks that can be started by phase, wave and position in the document, except that each follows
// its declared dependencies. Every other kind of waiting is only for tasks that come earlier in this order, so the
// schedule cannot deadlock.
func (p *Plan) sortTasks() {
	work := make([]*Task, 0, len(p.Tasks))
	closer := make([]*Task, len(p.Phases)) // the last review of each phase
	several := false
	for _, t := range p.Tasks {
		if t.isParent {
			continue
		}
		work = append(work, t)
		if t.PhaseReview() {
			several = several || closer[t.PhaseIndex] != nil
			closer[t.PhaseIndex] = t
		}
	}
	p.Sorted = (&walker{Plan: p}).sorted(work, func(t *Task) bool { return closer[t.PhaseIndex] == t })
	p.ReviewsLast = p.Sorted
	if several {
		p.ReviewsLast = (&walker{Plan: p, quiet: true}).sorted(work, (*Task).PhaseReview)
	}
}

// sorted returns the tasks in order, with the tasks that close a phase as late in it as they can go.
func (w *walker) sorted(work []*Task, closes func(*Task) bool) []*Task {
	rank := func(t *Task) int {
		if closes(t) {
			return MaxBytes
		}
		return t.Wave
	}
	slices.SortFunc(work, func(a, b *Task) int {
		return cmp.Or(a.PhaseIndex-b.PhaseIndex, rank(a)-rank(b), a.Index-b.Index)
	})
	w.depth = make([]int32, 2*len(w.Tasks))
	w.walked = make([]*Task, 0, len(work))
	for _, t := range work {
		w.walk(node{t, true})
	}
	// This sort changes the order only if a task depends on a later phase, which is an error.
	slices.SortStableFunc(w.walked, func(a, b *Task) int { return cmp.Compare(a.PhaseIndex, b.PhaseIndex) })
	return w.walked
}

// node is the start or end of a task. With both as nodes of the graph, a
// dependency on or of a parent is one edge, however many children it has.
type node struct {
	task *Task
	end  bool
}

func (m node) index() int {
	if m.end {
		return 2*m.task.Index + 1
	}
	return 2 * m.task.Index
}

// predecessor returns the nth node that must come before m. The node's task is nil where that edge does not apply, and
// ok is false when n is past the last edge.
func (m node) predecessor(n int) (prior node, ok bool) {
	t := m.task
	switch {
	case m.end && n == 0:
		return node{t, false}, true
	case m.end && n <= len(t.Children):
		if child := t.Children[n-1]; child.RequiredByParent() {
			return node{child, true}, true
		}
		return node{}, true
	case !m.end && n == 0:
		return node{t.Parent, t.Parent != nil && !t.Parent.isParent}, true
	case !m.end && n <= len(t.Needs):
		return node{t.Needs[n-1], true}, true
	}
	return node{}, false
}

// walker is a depth-first search with a stack of its own, as a chain of
// dependencies may be as long as the plan.
type walker struct {
	*Plan
	quiet  bool // the cycles are reported already
	walked []*Task
	stack  []visit
	depth  []int32 // by node: 0 before its visit, its height on the stack during it, then -1
	clean  int     // the stack above this height is in no reported cycle
}

type visit struct {
	node
	edge int
}

func (w *walker) walk(from node) {
	w.push(from)
	for len(w.stack) > 0 {
		top := &w.stack[len(w.stack)-1]
		prior, ok := top.predecessor(top.edge)
		top.edge++
		if ok {
			w.push(prior)
			continue
		}
		if top.end && !top.task.isParent {
			w.walked = append(w.walked, top.task)
		}
		w.depth[top.index()] = -1
		w.stack = w.stack[:len(w.stack)-1]
		w.clean = min(w.clean, len(w.stack))
	}
}

func (w *walker) push(m node) {
	if m.task == nil {
		return
	}
	switch height := int(w.depth[m.index()]); {
	case height == 0:
		w.stack = append(w.stack, visit{node: m})
		w.depth[m.index()] = int32(len(w.stack))
	case height > w.clean && !w.quiet:
		w.reportCycle(w.stack[height-1:])
		w.clean = len(w.stack)
	}
}

func (w *walker) reportCycle(visits []visit) {
	const maxShown = 20
	var cycle []*Task
	for _, v := range visits {
		cycle = append(cycle, v.task)
	}
	cycle = slices.Compact(cycle)
	if len(cycle) > 1 && cycle[0] == cycle[len(cycle)-1] {
		cycle = cycle[:len(cycle)-1]
	}
	first := slices.MinFunc(cycle, func(a, b *Task) int { return cmp.Compare(a.Index, b.Index) })
	at := slices.Index(cycle, first)
	var path []string
	for _, t := range slices.Concat(cycle[at:], cycle[:at]) {
		path = append(path, string(t.ID))
	}
	subject := strings.Join(slices.Sorted(slices.Values(path)), " ")
	if len(path) > maxShown {
		path = append(path[:maxShown], fmt.Sprintf("(%d more)", len(path)-maxShown))
	}
	w.report(first.Line, CodeCycle, subject, fmt.Sprintf(
		"dependency cycle %s -> %s: drop one of these dependencies", strings.Join(path, " -> "), first.ID))
}

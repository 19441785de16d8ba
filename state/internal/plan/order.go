package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// arrange puts the tasks that can be started in one line: by phase, wave and
// place in the document, except that each follows its declared dependencies.
// Every other kind of waiting looks back along this line, so it cannot deadlock.
func (p *Plan) arrange() {
	work := make([]*Task, 0, len(p.Tasks))
	closer := make([]*Task, len(p.phases)) // the last review of each phase
	several := false
	for _, t := range p.Tasks {
		if t.isParent {
			continue
		}
		if work = append(work, t); t.PhaseReview() {
			several = several || closer[t.phase] != nil
			closer[t.phase] = t
		}
	}
	p.order = (&walker{Plan: p}).line(work, func(t *Task) bool { return closer[t.phase] == t })
	if p.reviewed = p.order; several {
		p.reviewed = (&walker{Plan: p, quiet: true}).line(work, (*Task).PhaseReview)
	}
}

// line returns the work in order, with the tasks that close a phase as late in it as they can go.
func (w *walker) line(work []*Task, closes func(*Task) bool) []*Task {
	rank := func(t *Task) int {
		if closes(t) {
			return MaxBytes
		}
		return t.wave
	}
	slices.SortFunc(work, func(a, b *Task) int {
		return cmp.Or(a.phase-b.phase, rank(a)-rank(b), a.index-b.index)
	})
	w.depth, w.walked = make([]int32, 2*len(w.Tasks)), make([]*Task, 0, len(work))
	for _, t := range work {
		w.walk(moment{t, true})
	}
	// Only a dependency on a later phase, which is an error, gives this sort work to do.
	slices.SortStableFunc(w.walked, func(a, b *Task) int { return cmp.Compare(a.phase, b.phase) })
	return w.walked
}

// moment is the start or end of a task. With both as nodes of the graph, a
// dependency on or of a parent is one edge, however many children it has.
type moment struct {
	task *Task
	end  bool
}

func (m moment) index() int {
	if m.end {
		return 2*m.task.index + 1
	}
	return 2 * m.task.index
}

// before returns the nth moment that must precede m. Its task is nil where that
// edge does not apply, and ok is false past the last.
func (m moment) before(n int) (prior moment, ok bool) {
	t := m.task
	switch {
	case m.end && n == 0:
		return moment{t, false}, true
	case m.end && n <= len(t.Children):
		if child := t.Children[n-1]; child.counts() {
			return moment{child, true}, true
		}
		return moment{}, true
	case !m.end && n == 0:
		return moment{t.Parent, t.Parent != nil && !t.Parent.isParent}, true
	case !m.end && n <= len(t.needs):
		return moment{t.needs[n-1], true}, true
	}
	return moment{}, false
}

// walker is a depth-first search with a stack of its own, as a chain of
// dependencies may be as long as the plan.
type walker struct {
	*Plan
	quiet  bool // the cycles are reported already
	walked []*Task
	stack  []visit
	depth  []int32 // by moment: 0 before its visit, its height on the stack during it, then -1
	clean  int     // the stack above this height is in no reported cycle
}

type visit struct {
	moment
	edge int
}

func (w *walker) walk(from moment) {
	w.push(from)
	for len(w.stack) > 0 {
		top := &w.stack[len(w.stack)-1]
		prior, ok := top.before(top.edge)
		if top.edge++; ok {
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

func (w *walker) push(m moment) {
	if m.task == nil {
		return
	}
	switch height := int(w.depth[m.index()]); {
	case height == 0:
		w.stack = append(w.stack, visit{moment: m})
		w.depth[m.index()] = int32(len(w.stack))
	case height > w.clean && !w.quiet:
		w.reportCycle(w.stack[height-1:])
		w.clean = len(w.stack)
	}
}

func (w *walker) reportCycle(visits []visit) {
	const mostShown = 20
	var cycle []*Task
	for _, v := range visits {
		cycle = append(cycle, v.task)
	}
	if cycle = slices.Compact(cycle); len(cycle) > 1 && cycle[0] == cycle[len(cycle)-1] {
		cycle = cycle[:len(cycle)-1]
	}
	first := slices.MinFunc(cycle, func(a, b *Task) int { return cmp.Compare(a.index, b.index) })
	at := slices.Index(cycle, first)
	var path []string
	for _, t := range slices.Concat(cycle[at:], cycle[:at]) {
		path = append(path, string(t.ID))
	}
	subject := strings.Join(slices.Sorted(slices.Values(path)), " ")
	if len(path) > mostShown {
		path = append(path[:mostShown], fmt.Sprintf("(%d more)", len(path)-mostShown))
	}
	w.report(first.Line, CodeCycle, subject, fmt.Sprintf(
		"dependency cycle %s -> %s: drop one of these dependencies", strings.Join(path, " -> "), first.ID))
}

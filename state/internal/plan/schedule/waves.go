package schedule

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"github.com/notch/notch/state/internal/plan"
)

// Waves returns the required tasks that are not done, parents aside, in layers:
// each can run once the layers before it have landed. Blocked tasks and those in
// flight keep their places. No layer holds two tasks that share a file, and a
// cycle is cut at one of its edges.
func (s *Schedule) Waves() [][]*plan.Task {
	p := s.plan
	l := layering{ends: make([]int, len(p.Tasks)), starts: make([]int, len(p.Tasks)), claims: fileClaims{}}
	var waves [][]*plan.Task
	depth := make([]int, len(s.order)+1) // the number of layers that the tasks before each position fill
	for at, t := range s.order {
		if st := s.state(t); st.open {
			n := l.place(t, max(depth[st.after], l.start(t)), len(waves))
			if n == len(waves) {
				waves = append(waves, nil)
			}
			waves[n] = append(waves[n], t)
		}
		depth[at+1] = len(waves)
	}
	for _, wave := range waves {
		slices.SortFunc(wave, func(a, b *plan.Task) int { return cmp.Compare(a.Index, b.Index) })
	}
	return waves
}

// WaveNumbers returns the wave, from 1, of every required task but the parents, as
// Waves would give it if none were done. No mark or block changes a task's number.
func WaveNumbers(p *plan.Plan, u DefaultOrder) map[plan.ID]int {
	numbers := make(map[plan.ID]int, len(p.Sorted))
	n := 0
	for _, wave := range Build(p, u, nil, func(*plan.Task) bool { return false }).Waves() {
		// In document order a review in mid-phase holds nothing back, and may share its wave.
		work := slices.DeleteFunc(slices.Clone(wave), (*plan.Task).PhaseReview)
		if len(work) > 0 {
			n++
		}
		for _, t := range work {
			numbers[t.ID] = n
		}
		for _, t := range wave {
			if t.PhaseReview() {
				n++
				numbers[t.ID] = n
			}
		}
	}
	return numbers
}

// layering assigns tasks to layers, which count from 0.
type layering struct {
	ends   []int // by task index: the first layer after it and its children
	starts []int // by task index: one more than its start, or 0 until that is known
	claims fileClaims
}

// start returns the first layer after the dependencies of t and its ancestors.
func (l *layering) start(t *plan.Task) int {
	if t == nil {
		return 0
	}
	if l.starts[t.Index] == 0 {
		n := l.start(t.Parent)
		for _, d := range t.Needs {
			n = max(n, l.ends[d.Index])
		}
		l.starts[t.Index] = n + 1
	}
	return l.starts[t.Index] - 1
}

// place puts t in the first layer from n on in which its files are free. It
// tries only a few before it opens a new one, which keeps the work linear.
func (l *layering) place(t *plan.Task, n, layers int) int {
	const maxTries = 16
	for tries := 1; n < layers; tries++ {
		if holder, _ := l.claims.conflict(t, n); holder == nil {
			break
		}
		n++
		if tries == maxTries {
			n = layers
		}
	}
	l.claims.add(t, n)
	for up := t; up != nil && l.ends[up.Index] <= n; up = up.Parent {
		l.ends[up.Index] = n + 1
	}
	return n
}

// fileClaims records which tasks declare a path in a layer. Two holders of each are
// enough to always find one other than the task that asks.
type fileClaims map[fileClaim][2]*plan.Task

type fileClaim struct {
	path   string
	layer  int
	inside bool // something inside the folder is declared
}

func (c fileClaims) add(t *plan.Task, layer int) {
	hold := func(key fileClaim) {
		if holders := c[key]; holders[0] != t {
			c[key] = [2]*plan.Task{t, holders[0]}
		}
	}
	for _, file := range t.Files {
		hold(fileClaim{file, layer, false})
		for folder := range folders(file) {
			hold(fileClaim{folder, layer, true})
		}
	}
}

// conflict returns another task that declares one of t's files, a folder around
// it or a file inside it, and that file of t's.
func (c fileClaims) conflict(t *plan.Task, layer int) (holder *plan.Task, file string) {
	other := func(key fileClaim) *plan.Task {
		holders := c[key]
		if holders[0] == t {
			return holders[1]
		}
		return holders[0]
	}
	for _, file := range t.Files {
		holder = cmp.Or(other(fileClaim{file, layer, false}), other(fileClaim{file, layer, true}))
		for folder := range folders(file) {
			holder = cmp.Or(holder, other(fileClaim{folder, layer, false}))
		}
		if holder != nil {
			return holder, file
		}
	}
	return nil, ""
}

// folders yields the folders around a path, each ending in "/".
func folders(file string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for file != "" {
			file = file[:strings.LastIndexByte(file[:len(file)-1], '/')+1]
			if file != "" && !yield(file) {
				return
			}
		}
	}
}

package schedule

import (
	"slices"

	"github.com/notch/notch/state/internal/plan"
)

// Dependants returns, in document order and without parents, the tasks that directly or indirectly declare a wait for
// id: by naming it, one of its parents or its phase, or by being in a later wave of the graph. The mark of id is
// ignored. A task that is done waits for nothing, and no task waits for an optional one.
func Dependants(p *plan.Plan, id plan.ID) []*plan.Task {
	root := p.Task(id)
	if root == nil {
		return nil
	}
	inside := make([]bool, len(p.Tasks)) // root, and the tasks that it is not done without
	for _, t := range p.Tasks[root.Index:] {
		inside[t.Index] = t == root || t.RequiredByParent() && inside[t.Parent.Index]
	}
	s := holdTracker{holds: make([]bool, len(p.Tasks)), needsHeld: make(map[*plan.Task]bool), phases: []int{0}}
	var found []*plan.Task
	for _, t := range p.Sorted { // each comes after all that it waits for
		s.enter(t.PhaseIndex)
		switch {
		case inside[t.Index]:
			s.hold(t)
		case t.Mark != plan.Done && s.reaches(t):
			s.hold(t)
			found = append(found, t)
		}
	}
	slices.SortFunc(found, func(a, b *plan.Task) int { return a.Index - b.Index })
	return found
}

// holdTracker records, while walking the plan's order, which tasks cannot finish until a given task has.
type holdTracker struct {
	holds     []bool              // by task index: it cannot finish, or for a parent a task under it cannot
	needsHeld map[*plan.Task]bool // of the parents seen: it or an ancestor needs a task that holds
	phases    []int               // by phase: how many of the phases before it hold
	phaseHeld bool                // the current phase holds
	firstWave int                 // the earliest wave that holds in the current phase
}

func (s *holdTracker) enter(phase int) {
	for len(s.phases) <= phase {
		n := s.phases[len(s.phases)-1]
		if s.phaseHeld {
			n++
		}
		s.phases = append(s.phases, n)
		s.phaseHeld = false
	}
}

func (s *holdTracker) hold(t *plan.Task) {
	if t.Optional {
		return
	}
	if !s.phaseHeld || t.Wave < s.firstWave {
		s.phaseHeld = true
		s.firstWave = t.Wave
	}
	s.holds[t.Index] = true
	for ; t.RequiredByParent() && !s.holds[t.Parent.Index]; t = t.Parent {
		s.holds[t.Parent.Index] = true
	}
}

func (s *holdTracker) reaches(t *plan.Task) bool {
	return s.needsHolder(t) || t.InGraph && s.phaseHeld && s.firstWave < t.Wave ||
		s.phases[t.NeedsPhases.From] < s.phases[t.NeedsPhases.To]
}

func (s *holdTracker) needsHolder(t *plan.Task) bool {
	if t == nil {
		return false
	}
	held, known := s.needsHeld[t]
	if !known {
		held = s.needsHolder(t.Parent) || slices.ContainsFunc(t.Needs, func(d *plan.Task) bool {
			return s.holds[d.Index]
		})
		if len(t.Children) > 0 {
			s.needsHeld[t] = held
		}
	}
	return held
}

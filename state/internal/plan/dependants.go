package plan

import "slices"

// Dependants returns the tasks, in document order and parents aside, that wait
// for id by declaration, directly or through others: by naming it, a parent of
// it or its phase, or by a later wave of the graph. The mark of id does not
// matter. A task that is done waits for nothing, and an optional one holds nothing back.
func (p *Plan) Dependants(id ID) []*Task {
	root := p.byID[id]
	if root == nil {
		return nil
	}
	inside := make([]bool, len(p.Tasks)) // root, and the tasks that it is not done without
	for _, t := range p.Tasks[root.index:] {
		inside[t.index] = t == root || t.requiredByParent() && inside[t.Parent.index]
	}
	s := holdTracker{holds: make([]bool, len(p.Tasks)), needsHeld: make(map[*Task]bool), phases: []int{0}}
	var found []*Task
	for _, t := range p.order { // each comes after all that it waits for
		s.enter(t.phase)
		switch {
		case inside[t.index]:
			s.hold(t)
		case t.Mark != Done && s.reaches(t):
			s.hold(t)
			found = append(found, t)
		}
	}
	slices.SortFunc(found, func(a, b *Task) int { return a.index - b.index })
	return found
}

// holdTracker tracks which tasks one task holds back, along the plan's order.
type holdTracker struct {
	holds     []bool         // by task index: it cannot finish, or for a parent a task under it cannot
	needsHeld map[*Task]bool // of the parents seen: it or an ancestor needs a task that holds
	phases    []int          // by phase: how many of the phases before it hold
	phaseHeld bool           // the current phase holds
	firstWave int            // the earliest wave that holds in the current phase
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

func (s *holdTracker) hold(t *Task) {
	if t.Optional {
		return
	}
	if !s.phaseHeld || t.wave < s.firstWave {
		s.phaseHeld = true
		s.firstWave = t.wave
	}
	for s.holds[t.index] = true; t.requiredByParent() && !s.holds[t.Parent.index]; t = t.Parent {
		s.holds[t.Parent.index] = true
	}
}

func (s *holdTracker) reaches(t *Task) bool {
	return s.needsHolder(t) || t.inGraph && s.phaseHeld && s.firstWave < t.wave ||
		s.phases[t.needsPhases.from] < s.phases[t.needsPhases.to]
}

func (s *holdTracker) needsHolder(t *Task) bool {
	if t == nil {
		return false
	}
	held, known := s.needsHeld[t]
	if !known {
		held = s.needsHolder(t.Parent) || slices.ContainsFunc(t.needs, func(d *Task) bool { return s.holds[d.index] })
		if len(t.Children) > 0 {
			s.needsHeld[t] = held
		}
	}
	return held
}

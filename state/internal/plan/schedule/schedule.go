// Package schedule says which tasks of a plan can start, what the others wait for, and in which waves they run.
package schedule

import (
	"slices"

	"github.com/notch/notch/state/internal/plan"
)

// DefaultOrder says how a plan that declares no dependencies is ordered.
type DefaultOrder string

// The orders of a plan that declares no dependencies.
const (
	InDocumentOrder DefaultOrder = "document" // each task waits for all before it
	WholePhase      DefaultOrder = "phase"    // a phase's tasks go together
)

// WaitKind is a reason why a task cannot start.
type WaitKind string

// The reasons to wait.
const (
	WaitDependency WaitKind = "dependency" // a declared dependency, an earlier wave or a parent
	WaitPhase      WaitKind = "phase"      // an earlier phase, or for a review its own
	WaitOrder      WaitKind = "order"      // the tasks before it
	WaitFile       WaitKind = "file"       // a task in flight that declares the same file
)

// Wait says why a task cannot start now.
type Wait struct {
	Kind WaitKind
	On   []*plan.Task // at least one and at most ten, the nearest cause first
	File string       // for WaitFile
}

const maxCauses = 10

// Schedule is the order of a plan's tasks, given their marks and which are in flight.
type Schedule struct {
	plan       *plan.Plan
	order      []*plan.Task // a position is an index in this list
	states     []state      // by task index
	phaseStart []int        // the position at which each phase starts, and at which the last ends
	open       []int        // the positions of the required tasks that are not done
	active     []int        // those of them that are not blocked
	claims     fileClaims   // the files of the tasks in flight
}

type state struct {
	open     bool // it holds its dependants back; for a parent, a task under it does
	blocked  bool // itself or by an ancestor
	inFlight bool
	heldBy   *plan.Task // the nearest of itself and its ancestors that has an open dependency
	// The task waits for the unblocked tasks before position after, and for all the tasks at the positions in strict,
	// blocked or not.
	after  int
	strict plan.Interval
}

// New orders the plan. inFlight names the tasks that are in progress according to their journals. A "[-]" task that is
// not among them has no owner, and is ready like a pending one.
func New(p *plan.Plan, u DefaultOrder, inFlight []plan.ID) *Schedule {
	return Build(p, u, inFlight, func(t *plan.Task) bool { return t.Mark == plan.Done })
}

// Build is New with another rule for which tasks are done.
func Build(p *plan.Plan, u DefaultOrder, inFlight []plan.ID, done func(*plan.Task) bool) *Schedule {
	s := &Schedule{plan: p, order: p.Sorted, states: make([]state, len(p.Tasks)), claims: fileClaims{}}
	if u == WholePhase {
		s.order = p.ReviewsLast
	}
	for _, t := range slices.Backward(p.Tasks) {
		st := s.state(t)
		st.open = st.open || !t.IsParent() && !t.Optional && !done(t)
		if st.open && t.RequiredByParent() {
			s.state(t.Parent).open = true
		}
	}
	for _, t := range p.Tasks {
		st := s.state(t)
		st.blocked = t.Blocked
		if t.Parent != nil {
			st.blocked = t.Blocked || s.state(t.Parent).blocked
			st.heldBy = s.state(t.Parent).heldBy
		}
		if slices.ContainsFunc(t.Needs, func(d *plan.Task) bool { return s.state(d).open }) {
			st.heldBy = t
		}
	}
	for _, id := range inFlight {
		if t := p.Task(id); t != nil && !s.state(t).inFlight {
			s.state(t).inFlight = true
			s.claims.add(t, 0)
		}
	}
	s.open = make([]int, 0, len(s.order))
	s.active = make([]int, 0, len(s.order))
	s.setWaits(u)
	return s
}

func (s *Schedule) state(t *plan.Task) *state { return &s.states[t.Index] }

// setWaits works out which of the tasks before it each task waits for.
func (s *Schedule) setWaits(u DefaultOrder) {
	p := s.plan
	var phase, wave, run int // where the current phase, wave and run of [P] tasks start
	reviewed := 0            // the position after the latest review that runs alone
	for at, t := range s.order {
		for len(s.phaseStart) <= t.PhaseIndex {
			s.phaseStart = append(s.phaseStart, at)
			phase = at
			wave = at
			run = at
		}
		if t.Wave != s.order[wave].Wave {
			wave = at
		}
		st := s.state(t)
		switch {
		case t.UnclearNeeds:
			st.after = at
			st.strict = plan.Interval{From: 0, To: at}
		case t.PhaseReview():
			st.after = at
			st.strict = plan.Interval{From: phase, To: at}
		case t.InGraph:
			st.after = wave
			st.strict = plan.Interval{From: phase, To: wave}
		case t.DeclaresNeeds:
			st.after = phase
		case !p.HasWaveGraph && t.Parallel:
			st.after = run
		case !p.HasWaveGraph && !p.HasParallel && (p.DeclaresNeeds || u == WholePhase):
			st.after = phase
		default:
			st.after = at
		}
		st.after = max(st.after, reviewed)
		if u == WholePhase && !t.Optional && t.PhaseReview() {
			reviewed = at + 1
		}
		if !t.Parallel && !t.Optional {
			run = at + 1
		}
		if st.open {
			s.open = append(s.open, at)
			if !st.blocked {
				s.active = append(s.active, at)
			}
		}
	}
	for len(s.phaseStart) <= len(p.Phases) {
		s.phaseStart = append(s.phaseStart, len(s.order))
	}
}

// Ready returns the tasks that can start now, in document order: no parents, no
// optional, blocked, done or in-flight tasks, and none that shares a file with
// a task in flight.
func (s *Schedule) Ready() []*plan.Task {
	var ready []*plan.Task
	for _, t := range s.plan.Tasks {
		st := s.state(t)
		if !st.open || t.IsParent() || st.blocked || st.inFlight || st.heldBy != nil {
			continue
		}
		if kind, _ := s.waitsByPlace(t); kind != "" {
			continue
		}
		if holder, _ := s.claims.conflict(t, 0); holder == nil {
			ready = append(ready, t)
		}
	}
	return ready
}

// Wait says why t cannot start now. It ignores t's own mark and whether t is in
// flight, and answers for optional tasks too. A parent waits for its children.
func (s *Schedule) Wait(t *plan.Task) (w Wait, waiting bool) {
	if on := s.dependencies(t); len(on) > 0 {
		return Wait{Kind: WaitDependency, On: on}, true
	}
	if t.IsParent() {
		return Wait{}, false
	}
	if kind, positions := s.waitsByPlace(t); kind != "" {
		w.Kind = kind
		for _, at := range slices.Backward(positions[max(0, len(positions)-maxCauses):]) {
			w.On = append(w.On, s.order[at])
		}
		return w, true
	}
	if holder, file := s.claims.conflict(t, 0); holder != nil {
		return Wait{Kind: WaitFile, On: []*plan.Task{holder}, File: file}, true
	}
	return Wait{}, false
}

// dependencies returns the open tasks that t waits for by declaration or descent.
func (s *Schedule) dependencies(t *plan.Task) []*plan.Task {
	var on []*plan.Task
	if t.IsParent() {
		on = s.appendOpen(on, t)
	}
	if holder := s.state(t).heldBy; holder != nil {
		for _, d := range holder.Needs {
			on = s.appendOpen(on, d)
		}
	}
	for up := t.Parent; up != nil && len(on) < maxCauses; up = up.Parent {
		if (up.Blocked || !up.IsParent() && up.Mark != plan.Done) && !slices.Contains(on, up) {
			on = append(on, up)
		}
	}
	return on
}

// appendOpen appends t if it is open, or for a parent the open tasks under it.
func (s *Schedule) appendOpen(on []*plan.Task, t *plan.Task) []*plan.Task {
	if len(on) == maxCauses || !s.state(t).open || slices.Contains(on, t) {
		return on
	}
	if !t.IsParent() {
		return append(on, t)
	}
	for _, child := range t.Children {
		on = s.appendOpen(on, child)
	}
	return on
}

// waitsByPlace returns the positions of the open tasks that t waits for because of its phase, wave or position, and the
// reason. The kind is "" when there are none.
func (s *Schedule) waitsByPlace(t *plan.Task) (WaitKind, []int) {
	st := s.state(t)
	start := s.phaseStart[t.PhaseIndex]
	if on := within(s.active, plan.Interval{From: 0, To: start}); len(on) > 0 {
		return WaitPhase, on
	}
	needed := plan.Interval{From: s.phaseStart[t.NeedsPhases.From], To: s.phaseStart[t.NeedsPhases.To]}
	if on := within(s.open, needed); len(on) > 0 {
		return WaitPhase, on
	}
	switch on := within(s.open, st.strict); {
	case len(on) == 0:
	case t.UnclearNeeds:
		return WaitOrder, on
	case t.PhaseReview():
		return WaitPhase, on
	default:
		return WaitDependency, on
	}
	if on := within(s.active, plan.Interval{From: start, To: st.after}); len(on) > 0 {
		return WaitOrder, on
	}
	return "", nil
}

// within returns the part of the sorted positions that lies in at.
func within(positions []int, at plan.Interval) []int {
	from, _ := slices.BinarySearch(positions, at.From)
	n, _ := slices.BinarySearch(positions[from:], at.To)
	return positions[from : from+n]
}

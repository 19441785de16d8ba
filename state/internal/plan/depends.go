package plan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/notch/notch/state/internal/lex"
	"github.com/notch/notch/state/internal/plan/field"
	"github.com/notch/notch/state/internal/plan/taskid"
)

// maxExpanded bounds the total number of tasks that a plan's ranges expand to, which could otherwise grow with the
// square of the number of tasks.
const maxExpanded = 20 * MaxTasks

// resolver turns dependency values into edges between tasks.
type resolver struct {
	*Plan
	values   taskid.Reader
	folded   map[string]*Task // by normalized ID; built on first use
	families map[string]bool
	phaseAt  map[string]int
	neededBy []*Task // by index: the last task that came to need it
	expanded int

	spareNeeds slicePool[*Task]
	spareIDs   slicePool[ID]
}

func (p *Plan) readDependencies() {
	for _, t := range slices.Backward(p.Tasks) {
		t.lastPhase = max(t.lastPhase, t.PhaseIndex)
		if t.RequiredByParent() {
			t.Parent.lastPhase = max(t.Parent.lastPhase, t.lastPhase)
		}
	}
	r := resolver{Plan: p, neededBy: make([]*Task, len(p.Tasks))}
	for _, t := range p.Tasks {
		if up := t.Parent; up != nil {
			t.DeclaresNeeds = up.DeclaresNeeds
			t.UnclearNeeds = up.UnclearNeeds
			t.NeedsPhases = up.NeedsPhases
		}
		for _, f := range t.fields {
			if f.NamesDependencies() {
				r.resolve(t, f)
			}
		}
	}
}

func (r *resolver) resolve(t *Task, f field.Field) {
	refs, readable := r.values.Read(f.Value)
	if t.Needs == nil && t.DependsOn == nil && len(refs) > 0 {
		t.Needs = r.spareNeeds.take(len(refs))
		t.DependsOn = r.spareIDs.take(len(refs))
	}
	for _, ref := range refs {
		if ref.Phase {
			readable = r.needPhase(t, f, ref) && readable
		} else {
			readable = r.needTasks(t, f, ref) && readable
		}
	}
	if readable {
		if f.Key != field.DependsKey {
			t.DeclaresNeeds = true
			r.DeclaresNeeds = true
		}
		return
	}
	t.UnclearNeeds = true
	r.report(f.Line+1, CodeUnreadableDependency, string(t.ID), fmt.Sprintf(
		`cannot read the dependencies %s, so task %s waits for every task before it: `+
			`list task IDs, as in "1.1, 1.3", or write "None"`,
		Quote(f.Value), t.ID))
}

// needTasks makes t depend on the tasks that ref names. It returns false if ref turns out not to refer to tasks.
func (r *resolver) needTasks(t *Task, f field.Field, ref taskid.Reference) bool {
	name := ref.Name
	through := ref.Through
	first := r.lookup(name)
	if first == nil && through == "" {
		name, through = taskid.CutRange(name)
		if through != "" {
			first = r.lookup(name)
		}
	}
	last := first
	if through != "" {
		last = r.rangeEnd(name, through)
	}
	switch {
	case ref.InProse && (first == nil || last == nil || last.Index >= t.Index || t.isUnder(last)):
		return false
	case first == nil:
		return r.reportUnknown(t, f, name)
	case last == nil:
		return r.reportUnknown(t, f, through)
	case first == last:
		r.need(t, f, first)
		return true
	default:
		return r.needRange(t, f, first, last)
	}
}

// rangeEnd finds the last task of a range, which may be cut short: "3.41-45", "T001-005".
func (r *resolver) rangeEnd(first, last string) *Task {
	if _, rest := lex.CutDigits(last); rest == "" {
		if t := r.lookup(strings.TrimRight(first, lex.Digits) + last); t != nil {
			return t
		}
	}
	return r.lookup(last)
}

// needRange adds the tasks from first through last: those at the depth of its
// ends, and any between them that have no children.
func (r *resolver) needRange(t *Task, f field.Field, first, last *Task) bool {
	size := last.Index - first.Index
	if size < 0 || r.expanded+size > maxExpanded {
		return false
	}
	r.expanded += size
	for _, d := range r.Tasks[first.Index : last.Index+1] {
		covered := d.Parent != nil && r.neededBy[d.Parent.Index] == t && d.Parent.Index >= first.Index
		if d == last || !covered && !last.isUnder(d) {
			r.need(t, f, d)
		}
	}
	return true
}

func (r *resolver) need(t *Task, f field.Field, d *Task) {
	if r.neededBy[d.Index] == t {
		return
	}
	r.neededBy[d.Index] = t
	t.DependsOn = append(t.DependsOn, d.ID)
	if d.isUnder(t) { // a parent waits for its children anyway
		return
	}
	t.Needs = append(t.Needs, d)
	if d.lastPhase > t.PhaseIndex {
		r.report(f.Line+1, CodeLaterPhase, string(t.ID)+" -> "+string(d.ID), fmt.Sprintf(
			"task %s depends on %s, which is in the later phase %s: move one of them, or drop the dependency",
			t.ID, d.ID, r.Phases[d.lastPhase]))
	}
}

// reportUnknown reports name as an unknown ID if it looks meant as one, and returns whether it did. Under a key such as
// "Dependencies", S3 or OAuth2 more likely names a product.
func (r *resolver) reportUnknown(t *Task, f field.Field, name string) bool {
	id := ID(name)
	numbered := r.families[strings.ToLower(taskid.Prefix(id))] && (!lex.IsDigit(name[0]) || taskid.IsNumbering(name))
	if !id.Valid() || r.Positional || f.Key != field.DependsOnKey && !numbered {
		return false
	}
	t.UnclearNeeds = true
	t.DependsOn = append(t.DependsOn, id)
	r.report(f.Line+1, CodeUnknownDependency, string(t.ID)+" -> "+name, fmt.Sprintf(
		"task %s depends on %s, which is not in the plan: correct the ID, or drop the dependency", t.ID, name))
	return true
}

// needPhase makes t wait for the phases that ref names, and reports whether they are other phases of the plan.
func (r *resolver) needPhase(t *Task, f field.Field, ref taskid.Reference) bool {
	r.index()
	name := ref.Name
	through := ref.Through
	if through == "" {
		name, through = taskid.CutRange(name)
	}
	if through == "" {
		through = name
	}
	first, hasFirst := r.phaseAt[name]
	last, hasLast := r.phaseAt[through]
	switch {
	case !hasFirst || !hasLast || last < first || last == t.PhaseIndex || last > t.PhaseIndex && ref.InProse:
		return false
	case last > t.PhaseIndex:
		r.report(f.Line+1, CodeLaterPhase, string(t.ID)+" -> phase "+through, fmt.Sprintf(
			"task %s depends on the later phase %s: move the task, or drop the dependency", t.ID, through))
	case t.NeedsPhases.To == 0:
		t.NeedsPhases = Interval{first, last + 1}
	default:
		t.NeedsPhases = Interval{min(first, t.NeedsPhases.From), max(last+1, t.NeedsPhases.To)}
	}
	return true
}

// lookup finds a task by its ID, or by another spelling of it.
func (r *resolver) lookup(name string) *Task {
	if t := r.byID[ID(name)]; t != nil {
		return t
	}
	r.index()
	return r.folded[taskid.Normalize(name)]
}

// index builds, on first use, the lookup tables that only unusual dependency values need.
func (r *resolver) index() {
	if r.folded != nil {
		return
	}
	r.folded = make(map[string]*Task, len(r.Tasks))
	r.families = map[string]bool{}
	r.phaseAt = map[string]int{}
	for _, t := range slices.Backward(r.Tasks) {
		r.folded[taskid.Normalize(string(t.ID))] = t
		r.families[strings.ToLower(taskid.Prefix(t.ID))] = true
		r.phaseAt[t.Phase] = t.PhaseIndex
	}
}

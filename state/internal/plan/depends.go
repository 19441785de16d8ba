package plan

import (
	"fmt"
	"slices"
	"strings"
)

// maxExpanded bounds the tasks that all of a plan's ranges may cover, which
// could otherwise be the square of their number.
const maxExpanded = 20 * MaxTasks

// resolver turns dependency values into edges between tasks.
type resolver struct {
	*Plan
	values   valueReader
	folded   map[string]*Task // by fold of the ID; made on first need
	families map[string]bool
	phaseAt  map[string]int
	neededBy []*Task // by index: the last task that came to need it
	expanded int

	spareNeeds slab[*Task]
	spareIDs   slab[ID]
}

func (p *Plan) readDependencies() {
	for _, t := range slices.Backward(p.Tasks) {
		if t.lastPhase = max(t.lastPhase, t.phase); t.counts() {
			t.Parent.lastPhase = max(t.Parent.lastPhase, t.lastPhase)
		}
	}
	r := resolver{Plan: p, neededBy: make([]*Task, len(p.Tasks))}
	for _, t := range p.Tasks {
		if up := t.Parent; up != nil {
			t.declared, t.vague, t.needsPhases = up.declared, up.vague, up.needsPhases
		}
		for _, f := range t.fields {
			if f.namesDependencies() {
				r.resolve(t, f)
			}
		}
	}
}

func (f field) namesDependencies() bool {
	return f.key == dependsOnKey || f.key == dependenciesKey || f.key == dependsKey
}

func (r *resolver) resolve(t *Task, f field) {
	refs, readable := r.values.read(f.value)
	if t.needs == nil && t.DependsOn == nil && len(refs) > 0 {
		t.needs, t.DependsOn = r.spareNeeds.take(len(refs)), r.spareIDs.take(len(refs))
	}
	for _, ref := range refs {
		if ref.phase {
			readable = r.needPhase(t, f, ref) && readable
		} else {
			readable = r.needTasks(t, f, ref) && readable
		}
	}
	if readable {
		if f.key != dependsKey {
			t.declared, r.declared = true, true
		}
		return
	}
	t.vague = true
	r.report(f.line+1, CodeUnreadableDependency, string(t.ID), fmt.Sprintf(
		`cannot read the dependencies %s, so task %s waits for every task before it: list task IDs, as in "1.1, 1.3", or write "None"`,
		quote(f.value), t.ID))
}

// needTasks adds the tasks that ref names, and reports whether ref is about tasks at all.
func (r *resolver) needTasks(t *Task, f field, ref reference) bool {
	name, through := ref.name, ref.through
	first := r.lookup(name)
	if first == nil && through == "" {
		if name, through = cutRange(name); through != "" {
			first = r.lookup(name)
		}
	}
	last := first
	if through != "" {
		last = r.rangeEnd(name, through)
	}
	switch {
	case ref.inProse && (first == nil || last == nil || last.index >= t.index || t.isUnder(last)):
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

// cutRange splits "3.41-3.45", "T-001-T-005" or "1..3". It leaves "T-001" whole.
func cutRange(token string) (first, last string) {
	if first, last, ok := strings.Cut(token, ".."); ok {
		return first, strings.TrimLeft(last, ".")
	}
	number := strings.IndexAny(token, decimal) + 1
	if dash := strings.IndexByte(token[number:], '-'); dash >= 0 && looksLikeID(token[number+dash+1:]) {
		return token[:number+dash], token[number+dash+1:]
	}
	return token, ""
}

// rangeEnd finds the last task of a range, which may be cut short: "3.41-45", "T001-005".
func (r *resolver) rangeEnd(first, last string) *Task {
	if _, rest := cutDigits(last); rest == "" {
		if t := r.lookup(strings.TrimRight(first, decimal) + last); t != nil {
			return t
		}
	}
	return r.lookup(last)
}

// needRange adds the tasks from first through last: those at the depth of its
// ends, and any between them that have no children.
func (r *resolver) needRange(t *Task, f field, first, last *Task) bool {
	size := last.index - first.index
	if size < 0 || r.expanded+size > maxExpanded {
		return false
	}
	r.expanded += size
	for _, d := range r.Tasks[first.index : last.index+1] {
		covered := d.Parent != nil && r.neededBy[d.Parent.index] == t && d.Parent.index >= first.index
		if d == last || !covered && !last.isUnder(d) {
			r.need(t, f, d)
		}
	}
	return true
}

func (r *resolver) need(t *Task, f field, d *Task) {
	if r.neededBy[d.index] == t {
		return
	}
	r.neededBy[d.index] = t
	t.DependsOn = append(t.DependsOn, d.ID)
	if d.isUnder(t) { // a parent waits for its children anyway
		return
	}
	t.needs = append(t.needs, d)
	if d.lastPhase > t.phase {
		r.report(f.line+1, CodeLaterPhase, string(t.ID)+" -> "+string(d.ID), fmt.Sprintf(
			"task %s depends on %s, which is in the later phase %s: move one of them, or drop the dependency",
			t.ID, d.ID, r.phases[d.lastPhase]))
	}
}

// reportUnknown reports name as an unknown ID if it is meant as one. Under a
// key such as "Dependencies", S3 or OAuth2 more likely names a product.
func (r *resolver) reportUnknown(t *Task, f field, name string) bool {
	id := ID(name)
	numbered := r.families[strings.ToLower(family(id))] && (!isDigit(name[0]) || isNumbering(name))
	if !id.Valid() || r.Positional || f.key != dependsOnKey && !numbered {
		return false
	}
	t.vague, t.DependsOn = true, append(t.DependsOn, id)
	r.report(f.line+1, CodeUnknownDependency, string(t.ID)+" -> "+name, fmt.Sprintf(
		"task %s depends on %s, which is not in the plan: correct the ID, or drop the dependency", t.ID, name))
	return true
}

// needPhase makes t wait for the phases that ref names, and reports whether they are other phases of the plan.
func (r *resolver) needPhase(t *Task, f field, ref reference) bool {
	r.index()
	name, through := ref.name, ref.through
	if through == "" {
		name, through = cutRange(name)
	}
	if through == "" {
		through = name
	}
	first, hasFirst := r.phaseAt[name]
	last, hasLast := r.phaseAt[through]
	switch {
	case !hasFirst || !hasLast || last < first || last == t.phase || last > t.phase && ref.inProse:
		return false
	case last > t.phase:
		r.report(f.line+1, CodeLaterPhase, string(t.ID)+" -> phase "+through, fmt.Sprintf(
			"task %s depends on the later phase %s: move the task, or drop the dependency", t.ID, through))
	case t.needsPhases.to == 0:
		t.needsPhases = span{first, last + 1}
	default:
		t.needsPhases = span{min(first, t.needsPhases.from), max(last+1, t.needsPhases.to)}
	}
	return true
}

// lookup finds a task by its ID, or by another spelling of it.
func (r *resolver) lookup(name string) *Task {
	if t := r.byID[ID(name)]; t != nil {
		return t
	}
	r.index()
	return r.folded[fold(name)]
}

// index makes the tables that only unusual values need.
func (r *resolver) index() {
	if r.folded != nil {
		return
	}
	r.folded, r.families, r.phaseAt = make(map[string]*Task, len(r.Tasks)), map[string]bool{}, map[string]int{}
	for _, t := range slices.Backward(r.Tasks) {
		r.folded[fold(string(t.ID))] = t
		r.families[strings.ToLower(family(t.ID))] = true
		r.phaseAt[t.Phase] = t.phase
	}
}

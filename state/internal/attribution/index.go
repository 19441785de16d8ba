package attribution

import (
	"slices"
	"sync"
	"time"

	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/plan"
)

// Index matches the landings in a plan's journals to its current tasks. It keeps only a summary of each journal, and
// replays one again for a task that was renumbered. Learn is safe for concurrent use, and so is StateBy once all calls
// of Learn have returned.
type Index struct {
	Plan      *plan.Plan
	PlanState flow.Plan
	// IDs lists the plan's journals. It is called once at most, and not for a task that stands as it landed.
	IDs func() []plan.ID
	// Journal replays one. A journal that fails proves nothing.
	Journal func(plan.ID) (flow.Task, error)

	countTitles sync.Once
	titles      map[string]int // how many tasks have each bare title

	mutex   sync.Mutex
	learned map[plan.ID]summary

	attributeAll sync.Once
	landings     map[*plan.Task]landing
}

// summary is what an Index keeps of a journal.
type summary struct {
	length   int
	landings []landing
}

// landing is an event of a journal that finished a task.
type landing struct {
	entry
	seq  int
	time time.Time
	// reworded is true when the task that it belongs to has another text by now.
	reworded bool
}

// Learn records a journal that the caller has already replayed, so that the index need not replay it.
func (x *Index) Learn(journal flow.Task) {
	kept := summary{length: journal.Last.Seq}
	for state := &journal; state != nil; state = state.Former {
		if state.Status == flow.Done && !x.PlanState.Superseded(*state) {
			landed := landing{entry: *entryOf(*state), seq: state.Landed.Seq, time: state.Landed.Time}
			kept.landings = append(kept.landings, landed)
		}
	}
	x.mutex.Lock()
	defer x.mutex.Unlock()
	if x.learned == nil {
		x.learned = map[plan.ID]summary{}
	}
	x.learned[plan.ID(journal.ID)] = kept
}

// State returns the state of a task, given what the journal under its ID says.
// It is Done only if that very task has landed, under this ID or another.
func (x *Index) State(task *plan.Task, own flow.Task) flow.Task {
	return x.StateBy(task, own, x.Journal)
}

// StateBy is State with the caller's own way to replay a journal, which it calls once at most.
func (x *Index) StateBy(task *plan.Task, own flow.Task, replay func(plan.ID) (flow.Task, error)) flow.Task {
	if own.InFlight() || own.Status != flow.Done && task.Mark != plan.Done || x.StandsAsLanded(task, own) {
		return own
	}
	x.attributeAll.Do(x.attribute)
	found := x.landings[task]
	if own.Status == flow.Done && found.id == plan.ID(own.ID) && found.seq == own.Landed.Seq {
		own.Reworded = found.reworded
		return own
	}
	state, landed := found.state(replay)
	switch {
	case landed:
		state.LandedAs, state.ID = state.ID, own.ID
		// The place in which it was worked on goes with its old ID, and may be another task's by now.
		state.Claim.Branch, state.Claim.Folder = "", ""
	case own.Status == flow.Done:
		state = flow.New(own.ID)
		state.Last.Seq, state.EarlierEvents = own.Last.Seq, own.Last.Seq
	default:
		return own
	}
	displaced := own // a copy, so that only this case puts one on the heap
	state.Own = &displaced
	return state
}

// state returns the task that the landing finished, if its journal still says so.
func (l landing) state(replay func(plan.ID) (flow.Task, error)) (flow.Task, bool) {
	if l.id == "" {
		return flow.Task{}, false
	}
	journal, err := replay(l.id)
	for state := &journal; state != nil && err == nil; state = state.Former {
		if state.Status == flow.Done && state.Landed.Seq == l.seq {
			state.Reworded = l.reworded
			return *state, true
		}
	}
	return flow.Task{}, false
}

// StandsAsLanded reports whether the task still has the ID and text that it landed with, and no other task has its
// title. Its state is then that of its own journal.
func (x *Index) StandsAsLanded(task *plan.Task, own flow.Task) bool {
	if own.Status != flow.Done || x.PlanState.Superseded(own) {
		return false
	}
	x.countTitles.Do(func() {
		x.titles = make(map[string]int, len(x.Plan.Tasks))
		for _, other := range x.Plan.Tasks {
			x.titles[plan.BareTitle(other.Title)]++
		}
	})
	landed := entryOf(own)
	return x.titles[landed.title] == 1 && !differs(landed, plan.BareTitle(task.Title), task.Digest())
}

// attribute gives each landing to one task at most.
func (x *Index) attribute() {
	all := x.allLandings()
	landings := make([]*entry, len(all))
	for i := range all {
		landings[i] = &all[i].entry
		landings[i].index = i
	}
	tasks := entriesOf(x.Plan, x.Plan.Tasks)
	for _, task := range tasks {
		own := flow.New(string(task.id))
		own.Last.Seq = x.learned[task.id].length
		task.exactOnly = x.PlanState.Adopted(own, task.text.Digest)
	}
	pair(landings, tasks)
	x.landings = map[*plan.Task]landing{}
	for i, task := range tasks {
		if partner := task.partner; partner != nil {
			found := all[partner.index]
			found.reworded = differs(partner, task.title, task.text.Digest)
			x.landings[x.Plan.Tasks[i]] = found
		}
	}
}

// allLandings returns those of every journal, the newest first.
func (x *Index) allLandings() []landing {
	var all []landing
	for _, id := range slices.Sorted(slices.Values(x.IDs())) {
		if _, known := x.learned[id]; !known {
			if journal, err := x.Journal(id); err == nil {
				x.Learn(journal)
			}
		}
		all = append(all, x.learned[id].landings...)
	}
	slices.SortStableFunc(all, func(a, b landing) int { return b.time.Compare(a.time) })
	return all
}

func entryOf(landed flow.Task) *entry {
	e := &entry{id: plan.ID(landed.ID), title: plan.BareTitle(landed.Landed.Landing.Title), closed: true}
	if text := landed.Landed.Text; text != nil {
		e.text = *text
	}
	return e
}

// differs reports whether a task has another text than the landing recorded.
func differs(landing *entry, title, digest string) bool {
	return landing.title != title || landing.text.Digest != "" && landing.text.Digest != digest
}

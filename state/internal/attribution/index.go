package attribution

import (
	"slices"

	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/plan"
)

// Index attributes the landings of one plan, as it stands at one moment.
type Index struct {
	Plan      *plan.Plan
	PlanState flow.Plan
	// Journals returns what each of the plan's journals says, of those that replay. It is called once at most, and not
	// for a task that stands as it landed.
	Journals func() []flow.Task

	titles   map[string]int           // how many tasks have each bare title
	landings map[*plan.Task]flow.Task // nil until the journals have been read
}

// State returns the state of a task, given what the journal under its ID says.
// It is Done only if that very task has landed, under this ID or another.
func (x *Index) State(task *plan.Task, own flow.Task) flow.Task {
	if own.InFlight() || own.Status != flow.Done && task.Mark != plan.Done || x.standsAsLanded(task, own) {
		return own
	}
	if x.landings == nil {
		x.attribute()
	}
	state, landed := x.landings[task]
	switch {
	case landed && state.ID == own.ID && state.Last.Seq == own.Last.Seq:
		return state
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
	state.Own = &own
	return state
}

// standsAsLanded reports whether the task has the ID and the text that it landed with, and no rival for them.
func (x *Index) standsAsLanded(task *plan.Task, own flow.Task) bool {
	if own.Status != flow.Done || x.PlanState.Superseded(own) {
		return false
	}
	if x.titles == nil {
		x.titles = make(map[string]int, len(x.Plan.Tasks))
		for _, other := range x.Plan.Tasks {
			x.titles[plan.BareTitle(other.Title)]++
		}
	}
	landed := entryOf(own)
	return x.titles[landed.title] == 1 && !differs(landed, plan.BareTitle(task.Title), task.Digest())
}

// attribute gives each landing to one task at most.
func (x *Index) attribute() {
	var states []flow.Task
	journals := map[plan.ID]flow.Task{}
	for _, journal := range x.Journals() {
		journals[plan.ID(journal.ID)] = journal
		for state := &journal; state != nil; state = state.Former {
			if state.Status == flow.Done && !x.PlanState.Superseded(*state) {
				states = append(states, *state)
			}
		}
	}
	slices.SortStableFunc(states, func(a, b flow.Task) int { return b.Landed.Time.Compare(a.Landed.Time) })
	landings := make([]*entry, len(states))
	for i, state := range states {
		landings[i] = entryOf(state)
		landings[i].index = i
	}
	tasks := entriesOf(x.Plan, x.Plan.Tasks)
	for _, task := range tasks {
		own, found := journals[task.id]
		if !found {
			own = flow.New(string(task.id))
		}
		task.exactOnly = x.PlanState.Adopted(own, task.text.Digest)
	}
	pair(landings, tasks)
	x.landings = map[*plan.Task]flow.Task{}
	for i, task := range tasks {
		if landing := task.partner; landing != nil {
			state := states[landing.index]
			state.Reworded = differs(landing, task.title, task.text.Digest)
			x.landings[x.Plan.Tasks[i]] = state
		}
	}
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

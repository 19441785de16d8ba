package state

import (
	"cmp"
	"slices"

	"github.com/notch/notch/state/internal/plan"
)

// Card is a task with what somebody who supervises it wants to know.
type Card struct {
	Task
	Effort
	// Group is its phase's heading, or in a plan without phases its topmost parent.
	Group string `json:"group,omitempty"`
	// Ready is true of a task that can start now. Of any other that has not started, Waiting says why,
	// and WaitsFor names the nearest tasks that it waits for.
	Ready    bool     `json:"ready,omitempty"`
	Waiting  string   `json:"waiting,omitempty"`
	WaitsFor []TaskID `json:"waits_for,omitempty"`
	// Command moves on a task that is blocked or needs a person.
	Command string `json:"command,omitempty"`
}

// BoardResult is one plan, with a card for each task that is not a parent, and for each parent that is blocked.
type BoardResult struct {
	Reply
	Progress PlanProgress `json:"progress"`
	Tasks    []Card       `json:"tasks"`
}

// Board returns the plan's progress and all its cards.
func (r *Repo) Board() (*BoardResult, error) {
	return onPlan(r, func(l *ledger) (*BoardResult, error) {
		timelines, err := l.timelines(nil)
		if err != nil {
			return nil, err
		}
		return l.board(timelines), nil
	})
}

func (l *ledger) board(timelines map[plan.ID]timeline) *BoardResult {
	cards := l.cards(timelines)
	return &BoardResult{Reply: Reply{Next: l.agenda().Next[:1]}, Progress: l.progress(cards), Tasks: cards}
}

func (l *ledger) cards(timelines map[plan.ID]timeline) []Card {
	cards, dealer := make([]Card, 0, len(l.plan.Tasks)), l.dealer()
	for _, task := range l.plan.Tasks {
		if !task.IsParent() || task.Blocked {
			cards = append(cards, dealer.card(task, timelines[task.ID]))
		}
	}
	return cards
}

// dealer makes cards. It works out once what they share, which keeps a board linear in its tasks.
type dealer struct {
	*ledger
	order  *plan.Schedule
	phases map[string]string
	hold   string         // why no task at all can start
	byWave map[int]string // why a task of that wave cannot
	// causes holds what each task dealt so far waits for.
	causes map[*plan.Task][]*plan.Task
}

func (l *ledger) dealer() *dealer {
	d := &dealer{ledger: l, order: l.schedule(), phases: l.plan.PhaseHeadings(), byWave: map[int]string{}, causes: map[*plan.Task][]*plan.Task{}}
	if len(l.planErrors()) > 0 {
		d.hold = "the plan has errors"
	} else if err := l.requireNewWork(); err != nil && l.repo.hasConfig {
		d.hold = explain(err).Message
	}
	return d
}

func (d *dealer) card(task *plan.Task, h timeline) Card {
	card := Card{Task: d.describe(task), Effort: h.effort(), Group: d.groupOf(task)}
	switch {
	case card.Status == StatusBlocked || card.Status == StatusNeedsHuman:
		card.Command = d.address(d.command(task))
	case card.Status == StatusPending && !card.IsParent:
		if wait, waiting := d.order.Wait(task); waiting {
			d.causes[task] = wait.On
			card.Waiting, card.WaitsFor = describeWait(wait), ids(d.nearest(wait.On))
		} else {
			card.Waiting = cmp.Or(d.hold, d.laterWave(task))
		}
		card.Ready = card.Waiting == "" && !task.Optional
	}
	return card
}

// nearest leaves out each cause for which a nearer one waits too.
func (d *dealer) nearest(causes []*plan.Task) []*plan.Task {
	var kept []*plan.Task
	for i, cause := range causes {
		if !slices.ContainsFunc(causes[:i], func(nearer *plan.Task) bool { return slices.Contains(d.causes[nearer], cause) }) {
			kept = append(kept, cause)
		}
	}
	return kept
}

// laterWave says why a task that waits for no other must still wait for its wave.
func (d *dealer) laterWave(task *plan.Task) string {
	if !d.workflow.Waves {
		return ""
	}
	wave := d.wave(task.ID)
	if _, known := d.byWave[wave]; !known {
		d.byWave[wave] = d.whyWaiting(task)
	}
	return d.byWave[wave]
}

func (d *dealer) groupOf(task *plan.Task) string {
	top := task
	for top.Parent != nil {
		top = top.Parent
	}
	if task.Phase != "" || !top.IsParent() {
		return cmp.Or(d.phases[task.Phase], task.Phase)
	}
	return string(top.ID) + " " + top.Title
}

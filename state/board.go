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
	return &BoardResult{Reply: Reply{Next: l.next().Next[:1]}, Progress: l.progress(cards), Tasks: cards}
}

func (l *ledger) cards(timelines map[plan.ID]timeline) []Card {
	cards, maker := make([]Card, 0, len(l.plan.Tasks)), l.cardMaker()
	for _, task := range l.plan.Tasks {
		if !task.IsParent() || task.Blocked {
			cards = append(cards, maker.card(task, timelines[task.ID]))
		}
	}
	return cards
}

// cardMaker makes cards. It works out once what they share, which keeps a board linear in its tasks.
type cardMaker struct {
	*ledger
	order  *plan.Schedule
	phases map[string]string
	hold   string         // why no task at all can start
	byWave map[int]string // why a task of that wave cannot
	// causes holds what each task with a card so far waits for.
	causes map[*plan.Task][]*plan.Task
}

func (l *ledger) cardMaker() *cardMaker {
	m := &cardMaker{ledger: l, order: l.schedule(), phases: l.plan.PhaseHeadings(), byWave: map[int]string{}, causes: map[*plan.Task][]*plan.Task{}}
	if len(l.planErrors()) > 0 {
		m.hold = "the plan has errors"
	} else if err := l.requireNewWork(); err != nil && l.repo.hasConfig {
		m.hold = explain(err).Message
	}
	return m
}

func (m *cardMaker) card(task *plan.Task, t timeline) Card {
	card := Card{Task: m.describe(task), Effort: t.effort(), Group: m.groupOf(task)}
	switch {
	case card.Status == StatusBlocked || card.Status == StatusNeedsHuman:
		card.Command = m.address(m.command(task))
	case card.Status == StatusPending && !card.IsParent:
		if wait, waiting := m.order.Wait(task); waiting {
			m.causes[task] = wait.On
			card.Waiting, card.WaitsFor = describeWait(wait), ids(m.nearest(wait.On))
		} else {
			card.Waiting = cmp.Or(m.hold, m.laterWave(task))
		}
		card.Ready = card.Waiting == "" && !task.Optional
	}
	return card
}

// nearest leaves out each cause for which a nearer one waits too.
func (m *cardMaker) nearest(causes []*plan.Task) []*plan.Task {
	var kept []*plan.Task
	for i, cause := range causes {
		if !slices.ContainsFunc(causes[:i], func(nearer *plan.Task) bool { return slices.Contains(m.causes[nearer], cause) }) {
			kept = append(kept, cause)
		}
	}
	return kept
}

// laterWave says why a task that waits for no other must still wait for its wave.
func (m *cardMaker) laterWave(task *plan.Task) string {
	if !m.workflow.Waves {
		return ""
	}
	wave := m.wave(task.ID)
	if _, known := m.byWave[wave]; !known {
		m.byWave[wave] = m.whyWaiting(task)
	}
	return m.byWave[wave]
}

func (m *cardMaker) groupOf(task *plan.Task) string {
	top := task
	for top.Parent != nil {
		top = top.Parent
	}
	if task.Phase != "" || !top.IsParent() {
		return cmp.Or(m.phases[task.Phase], task.Phase)
	}
	return string(top.ID) + " " + top.Title
}

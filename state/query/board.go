package query

import (
	"cmp"
	"context"
	"slices"

	"github.com/notch/notch/state/internal/describe"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/plan/schedule"
	"github.com/notch/notch/state/internal/policy"
	"github.com/notch/notch/state/internal/reply"
	"github.com/notch/notch/state/internal/repo"
	"github.com/notch/notch/state/internal/store"
)

// BoardResult is one plan, with a card for each task that is not a parent, and for each parent that is blocked.
type BoardResult struct {
	reply.Reply
	Progress PlanProgress `json:"progress"`
	Tasks    []Card       `json:"tasks"`
}

// Board returns the plan's progress and all its cards.
func Board(ctx context.Context, r *repo.Repo) (*BoardResult, error) {
	return onCards(r, func(s *store.Snapshot, cards []Card) *BoardResult { return boardOf(ctx, s, cards) })
}

func boardOf(ctx context.Context, s *store.Snapshot, cards []Card) *BoardResult {
	return &BoardResult{Reply: firstCommand(s), Progress: progress(ctx, s, cards), Tasks: cards}
}

// Card is a task with what somebody who supervises it wants to know.
type Card struct {
	reply.Task
	describe.Effort
	// Group is its phase's heading, or in a plan without phases its topmost parent.
	Group string `json:"group,omitempty"`
	// Ready is true of a task that can start now. Of any other that has not started, Waiting says why,
	// and WaitsFor names the nearest tasks that it waits for.
	Ready    bool           `json:"ready,omitempty"`
	Waiting  string         `json:"waiting,omitempty"`
	WaitsFor []reply.TaskID `json:"waits_for,omitempty"`
	// Command moves on a task that is blocked or needs a person.
	Command string `json:"command,omitempty"`
}

// AwaitsSignOff reports whether the task is a manual one that a person can do now.
func (c Card) AwaitsSignOff() bool {
	return c.Manual && c.Command != "" && c.Status != reply.StatusBlocked
}

// ownCard returns as much of a card as does not depend on other tasks.
func ownCard(s *store.Snapshot, task *plan.Task, t describe.Timeline) Card {
	return Card{Task: describe.TaskAt(s, task, t.State), Effort: t.Effort()}
}

// hasCard is true of each task that is not a parent, and of each parent that is blocked.
func hasCard(task *plan.Task) bool { return !task.IsParent() || task.Blocked }

// boardCards takes the ownCard of every task, and returns the completed cards of the board. It reuses the slice.
func boardCards(s *store.Snapshot, all []Card) []Card {
	maker := newCardMaker(s)
	cards := all[:0]
	for i, task := range s.Plan.Tasks {
		if hasCard(task) {
			cards = append(cards, maker.complete(task, all[i]))
		}
	}
	return cards
}

// cardMaker makes cards. It works out once what they share, which keeps a board linear in its tasks.
type cardMaker struct {
	snapshot *store.Snapshot
	order    *schedule.Schedule
	phases   map[string]string
	hold     string           // why no task at all can start
	byWave   map[int]string   // why a task of that wave cannot
	manual   map[plan.ID]bool // the tasks that a person can sign off now
	// causes holds what each task with a card so far waits for.
	causes map[*plan.Task][]*plan.Task
}

func newCardMaker(s *store.Snapshot) *cardMaker {
	m := &cardMaker{
		snapshot: s, order: s.Schedule(), phases: s.Plan.PhaseHeadings(),
		byWave: map[int]string{}, causes: map[*plan.Task][]*plan.Task{}, manual: map[plan.ID]bool{},
	}
	for _, task := range policy.ManualTasks(s) {
		m.manual[task.ID] = true
	}
	if len(policy.PlanErrors(s)) > 0 {
		m.hold = "the plan has errors"
	} else if err := policy.RequireNewWork(s); err != nil && s.Repo.HasConfig {
		m.hold = reply.Explain(err).Message
	}
	return m
}

func (m *cardMaker) card(task *plan.Task, t describe.Timeline) Card {
	return m.complete(task, ownCard(m.snapshot, task, t))
}

// complete fills in the parts of a card that depend on other tasks. It must be called in document order.
func (m *cardMaker) complete(task *plan.Task, card Card) Card {
	card.Group = m.groupOf(task)
	switch {
	case m.manual[task.ID]:
		card.Command = policy.SignOffCommand(m.snapshot, task)
		card.Reason = cmp.Or(card.Reason, "a person does it, and signs it off")
	case card.Status == reply.StatusBlocked || card.Status == reply.StatusNeedsHuman:
		card.Command = m.snapshot.Runnable(policy.NextCommand(m.snapshot, task))
	case card.Status == reply.StatusPending && !card.IsParent:
		if wait, waiting := m.order.Wait(task); waiting {
			m.causes[task] = wait.On
			card.Waiting, card.WaitsFor = policy.DescribeWait(wait), reply.IDs(m.nearest(wait.On))
		} else {
			card.Waiting = cmp.Or(m.hold, m.laterWave(task))
		}
		if m.snapshot.AwaitsApproval(task) {
			card.Waiting = "it was added after the approval, and waits for the next"
		}
		card.Ready = card.Waiting == "" && !task.Optional && !card.Manual
	}
	return card
}

// nearest drops each cause that an earlier cause in the list also waits for.
func (m *cardMaker) nearest(causes []*plan.Task) []*plan.Task {
	var kept []*plan.Task
	for i, cause := range causes {
		waitsToo := func(nearer *plan.Task) bool { return slices.Contains(m.causes[nearer], cause) }
		if !slices.ContainsFunc(causes[:i], waitsToo) {
			kept = append(kept, cause)
		}
	}
	return kept
}

// laterWave says why a task that waits for no other must still wait for its wave.
func (m *cardMaker) laterWave(task *plan.Task) string {
	if !m.snapshot.Workflow.Waves || task.Manual() {
		return ""
	}
	wave := m.snapshot.Wave(task.ID)
	if _, known := m.byWave[wave]; !known {
		m.byWave[wave] = policy.WhyWaiting(m.snapshot, task)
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

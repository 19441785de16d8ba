package state

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/prose"
	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state/internal/plan"
)

// Goal is what Wait waits for: a Status, a Stage, or GoalReady.
type Goal string

// GoalReady is the Goal of a task that can start.
const GoalReady Goal = "ready"

// WaitRequest names a task, and the goals of which it must reach one. A Timeout of 0 is none.
type WaitRequest struct {
	Task    TaskID
	For     []Goal
	Timeout time.Duration
}

// WaitResult is a task that has reached a goal. It may have moved on since.
type WaitResult struct {
	Reply
	Task    Task `json:"task"`
	Reached Goal `json:"reached"`
}

var errArrived = errors.New("the task has arrived")

// Wait returns when the task is at one of the goals, or passes through one.
func (r *Repo) Wait(ctx context.Context, request WaitRequest) (*WaitResult, error) {
	return onPlan(r, func(l *ledger) (*WaitResult, error) {
		task, state, err := l.find(request.Task)
		if err != nil {
			return nil, err
		}
		w := &waiter{id: task.ID, since: state.Last.Time, last: l.describe(task)}
		if w.goals, err = l.knownGoals(task, request.For); err != nil {
			return nil, err
		}
		if request.Timeout > 0 {
			var cancel context.CancelFunc
			ctx, cancel = context.WithTimeout(ctx, request.Timeout)
			defer cancel()
		}
		switch err := r.follow(ctx, l.choice, w.look); {
		case errors.Is(err, errArrived):
			return w.arrival, nil
		case errors.Is(err, context.DeadlineExceeded):
			return nil, w.timeout(request.Timeout)
		default:
			return nil, err
		}
	})
}

// knownGoals returns the goals as notch spells them.
func (l *ledger) knownGoals(task *plan.Task, typed []Goal) ([]Goal, error) {
	known := []Goal{Goal(StatusDone), GoalReady, Goal(StatusPending), Goal(StatusInProgress), Goal(StatusBlocked), Goal(StatusNeedsHuman)}
	workflow := l.workflow
	if state := l.replayed[task.ID]; state.InFlight() {
		workflow = state.Workflow
	}
	for _, stage := range workflow.Stages {
		known = append(known, Goal(stage.Name))
	}
	fold := strings.NewReplacer("-", "_", " ", "_")
	goals := make([]Goal, len(typed))
	for i, goal := range typed {
		at := slices.IndexFunc(known, func(name Goal) bool {
			return strings.EqualFold(fold.Replace(string(name)), fold.Replace(strings.TrimSpace(string(goal))))
		})
		if at < 0 {
			return nil, fault.New(fault.BadInput, "usage", "%q is no status or stage; these are: %s", goal, prose.List(known, len(known))).
				WithFix("notch wait %s --for done", task.ID)
		}
		goals[i] = known[at]
	}
	if len(goals) == 0 {
		return known[:1], nil
	}
	return goals, nil
}

// waiter is one wait.
type waiter struct {
	id      plan.ID
	goals   []Goal
	since   time.Time // that of the last event before it began
	last    Task
	problem error // why the last look did not show the task
	arrival *WaitResult
}

func (w *waiter) look(l *ledger, timelines map[plan.ID]timeline, err error) error {
	var task *plan.Task
	if w.problem = err; err == nil {
		task, w.problem = l.named(TaskID(w.id))
	}
	if task == nil {
		return nil
	}
	card := l.cardMaker().card(task, timelines[task.ID])
	w.last = card.Task
	reached := []Goal{Goal(card.Status), Goal(card.Stage)}
	if card.Status == StatusPending && card.Waiting == "" && !card.IsParent {
		reached = append(reached, GoalReady)
	}
	// The newest event counts only through the card, so that `done` means that the box is ticked too.
	if events := timelines[task.ID].events; len(events) > 0 {
		for _, e := range events[:len(events)-1] {
			if e.Time.After(w.since) {
				reached = append(reached, Goal(e.Status), Goal(e.Stage))
			}
		}
	}
	i := slices.IndexFunc(reached, func(goal Goal) bool { return slices.Contains(w.goals, goal) })
	// A task that is being started has no worktree yet to send the caller to.
	if i < 0 || card.Status == StatusInProgress && l.sites[task.ID].Readiness == starting {
		return nil
	}
	w.arrival = &WaitResult{Reply: Reply{Next: []string{l.command(task)}}, Task: card.Task, Reached: reached[i]}
	return errArrived
}

func (w *waiter) timeout(after time.Duration) error {
	where := fmt.Sprintf("it is %s", strings.ReplaceAll(string(w.last.Status), "_", " "))
	if w.last.Stage != "" {
		where += ", at stage " + string(w.last.Stage)
	}
	if w.problem != nil {
		where = explain(w.problem).Message
	}
	return detailed(fault.New(fault.Refused, "timeout", "task %s did not reach %s in %s: %s", w.id, someOf(w.goals), after, where).
		WithFix("notch show %s", shell.Quote(string(w.id))), ErrorDetails{Task: &w.last})
}

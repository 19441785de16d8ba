package query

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
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/describe"
	"github.com/notch/notch/state/internal/local"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/policy"
	"github.com/notch/notch/state/internal/reply"
	"github.com/notch/notch/state/internal/repo"
	"github.com/notch/notch/state/internal/store"
)

// Goal is what Wait waits for: a Status, a Stage, or GoalReady.
type Goal string

// GoalReady is the Goal of a task that can start.
const GoalReady Goal = "ready"

// WaitRequest names a task, and the goals of which it must reach one. A Timeout of 0 is none.
type WaitRequest struct {
	Task    reply.TaskID
	For     []Goal
	Timeout time.Duration
}

// WaitResult is a task that has reached a goal. It may have moved on since.
type WaitResult struct {
	reply.Reply
	Task    reply.Task `json:"task"`
	Reached Goal       `json:"reached"`
}

var errArrived = errors.New("the task has arrived")

// Wait returns when the task is at one of the goals, or passes through one.
func Wait(ctx context.Context, r *repo.Repo, request WaitRequest) (*WaitResult, error) {
	return store.OnPlan(r, func(s *store.Snapshot) (*WaitResult, error) {
		task, state, err := s.Find(request.Task)
		if err != nil {
			return nil, err
		}
		w := &waiter{id: task.ID, since: state.Last.Time, last: describe.Task(s, task)}
		if w.goals, err = knownGoals(s, task, request.For); err != nil {
			return nil, err
		}
		if request.Timeout > 0 {
			var cancel context.CancelFunc
			ctx, cancel = context.WithTimeout(ctx, request.Timeout)
			defer cancel()
		}
		switch err := follow(ctx, r, s.Choice, w.look); {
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
func knownGoals(s *store.Snapshot, task *plan.Task, typed []Goal) ([]Goal, error) {
	known := []Goal{Goal(reply.StatusDone), GoalReady, Goal(reply.StatusPending), Goal(reply.StatusInProgress), Goal(reply.StatusBlocked), Goal(reply.StatusNeedsHuman)}
	workflow := s.Workflow
	if state := s.Replayed[task.ID]; state.InFlight() {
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
			return nil, fault.BadInput(errcode.Usage, "%q is no status or stage; these are: %s", goal, prose.List(known, len(known))).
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
	last    reply.Task
	problem error // why the last look did not show the task
	arrival *WaitResult
}

func (w *waiter) look(s *store.Snapshot, timelines map[plan.ID]describe.Timeline, err error) error {
	var task *plan.Task
	if w.problem = err; err == nil {
		task, w.problem = s.Named(reply.TaskID(w.id))
	}
	if task == nil {
		return nil
	}
	card := newCardMaker(s).card(task, timelines[task.ID])
	w.last = card.Task
	reached := []Goal{Goal(card.Status), Goal(card.Stage)}
	if card.Status == reply.StatusPending && card.Waiting == "" && !card.IsParent {
		reached = append(reached, GoalReady)
	}
	// The newest event counts only through the card, so that `done` means that the box is ticked too.
	if events := timelines[task.ID].Events; len(events) > 0 {
		for _, e := range events[:len(events)-1] {
			if e.Time.After(w.since) {
				reached = append(reached, Goal(e.Status), Goal(e.Stage))
			}
		}
	}
	i := slices.IndexFunc(reached, func(goal Goal) bool { return slices.Contains(w.goals, goal) })
	// A task that is being started has no worktree yet to send the caller to.
	if i < 0 || card.Status == reply.StatusInProgress && s.Local.Tasks[task.ID].Readiness == local.Starting {
		return nil
	}
	w.arrival = &WaitResult{Reply: reply.Reply{Next: []string{policy.NextCommand(s, task)}}, Task: card.Task, Reached: reached[i]}
	return errArrived
}

func (w *waiter) timeout(after time.Duration) error {
	where := fmt.Sprintf("it is %s", strings.ReplaceAll(string(w.last.Status), "_", " "))
	if w.last.Stage != "" {
		where += ", at stage " + string(w.last.Stage)
	}
	if w.problem != nil {
		where = reply.Explain(w.problem).Message
	}
	return reply.Detailed(fault.Refused(errcode.Timeout, "task %s did not reach %s in %s: %s", w.id, prose.SomeOf(w.goals), after, where).
		WithFix("notch show %s", shell.Quote(string(w.id))), reply.ErrorDetails{Task: &w.last})
}

package query

import (
	"context"
	"errors"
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
	"github.com/notch/notch/state/internal/store/lookup"
)

// WaitRequest names a task, and the goals of which it must reach one. A Timeout of 0 is none.
type WaitRequest struct {
	Task    reply.TaskID
	For     []Goal
	Timeout time.Duration
}

// Goal is what Wait waits for: a Status, a Stage, or GoalReady.
type Goal string

// GoalReady is the Goal of a task that can start.
const GoalReady Goal = "ready"

// WaitResult is a task that has reached a goal. It may have moved on since.
type WaitResult struct {
	reply.Reply
	Task    reply.Task `json:"task"`
	Reached Goal       `json:"reached"`
}

// Wait returns when the task is at one of the goals, or passes through one.
func Wait(ctx context.Context, r *repo.Repo, request WaitRequest) (*WaitResult, error) {
	return lookup.OnPlan(r, func(s *store.Snapshot) (*WaitResult, error) {
		task, state, err := s.Find(request.Task)
		if err != nil {
			return nil, err
		}
		w := &waiter{id: task.ID, since: state.Last.Time, last: describe.Task(s, task)}
		w.goals, err = knownGoals(s, task, request.For)
		if err != nil {
			return nil, err
		}
		if request.Timeout > 0 {
			var cancel context.CancelFunc
			ctx, cancel = context.WithTimeout(ctx, request.Timeout)
			defer cancel()
		}
		err = follow(ctx, r, s.Choice, w.visit)
		switch {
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
	known := []Goal{
		Goal(reply.StatusDone), GoalReady, Goal(reply.StatusPending), Goal(reply.StatusInProgress),
		Goal(reply.StatusBlocked), Goal(reply.StatusNeedsHuman),
	}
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
			return nil, fault.BadInput(errcode.Usage, "%q is no status or stage; these are: %s",
				goal, prose.List(known, len(known))).WithFix("notch wait %s --for done", task.ID)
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
	problem error // why the last reading did not show the task
	arrival *WaitResult
}

// errArrived ends follow when the task has reached a goal.
var errArrived = errors.New("the task has arrived")

// visit returns errArrived once the task has reached a goal. An unreadable plan only prolongs the wait.
func (w *waiter) visit(s *store.Snapshot, unreadable error) error {
	var task *plan.Task
	var timeline describe.Timeline
	w.problem = unreadable
	if unreadable == nil {
		task, timeline, w.problem = w.read(s)
	}
	if task == nil {
		return nil
	}
	card := newCardMaker(s).card(task, timeline)
	w.last = card.Task
	// A task that is being started has no worktree yet to send the caller to.
	if card.Status == reply.StatusInProgress && s.Local.Tasks[task.ID].Readiness == local.Starting {
		return nil
	}
	for _, goal := range w.reached(card, timeline.Events) {
		if slices.Contains(w.goals, goal) {
			w.arrival = &WaitResult{Task: card.Task, Reached: goal}
			w.arrival.Next = []string{policy.NextCommand(s, task)}
			return errArrived
		}
	}
	return nil
}

// read returns the task and its timeline. On an error the task is nil.
func (w *waiter) read(s *store.Snapshot) (*plan.Task, describe.Timeline, error) {
	task, err := s.Named(reply.TaskID(w.id))
	if err != nil {
		return nil, describe.Timeline{}, err
	}
	timeline, err := describe.TimelineOf(s, task.ID)
	if err != nil {
		return nil, timeline, err
	}
	return task, timeline, nil
}

// reached returns where the task is, and then where it has been since the wait began.
func (w *waiter) reached(card Card, events []describe.Event) []Goal {
	reached := []Goal{Goal(card.Status), Goal(card.Stage)}
	if card.Status == reply.StatusPending && card.Waiting == "" && !card.IsParent {
		reached = append(reached, GoalReady)
	}
	// The newest event counts only through the card, so that `done` means that the box is ticked too.
	for _, e := range events[:max(len(events)-1, 0)] {
		if e.Time.After(w.since) {
			reached = append(reached, Goal(e.Status), Goal(e.Stage))
		}
	}
	return reached
}

func (w *waiter) timeout(after time.Duration) error {
	where := "it is " + strings.ReplaceAll(string(w.last.Status), "_", " ")
	if w.last.Stage != "" {
		where += ", at stage " + string(w.last.Stage)
	}
	if w.problem != nil {
		where = reply.Explain(w.problem).Message
	}
	refusal := fault.Refused(errcode.Timeout, "task %s did not reach %s in %s: %s",
		w.id, prose.SomeOf(w.goals), after, where).WithFix("notch show %s", shell.Quote(string(w.id)))
	return reply.Detailed(refusal, reply.ErrorDetails{Task: &w.last})
}

package state

import (
	"context"
	"errors"
	"slices"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/plan"
)

// DoneRequest lands a task.
type DoneRequest struct {
	Task  TaskID
	Stage Stage
	// Summary opens the implementation log. Without one, the task's title does.
	Summary string
}

// landingTries bounds how often a landing starts over because somebody committed code to home meanwhile.
const landingTries = 3

var errHomeMoved = errors.New("home moved")

// Done commits a verified task, merges it into home, writes its log and ticks
// its box. Killed at any step, it finishes when run again; on a task that has
// landed it succeeds. On a parent whose subtasks are done it ticks the box.
func (r *Repo) Done(ctx context.Context, request DoneRequest) (*Transition, error) {
	return onPlan(r, func(l *ledger) (*Transition, error) {
		if err := r.requireWriter(); err != nil {
			return nil, err
		}
		if request.Task == "" && len(l.landing) == 1 && r.bound == nil {
			request.Task = TaskID(l.landing[0])
		}
		task, err := l.named(request.Task)
		if err != nil {
			return nil, err
		}
		if task.IsParent() && !slices.Contains(l.flying, task.ID) && !slices.Contains(l.landing, task.ID) {
			return l.tickParent(ctx, task.ID)
		}
		request.Task = TaskID(task.ID)
		if slices.Contains(l.flying, task.ID) {
			if err := l.requireClaimStands(ctx, task.ID); err != nil {
				return nil, err
			}
		}
		unlock, err := r.lock(ctx, landingLock)
		if err != nil {
			return nil, err
		}
		defer unlock()
		for range landingTries {
			if result, err := l.finish(ctx, request); !errors.Is(err, errHomeMoved) {
				return result, err
			}
		}
		return nil, fault.New(fault.Busy, "moved", "home's code changed during each of %d tries to land task %s", landingTries, task.ID).
			WithFix("notch done %s", task.ID)
	})
}

// finish takes the task from wherever its landing stands to the end.
func (l *ledger) finish(ctx context.Context, request DoneRequest) (*Transition, error) {
	l, err := l.reload()
	if err != nil {
		return nil, err
	}
	task, state, err := l.find(request.Task)
	if err != nil {
		return nil, err
	}
	landed := l.proves(state, task)
	if landed {
		l.note("Task %s had already landed.", task.ID)
		l, err = l.transact(ctx, func(tx *transaction) error { return tx.close(task.ID) })
	} else {
		l, err = l.land(ctx, request)
	}
	if err != nil {
		return nil, err
	}
	state = l.replayed[task.ID]
	landing := state.Landed.Landing
	landedWork := meanwhile(func() ([]git.Change, error) { return l.workBetween(landing.Onto, landing.Commit) })
	if err := l.clearSite(ctx, state); err != nil {
		return nil, err
	}
	result := l.onwards(task.ID)
	if work, err := landedWork(); err == nil && !landed {
		result.Changes = diffOf(task, work)
	}
	result.Commit, result.Recap = string(landing.Commit), l.recap(task, state)
	if state.Evidence != nil {
		result.Checks = checksOf(state.Evidence.Checks)
	}
	return result, nil
}

func (l *ledger) tickParent(ctx context.Context, id plan.ID) (*Transition, error) {
	l, err := l.transact(ctx, func(tx *transaction) error {
		task, err := tx.named(TaskID(id))
		if err != nil {
			return err
		}
		if !task.ChildrenDone() {
			return tx.isParent(task)
		}
		if err := tx.edit(tx.plan.SetMark(id, plan.Done)); err != nil {
			return err
		}
		return tx.commitAs("done %s %s", tx.Name, id)
	})
	if err != nil {
		return nil, err
	}
	return l.onwards(id), nil
}

// Recap is how a task came through its reviews, and how far that brings its plan.
type Recap struct {
	Done    int           `json:"done"`
	Total   int           `json:"total"`
	Reviews []ReviewRound `json:"reviews"`
}

// recap gives the last round of each stage that reviewed the task.
func (l *ledger) recap(task *plan.Task, state flow.Task) *Recap {
	if len(state.Rounds) == 0 {
		return nil
	}
	recap := &Recap{}
	for _, other := range l.plan.Tasks {
		if !other.IsParent() && (!other.Optional || other.Mark == plan.Done) {
			if recap.Total++; other.Mark == plan.Done {
				recap.Done++
			}
		}
	}
	for _, round := range state.Rounds {
		stage := Stage(round.Stage.Name)
		recap.Reviews = append(slices.DeleteFunc(recap.Reviews, func(r ReviewRound) bool { return r.Stage == stage }),
			ReviewRound{Number: round.Number, Stage: stage, Verdict: Verdict(round.Word()), Record: l.roundPath(task, state, round)})
	}
	return recap
}

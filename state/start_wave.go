package state

import (
	"context"
	"slices"

	"github.com/notch/notch/internal/fault"
)

// StartWaveResult is the tasks that StartWave claimed. Task is the first of them.
type StartWaveResult struct {
	Reply
	Task  Task   `json:"task"`
	Tasks []Task `json:"tasks"`
}

// StartWave starts every task that is ready, as far as the settings leave room.
func (r *Repo) StartWave(ctx context.Context, request StartRequest) (*StartWaveResult, error) {
	return onPlan(r, func(l *ledger) (*StartWaveResult, error) {
		if request.Task != "" {
			return nil, fault.New(fault.BadInput, "usage", "--wave starts every task that is ready, so it takes no TASK").WithFix("notch start --wave")
		}
		result := &StartWaveResult{}
		for {
			started, err := l.start(ctx, request)
			if err == nil {
				result.Tasks, result.Next = append(result.Tasks, started.Task), append(result.Next, started.Next...)
				result.Task = result.Tasks[0]
				continue
			}
			if e := explain(err); e.Exit == ExitNeedsHuman && e.Details.Task != nil {
				l.note("Task %s is claimed again, and still needs a person: %s.", e.Details.Task.ID, e.Details.Task.Reason)
				continue
			}
			if len(result.Tasks) == 0 {
				return nil, err
			}
			if slices.Contains([]Code{"nothing_ready", "too_many_in_flight", "one_at_a_time", "needs_human"}, explain(err).Code) {
				return result, nil
			}
			for _, task := range result.Tasks {
				l.note("Started %s in %s.", task.ID, task.Worktree)
			}
			return nil, err
		}
	})
}

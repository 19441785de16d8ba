package task

import (
	"context"
	"slices"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/reply"
	"github.com/notch/notch/state/internal/repo"
	"github.com/notch/notch/state/internal/store"
	"github.com/notch/notch/state/internal/store/lookup"
)

// StartWaveResult is the tasks that StartWave claimed. Task is the first of them.
type StartWaveResult struct {
	reply.Reply
	Task  reply.Task   `json:"task"`
	Tasks []reply.Task `json:"tasks"`
	// Brief is the prompt for Task.
	Brief string `json:"brief,omitempty"`
}

// StartWave starts every task that is ready, as far as the settings leave room.
// addBrief is given the reply of the first.
func StartWave(
	ctx context.Context, r *repo.Repo, request StartRequest,
	addBrief func(context.Context, *store.Snapshot, *reply.Transition),
) (*StartWaveResult, error) {
	return lookup.OnPlan(r, func(s *store.Snapshot) (*StartWaveResult, error) {
		if request.Task != "" {
			return nil, fault.BadInput(errcode.Usage, "--wave starts every task that is ready, so it takes no TASK").
				WithFix("notch start --wave")
		}
		result := &StartWaveResult{}
		for {
			started, err := Start(ctx, s, request)
			if err == nil {
				if len(result.Tasks) == 0 {
					addBrief(ctx, s, started)
					result.Task = started.Task
					result.Brief = started.Brief
				}
				result.Tasks = append(result.Tasks, started.Task)
				result.Next = append(result.Next, started.Next...)
				continue
			}
			if e := reply.Explain(err); e.Exit == reply.ExitNeedsHuman && e.Details.Task != nil {
				s.Note("Task %s is claimed again, and still needs a person: %s.",
					e.Details.Task.ID, e.Details.Task.Reason)
				continue
			}
			if len(result.Tasks) == 0 {
				return nil, err
			}
			noRoom := []errcode.Code{
				errcode.NothingReady, errcode.TooManyInFlight, errcode.OneAtATime, errcode.NeedsHuman,
			}
			if slices.Contains(noRoom, reply.Explain(err).Code) {
				return result, nil
			}
			for _, task := range result.Tasks {
				s.Note("Started %s in %s.", task.ID, task.Worktree)
			}
			return nil, err
		}
	})
}

package gate

import (
	"context"

	"github.com/notch/notch/state/internal/describe"
	"github.com/notch/notch/state/internal/policy"
	"github.com/notch/notch/state/internal/reply"
	"github.com/notch/notch/state/internal/store"
)

// PlanSummary sums up a finished plan.
type PlanSummary struct {
	Tasks int `json:"tasks"`
	// ProofCounts add up to Tasks.
	reply.ProofCounts
	// Reviews counts every round, the final ones too.
	Reviews int      `json:"reviews"`
	Files   []string `json:"files"`
}

func planSummary(ctx context.Context, s *store.Snapshot) (*PlanSummary, error) {
	_, files, err := policy.PlanChange(ctx, s)
	if err != nil {
		return nil, err
	}
	reviews := len(s.PlanState.Reviews)
	var counts reply.TaskCounts
	for _, task := range s.Plan.Tasks {
		state, err := s.Peek(task.ID)
		if err != nil {
			return nil, err
		}
		counts.Add(describe.TaskAt(s, task, state))
		reviews += len(state.Rounds)
	}
	return &PlanSummary{Tasks: counts.Done, ProofCounts: counts.ProofCounts, Reviews: reviews, Files: files}, nil
}

package query

import (
	"github.com/notch/notch/state/internal/describe"
	"github.com/notch/notch/state/internal/policy"
	"github.com/notch/notch/state/internal/reply"
	"github.com/notch/notch/state/internal/repo"
	"github.com/notch/notch/state/internal/store"
)

// WavesResult is the open work in layers. The tasks of one wave can run side by side.
type WavesResult struct {
	reply.Reply
	Waves [][]reply.TaskID `json:"waves"`
	// Diagnostics holds the plan's errors, which make its order unreliable.
	Diagnostics []reply.Diagnostic `json:"diagnostics,omitempty"`
}

// Waves returns the required tasks that are not done, in the order in which they can run.
func Waves(r *repo.Repo) (*WavesResult, error) {
	return store.OnPlan(r, func(s *store.Snapshot) (*WavesResult, error) {
		result := &WavesResult{Reply: reply.Reply{Next: describe.Next(s).Next[:1]}, Waves: [][]reply.TaskID{}, Diagnostics: s.Diagnostics(policy.PlanErrors(s))}
		for _, wave := range s.Schedule().Waves() {
			result.Waves = append(result.Waves, reply.IDs(wave))
		}
		return result, nil
	})
}

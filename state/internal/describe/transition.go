package describe

import (
	"slices"

	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/policy"
	"github.com/notch/notch/state/internal/reply"
	"github.com/notch/notch/state/internal/store"
)

// Transition reports a task as it now stands.
func Transition(s *store.Snapshot, id plan.ID) *reply.Transition {
	task := s.Plan.Task(id)
	return &reply.Transition{Task: Task(s, task), Reply: reply.Reply{Next: append([]string{policy.NextCommand(s, task)}, policy.BriefCommand(s, task)...)}}
}

// Onwards reports a task that the caller is through with, and points at new work, not at another agent's.
func Onwards(s *store.Snapshot, id plan.ID) *reply.Transition {
	result := Transition(s, id)
	// The command has succeeded, and another may have moved the plan out of reach since.
	if now, err := s.Reload(); err == nil {
		result.Wave = WaveSummary(now, id)
		ready := policy.ReadyTasks(now)
		if result.Next = newWork(now, ready); len(ready) > 0 && policy.RequireApprovalFor(now, ready[0]) != nil {
			result.Next = Next(now).Next[:1]
		} else if now.Complete() {
			now.Note("The plan is complete.")
			result.Next = []string{"notch status"}
		}
		if now.OwesSync() {
			result.Next = slices.Insert(result.Next, 0, "notch sync")
		}
	}
	if len(result.Next) == 0 {
		result.Next = []string{"notch next"}
	}
	return result
}

// AfterVerdict reports a task, and points at new work if the task has handed its context back.
func AfterVerdict(s *store.Snapshot, id plan.ID) *reply.Transition {
	if state := s.Replayed[id]; state.HandedBack != nil && !state.InFlight() {
		return Onwards(s, id)
	}
	return Transition(s, id)
}

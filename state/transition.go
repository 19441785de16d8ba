package state

import (
	"slices"

	"github.com/notch/notch/state/internal/plan"
)

// Transition is the result of a command that moves one task.
type Transition struct {
	Reply
	Task Task `json:"task"`
	// Text is the task's own lines in the plan. `start` gives it.
	Text    string     `json:"text,omitempty"`
	Checks  []Check    `json:"checks,omitempty"`
	Changes *Diff      `json:"changes,omitempty"`
	Steps   []GateStep `json:"steps,omitempty"`
	// Report is a report as it was recorded, and Verdict that of a review which completed a round.
	Report  map[string]string `json:"report,omitempty"`
	Verdict Verdict           `json:"verdict,omitempty"`
	// Score is that review's total, in percent of the highest.
	Score *float64 `json:"score,omitempty"`
	// Recap is given by Done, where the task was reviewed.
	Recap *Recap `json:"recap,omitempty"`
	// Record is the review or log that the command wrote.
	Record string `json:"record,omitempty"`
	// Commit holds the task's code: on its branch after Commit, and in home after Done.
	Commit string `json:"commit,omitempty"`
	// Wave is given by the command that ends one.
	Wave *WaveSummary `json:"wave,omitempty"`
}

// transition reports a task as it now stands.
func (l *ledger) transition(id plan.ID) *Transition {
	task := l.plan.Task(id)
	return &Transition{Task: l.describe(task), Reply: Reply{Next: append([]string{l.command(task)}, l.briefCommand(task)...)}}
}

// onwards reports a task that the caller is through with, and points at new work, not at another agent's.
func (l *ledger) onwards(id plan.ID) *Transition {
	result := l.transition(id)
	// The command has succeeded, and another may have moved the plan out of reach since.
	if now, err := l.reload(); err == nil {
		result.Wave = now.waveSummary(id)
		ready := now.ready()
		if result.Next = now.newWork(ready); len(ready) > 0 && now.requireApprovalFor(ready[0]) != nil {
			result.Next = now.next().Next[:1]
		} else if now.complete() {
			now.note("The plan is complete.")
			result.Next = []string{"notch status"}
		}
		if now.owesSync() {
			result.Next = slices.Insert(result.Next, 0, "notch sync")
		}
	}
	if len(result.Next) == 0 {
		result.Next = []string{"notch next"}
	}
	return result
}

// afterVerdict reports a task, and points at new work if the task has handed its context back.
func (l *ledger) afterVerdict(id plan.ID) *Transition {
	if state := l.replayed[id]; state.HandedBack != nil && !state.InFlight() {
		return l.onwards(id)
	}
	return l.transition(id)
}

package describe

import (
	"slices"

	"github.com/notch/notch/internal/prose"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/policy"
	"github.com/notch/notch/state/internal/reply"
	"github.com/notch/notch/state/internal/store"
)

// NextResult is what there is to do now.
type NextResult struct {
	reply.Reply
	Active   []reply.Task `json:"active"`
	Ready    []reply.Task `json:"ready"`
	Complete bool         `json:"complete"`
	Blocked  []reply.Task `json:"blocked,omitempty"`
	// Parents holds those whose subtasks were all ticked without them. Done ticks each.
	Parents []reply.TaskID `json:"parents_due,omitempty"`
	// Owed is what the plan as a whole waits for.
	Owed PlanStep `json:"owed,omitempty"`
	// Diagnostics holds the plan's errors, which stop `start`.
	Diagnostics []reply.Diagnostic `json:"diagnostics,omitempty"`
}

// PlanStep is work on a whole plan.
type PlanStep string

// The duties.
const (
	StepPlanning    PlanStep = "planning"
	StepGate        PlanStep = "gate"
	StepFinalReview PlanStep = "final_review"
)

func owed(s *store.Snapshot) PlanStep {
	switch {
	case s.Unplanned():
		return StepPlanning
	case s.WorkLeft() || !s.IsOpen() || s.PlanState.Stuck():
		return ""
	case s.PlanState.Checked():
		return StepFinalReview
	}
	return StepGate
}

// Next is the result of Next, whose first command the other replies borrow.
func Next(s *store.Snapshot) *NextResult {
	active, ready := Active(s), policy.ReadyTasks(s)
	var forAPerson []string
	ready = slices.DeleteFunc(ready, func(task *plan.Task) bool {
		err := policy.RequireApprovalFor(s, task)
		if err != nil {
			s.Note("%s.", prose.Capitalize(reply.Explain(err).Message))
			forAPerson = []string{reply.Explain(err).Fix}
		}
		return err != nil
	})
	result := &NextResult{
		Active: Tasks(s, active), Ready: Tasks(s, ready), Complete: s.Complete(), Owed: owed(s),
		Blocked: Tasks(s, blocked(s)), Diagnostics: s.Diagnostics(policy.PlanErrors(s)),
	}
	for _, id := range s.ClaimedElsewhere {
		result.Active = append(result.Active, Task(s, s.Plan.Task(id)))
	}
	for _, task := range s.Plan.Tasks {
		if policy.ParentDue(s, task) {
			result.Parents = append(result.Parents, reply.TaskID(task.ID))
		}
	}
	for _, task := range active {
		if s.Replayed[task.ID].Status == flow.NeedsHuman {
			forAPerson = append(forAPerson, policy.NextCommand(s, task))
		} else if result.Next = append(result.Next, policy.NextCommand(s, task)); len(result.Next) == 1 {
			result.Next = append(result.Next, policy.BriefCommand(s, task)...)
		}
	}
	if err := policy.RequireNewWork(s); err != nil && s.IsOpen() && !s.PredatesNotch() && s.Repo.HasConfig && len(result.Diagnostics) == 0 && !s.Plan.Positional {
		refusal := reply.Explain(err)
		s.Note("%s.", prose.Capitalize(refusal.Message))
		result.Ready, result.Next = []reply.Task{}, []string{refusal.Fix}
		return result
	}
	if s.OwesSync() {
		result.Next = append(result.Next, "notch sync")
	}
	result.Next = slices.Concat(result.Next, newWork(s, ready), forAPerson)
	if len(result.Next) == 0 {
		result.Next = []string{lastResort(s)}
	}
	return result
}

// Active returns the work in flight, the caller's own first.
func Active(s *store.Snapshot) []*plan.Task {
	var own, others []*plan.Task
	for _, id := range slices.Concat(s.Landing, s.InProgress) {
		task, bound, actor := s.Plan.Task(id), s.Repo.Bound, s.Repo.Options.Actor
		switch {
		case task.Blocked:
		case bound != nil && bound.Task == id, bound == nil && actor != "" && s.Replayed[id].Holder == actor:
			own = append(own, task)
		default:
			others = append(others, task)
		}
	}
	return append(own, others...)
}

func blocked(s *store.Snapshot) []*plan.Task {
	var blocked []*plan.Task
	for _, task := range s.Plan.Tasks {
		if task.Blocked {
			blocked = append(blocked, task)
		}
	}
	return blocked
}

func OpenLoose(s *store.Snapshot) []plan.Box {
	return slices.DeleteFunc(slices.Clone(s.Plan.Loose), func(box plan.Box) bool { return box.Done })
}

// newWork returns the command that takes up something new, if there is one.
func newWork(s *store.Snapshot, ready []*plan.Task) []string {
	switch {
	case len(policy.PlanErrors(s)) > 0:
		return []string{"notch lint"}
	case s.Unplanned():
		s.Note("%s has no tasks yet. A planner writes them.", s.File)
		return []string{"notch brief --planner"}
	case s.Complete():
		return nil
	case s.Plan.Positional:
		return []string{"notch lint --fix"}
	case !s.Repo.HasConfig:
		return []string{"notch init"}
	case !s.WorkLeft():
		return policy.GateCommands(s)
	case len(ready) > 1 && s.Workflow.Waves && s.UsesWorktrees() && policy.RequireRoom(s, ready[0]) == nil:
		return []string{"notch start --wave", "notch start " + string(ready[0].ID)}
	}
	if i := slices.IndexFunc(ready, func(task *plan.Task) bool { return policy.RequireRoom(s, task) == nil }); i >= 0 {
		return []string{"notch start " + string(ready[i].ID)}
	}
	if i := slices.IndexFunc(s.Plan.Tasks, func(task *plan.Task) bool { return policy.ParentDue(s, task) }); i >= 0 {
		s.Note("Task %s has all its subtasks done, but its own box is open. It needs no work: `done` ticks it.", s.Plan.Tasks[i].ID)
		return []string{policy.NextCommand(s, s.Plan.Tasks[i])}
	}
	return nil
}

// lastResort is the next command when no task is in flight or ready.
func lastResort(s *store.Snapshot) string {
	if s.Complete() {
		return "notch archive"
	}
	if len(s.ClaimedElsewhere) > 0 {
		return "notch sync"
	}
	if blocked := blocked(s); len(blocked) > 0 {
		return policy.NextCommand(s, blocked[0])
	}
	if open := OpenLoose(s); len(open) > 0 {
		s.Note("Open checkboxes under no task: %d, the first at %s:%d. Give each an ID, or tick it once it is true.", len(open), s.File, open[0].Line)
		return "notch lint"
	}
	return "notch list"
}

// Urgency ranks plans for the one command that Status suggests.
func Urgency(s *store.Snapshot) int {
	for i, sign := range []bool{len(s.InProgress) > 0, s.IsOpen() && !s.PredatesNotch(), s.Complete()} {
		if sign {
			return 3 - i
		}
	}
	return 0
}

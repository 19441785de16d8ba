package describe

import (
	"slices"

	"github.com/notch/notch/internal/prose"
	"github.com/notch/notch/state/errcode"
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
	// Manual holds the tasks that a person can do and sign off now.
	Manual []ManualTask `json:"manual,omitempty"`
	// ForAPerson holds the commands that only a person may run, and that the plan waits for.
	// NeedsPerson is true when an agent can do nothing until one of them is run.
	ForAPerson  []string `json:"for_a_person,omitempty"`
	NeedsPerson bool     `json:"needs_person,omitempty"`
	// Parents holds those whose subtasks were all ticked without them. Done ticks each.
	Parents []reply.TaskID `json:"parents_due,omitempty"`
	// Owed is what the plan as a whole waits for.
	Owed PlanStep `json:"owed,omitempty"`
	// Diagnostics holds the plan's errors, which stop `start`.
	Diagnostics []reply.Diagnostic `json:"diagnostics,omitempty"`

	again string // the command that asks again
}

// ManualTask is a task that is a person's, and the command with which they sign it off.
type ManualTask struct {
	reply.Task
	Command string `json:"command"`
}

// PlanStep is work on a whole plan.
type PlanStep string

// The steps, in their order.
const (
	StepPlanning    PlanStep = "planning"
	StepGate        PlanStep = "gate"
	StepFinalReview PlanStep = "final_review"
)

// Next says what there is to do now. It always has a command, and other replies borrow its first.
func Next(s *store.Snapshot) *NextResult {
	active := Active(s)
	ready, forAPerson := keepApproved(s, append(policy.ReadyTasks(s), policy.Unapproved(s)...))
	result := standing(s, active, ready)
	for _, task := range active {
		command := policy.NextCommand(s, task)
		if s.Replayed[task.ID].Status == flow.NeedsHuman {
			forAPerson = append(forAPerson, command)
			continue
		}
		result.Next = append(result.Next, command)
		if len(result.Next) == 1 {
			result.Next = append(result.Next, policy.BriefCommand(s, task)...)
		}
	}
	// A plan that is not set up yet gets a more useful command from newWork.
	setUp := s.Repo.HasConfig && len(result.Diagnostics) == 0 && !s.Plan.Positional
	if err := policy.RequireNewWork(s); err != nil && setUp && s.IsOpen() && !s.PredatesNotch() {
		refusal := reply.Explain(err)
		s.Note("%s.", prose.Capitalize(refusal.Message))
		result.Ready = []reply.Task{}
		result.Next = []string{refusal.Fix}
		if refusal.Exit == reply.ExitNeedsHuman {
			result.ForAPerson, result.NeedsPerson = []string{s.Runnable(refusal.Fix)}, true
		}
		return result
	}
	result.addNewWork(s, ready, forAPerson)
	return result
}

// Refusal returns the error that says that everything left needs a person. It is nil while an agent can do something.
func (r *NextResult) Refusal() *reply.Error {
	if !r.NeedsPerson {
		return nil
	}
	return &reply.Error{
		Exit: reply.ExitNeedsHuman, Code: errcode.NeedsHuman, Fix: r.again,
		Message: "all that is left needs a person. Stop, and ask one to run `" + r.ForAPerson[0] + "`; then go on",
	}
}

// addNewWork appends the commands that start new work, and sets NeedsPerson if only a person's commands remain.
func (r *NextResult) addNewWork(s *store.Snapshot, ready []*plan.Task, forAPerson []string) {
	if s.OwesSync() {
		r.Next = append(r.Next, "notch sync")
	}
	fresh := newWork(s, ready)
	if !s.WorkLeft() && s.PlanState.Stuck() {
		forAPerson, fresh = append(forAPerson, fresh...), nil
	}
	idle := len(r.Next)+len(fresh)+len(s.ClaimedElsewhere) == 0
	r.Next = slices.Concat(r.Next, fresh, forAPerson)
	for _, command := range forAPerson {
		r.ForAPerson = append(r.ForAPerson, s.Runnable(command))
	}
	for _, task := range r.Manual {
		r.ForAPerson = append(r.ForAPerson, task.Command)
	}
	r.NeedsPerson = idle && len(r.ForAPerson) > 0
	if len(r.Next) == 0 {
		r.Next = []string{nextWhenIdle(s)}
	}
}

// standing returns the result of Next without its commands.
func standing(s *store.Snapshot, active, ready []*plan.Task) *NextResult {
	result := &NextResult{
		Active: Tasks(s, active), Ready: Tasks(s, ready), Complete: s.Complete(), Owed: owed(s),
		Blocked: Tasks(s, blocked(s)), Diagnostics: s.Diagnostics(policy.PlanErrors(s)),
		again: s.Runnable("notch next"),
	}
	for _, task := range policy.ManualTasks(s) {
		result.Manual = append(result.Manual, ManualTask{Task: Task(s, task), Command: policy.SignOffCommand(s, task)})
	}
	for _, id := range s.ClaimedElsewhere {
		result.Active = append(result.Active, Task(s, s.Plan.Task(id)))
	}
	for _, task := range s.Plan.Tasks {
		if policy.ParentDue(task) {
			result.Parents = append(result.Parents, reply.TaskID(task.ID))
		}
	}
	return result
}

// keepApproved drops the tasks that wait for approval. If there are any, forAPerson has the command that gives it.
func keepApproved(s *store.Snapshot, tasks []*plan.Task) (approved []*plan.Task, forAPerson []string) {
	approved = tasks[:0]
	for _, task := range tasks {
		if err := policy.RequireApprovalFor(s, task); err != nil {
			refusal := reply.Explain(err)
			s.Note("%s.", prose.Capitalize(refusal.Message))
			forAPerson = []string{refusal.Fix}
			continue
		}
		approved = append(approved, task)
	}
	return approved, forAPerson
}

// Active returns the work in flight that is an agent's, the caller's own first.
func Active(s *store.Snapshot) []*plan.Task {
	var own, others []*plan.Task
	bound, actor := s.Repo.Bound, s.Repo.Options.Actor
	for _, id := range slices.Concat(s.Landing, s.InProgress) {
		task := s.Plan.Task(id)
		switch {
		case task.Blocked, task.Manual() && !slices.Contains(s.Landing, id):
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

func owed(s *store.Snapshot) PlanStep {
	switch {
	case s.Unplanned():
		return StepPlanning
	case s.WorkLeft() || !s.GateOwed() || s.PlanState.Stuck():
		return ""
	case s.PlanState.Checked():
		return StepFinalReview
	}
	return StepGate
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
	case !s.WorkLeft() && !s.GateOwed():
		return []string{noteTestsOwed(s)}
	case !s.WorkLeft():
		if !s.TestsOwed().IsZero() {
			return append(policy.GateCommands(s), noteTestsOwed(s))
		}
		return policy.GateCommands(s)
	case len(ready) > 1 && s.Workflow.Waves && s.UsesWorktrees() && policy.RequireRoom(s, ready[0]) == nil:
		return []string{"notch start --wave", "notch start " + string(ready[0].ID)}
	}
	for _, task := range ready {
		if policy.RequireRoom(s, task) == nil {
			return []string{"notch start " + string(task.ID)}
		}
	}
	for _, task := range s.Plan.Tasks {
		if policy.ParentDue(task) {
			s.Note("Task %s has all its subtasks done, but its own box is open. It needs no work: `done` ticks it.",
				task.ID)
			return []string{policy.NextCommand(s, task)}
		}
	}
	return nil
}

// nextWhenIdle is the next command when no task is in flight or ready.
func nextWhenIdle(s *store.Snapshot) string {
	if s.Complete() {
		return "notch archive"
	}
	if len(s.ClaimedElsewhere) > 0 {
		return "notch sync"
	}
	if len(policy.ManualTasks(s)) > 0 {
		return "notch next"
	}
	if blocked := blocked(s); len(blocked) > 0 {
		return policy.NextCommand(s, blocked[0])
	}
	if open := LooseOpenBoxes(s); len(open) > 0 {
		s.Note("Open checkboxes under no task: %d, the first at %s:%d. Give each an ID, or tick it once it is true.",
			len(open), s.File, open[0].Line)
		return "notch lint"
	}
	return "notch list"
}

// LooseOpenBoxes returns the open checkboxes that stand under no task.
func LooseOpenBoxes(s *store.Snapshot) []plan.Box {
	return slices.DeleteFunc(slices.Clone(s.Plan.Loose), func(box plan.Box) bool { return box.Done })
}

// Urgency ranks plans, for a reply that suggests one command among several of them. Higher is more urgent.
func Urgency(s *store.Snapshot) int {
	switch {
	case len(s.InProgress) > 0:
		return 3
	case s.IsOpen() && !s.PredatesNotch():
		return 2
	case s.Complete():
		return 1
	}
	return 0
}

// Package followup decides what follows for other tasks when a review fails, or when reviewed work moves. It is the
// one mechanism behind every workflow.Reviewer. It writes nothing: it returns the steps to write, in order.
//
// That order is crash-safe: the last step clears the sign that steps are pending, and asking again after a partial
// write returns the remaining ones.
package followup

import (
	"slices"

	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/flow/workflow"
	"github.com/notch/notch/state/internal/plan"
)

// Facts are a plan at one moment.
type Facts struct {
	Plan     *plan.Plan
	Workflow *workflow.Workflow
	// PlanState is what the plan's own journal says.
	PlanState flow.Plan
	Track     func(*plan.Task) workflow.Track
	// State returns what a task's journal says. It is asked only about the tasks that matter.
	State func(plan.ID) (flow.Task, error)
}

// Cause is a change to one task. A landing or a failed verdict has been recorded already, and any other change is about
// to be.
type Cause struct {
	Change workflow.Change
	Task   plan.ID
	// Reason is that of a reopening.
	Reason string
}

// FinalReview is used in place of a reviewer's task ID for the review of the whole plan.
const FinalReview plan.ID = ""

// Step is one thing to do to a task, or to the plan.
type Step struct {
	Action Action
	Task   plan.ID
	// Event is what to record. It is nil for an action that records none, and where a killed command has recorded it.
	Event *flow.Event
	// Note is for the command's reply.
	Note string
}

// Steps are in the order in which they must be written.
type Steps []Step

// Tasks returns those to which the action is done.
func (steps Steps) Tasks(action Action) []plan.ID {
	var ids []plan.ID
	for _, step := range steps {
		if step.Action == action {
			ids = append(ids, step.Task)
		}
	}
	return ids
}

// Action is what a Step does.
type Action string

// The actions.
const (
	SendBack  Action = "send back" // the task is open again, with findings, and waits unclaimed
	Reinstate Action = "reinstate" // it is done after all
	Restart   Action = "restart"   // the review starts over, so its box is cleared
	StepBack  Action = "step back" // the reviewer waits for the rework, so its box is cleared
	Resume    Action = "resume"    // the reviewer is in flight again
	VoidGate  Action = "void gate"
	// Escalate and Refuse are always the only step, and mean that the cause must not go ahead. Escalate asks a person.
	// Refuse says that the review task must be started again before a person can be asked.
	Escalate Action = "escalate"
	Refuse   Action = "refuse"
)

// After returns what follows from the cause. Its error is a refusal of the cause, or a journal that cannot be read.
func (f Facts) After(cause Cause) (Steps, error) {
	task := f.Plan.Task(cause.Task)
	switch cause.Change {
	case workflow.FailedVerdict:
		return f.afterFailure(task)
	case workflow.WaivedVerdict:
		return f.beforeWaiver(task)
	case workflow.NewWork:
		return f.beforeClaim(task)
	case workflow.Reopening:
		return f.beforeReopening(task, cause.Reason)
	default:
		return f.afterLanding(task)
	}
}

// covers reports whether the reviewer, which is nil for the final review, has the task in its scope.
func (f Facts) covers(scope workflow.Scope, reviewer, task *plan.Task) bool {
	switch scope {
	case workflow.ItsContext:
		return slices.Contains(f.Plan.Context(reviewer), task)
	case workflow.ItsPhase:
		return task.Phase == reviewer.Phase
	default:
		return true
	}
}

// buildsOn reports whether the task depends on the other, directly or not.
func (f Facts) buildsOn(task, other *plan.Task) bool {
	return slices.Contains(f.Plan.Upstream(task), other)
}

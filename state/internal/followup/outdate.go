package followup

import (
	"fmt"
	"slices"

	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/flow/workflow"
	"github.com/notch/notch/state/internal/plan"
)

// review is a task that reviews others, with its current state.
type review struct {
	*plan.Task
	state flow.Task
	// covers is false if the changed task is outside the review's scope, and only comes before it or builds on it.
	covers bool
}

// MayOutdate reports whether such a change to the task may outdate another task's review.
func (f Facts) MayOutdate(task *plan.Task, change workflow.Change) bool {
	reviews, err := f.reviewsOf(task, change)
	return len(reviews) > 0 || err != nil // only a review's journal is read
}

// reviewsOf returns the reviews that such a change to the task may outdate, however far they have come.
func (f Facts) reviewsOf(task *plan.Task, change workflow.Change) ([]review, error) {
	if !f.Workflow.OutdatedBy(change) {
		return nil, nil
	}
	var reviews []review
	for _, other := range f.Plan.Tasks {
		if other.ID == task.ID || other.IsParent() {
			continue
		}
		for _, r := range f.Track(other).Reviewers(nil) {
			covered := func(t *plan.Task) bool { return f.covers(r.Covers, other, t) }
			near := covered(task)
			switch {
			case !slices.Contains(r.OutdatedBy, change):
				continue
			case change == workflow.Reopening:
				// A later phase's open review also sees this task's code.
				near = near || other.Line > task.Line && other.Mark != plan.Done
			case change == workflow.NewCode:
				near = (near || slices.ContainsFunc(f.Plan.Context(task), covered)) && !f.buildsOn(task, other)
			}
			if !near {
				continue
			}
			state, err := f.State(other.ID)
			if err != nil {
				return nil, err
			}
			reviews = append(reviews, review{Task: other, state: state, covers: covered(task)})
		}
	}
	return reviews, nil
}

// beforeClaim restarts the finished review of a phase that has since gained a required task, and voids the final gate.
func (f Facts) beforeClaim(task *plan.Task) ([]Step, error) {
	var steps []Step
	if !task.Optional && !f.Track(task).OutdatedBy(workflow.NewWork) {
		reviews, err := f.reviewsOf(task, workflow.NewWork)
		if err != nil {
			return nil, err
		}
		for _, r := range reviews {
			if r.state.Status == flow.Done {
				steps = append(steps, r.restart("task "+string(task.ID)+" was added to its phase"))
			}
		}
	}
	if f.PlanState.Gated != nil {
		steps = append(steps, Step{Action: VoidGate, Event: &flow.Event{Kind: flow.Voided, Task: string(task.ID)}})
	}
	return steps, nil
}

// beforeReopening restarts the reviews that have begun, unless one of them needs a person first.
func (f Facts) beforeReopening(task *plan.Task, reason string) ([]Step, error) {
	reviews, err := f.reviewsOf(task, workflow.Reopening)
	if err != nil {
		return nil, err
	}
	var steps []Step
	for _, r := range reviews {
		objection := r.whyPersonNeeded(task)
		switch {
		case r.state.Status == flow.NeedsHuman:
			return nil, r.state.RequireActive()
		case objection != "" && r.state.InFlight():
			e := flow.Event{Kind: flow.Escalated, Reason: objection + " (" + reason + ")"}
			return []Step{{Action: Escalate, Task: r.ID, Event: &e}}, nil
		case objection != "":
			note := fmt.Sprintf("reopening task %s needs a person's answer to the phase review, task %s, "+
				"which has stepped aside. Take that up first", task.ID, r.ID)
			return []Step{{Action: Refuse, Task: r.ID, Note: note}}, nil
		case r.state.Stage != "" || r.state.Status == flow.Done || r.Mark == plan.Done || r.Mark == plan.InProgress:
			steps = append(steps, r.restart("task "+string(task.ID)+" was reopened"))
		}
	}
	return steps, nil
}

// whyPersonNeeded says why a person must answer before the task is reopened under the review, or returns "".
func (r review) whyPersonNeeded(task *plan.Task) string {
	switch {
	case r.state.Stage == "" || r.state.Last.Kind == flow.Resolved:
		return ""
	case !r.covers:
		return fmt.Sprintf("the fault is said to lie in task %s, of an earlier phase", task.ID)
	case !r.state.MayRestart():
		restarts := r.state.Counters[r.state.Track.Restarts]
		return fmt.Sprintf("its phase has been sent back %d times, and now task %s would be", restarts, task.ID)
	}
	return ""
}

func (r review) restart(reason string) Step {
	return Step{
		Action: Restart, Task: r.ID, Event: unlessRecorded(r.state, flow.Event{Kind: flow.Restarted, Reason: reason}),
		Note: fmt.Sprintf("The phase review, task %s, starts over once this has landed.", r.ID),
	}
}

// afterLanding sends back the reviews, given or under way, that have not seen what the task has landed.
func (f Facts) afterLanding(task *plan.Task) ([]Step, error) {
	landed, err := f.State(task.ID)
	if err != nil || landed.Track.ChangesNoCode() || landed.SignedOff() {
		return nil, err
	}
	var steps []Step
	for _, change := range []workflow.Change{workflow.AnyLanding, workflow.NewCode} {
		reviews, err := f.reviewsOf(task, change)
		if err != nil {
			return nil, err
		}
		for _, r := range reviews {
			outdated := r.state.InFlight()
			if change == workflow.NewCode {
				outdated = r.state.Status == flow.Done && r.state.Landed.Code.Tree != landed.Landed.Code.Tree
			}
			if !outdated || r.Mark == plan.Pending {
				continue
			}
			reason := "task " + string(task.ID) + " has changed what it judged"
			step := sendBack(r.state, flow.Event{By: string(task.ID), Reason: reason})
			step.Note = fmt.Sprintf("The verdict of task %s does not cover this change, so that task is open again.",
				r.ID)
			steps = append(steps, step)
		}
	}
	return steps, nil
}

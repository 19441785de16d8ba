package followup

import (
	"fmt"
	"slices"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/prose"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/flow/grading"
	"github.com/notch/notch/state/internal/flow/workflow"
	"github.com/notch/notch/state/internal/plan"
)

// Owed returns the reviewers whose failing verdict is recorded, but whose follow-up steps have not all been written.
func (f Facts) Owed() []plan.ID {
	var owed []plan.ID
	for _, task := range f.Plan.Tasks {
		if task.Mark != plan.InProgress || f.Plan.Task(task.ID) != task {
			continue
		}
		state, _ := f.State(task.ID) // no plan loads while the journal of such a task is damaged
		if state.AwaitsRework() && (state.Last.Kind == flow.Reviewed || state.Last.Kind == flow.Resolved) {
			owed = append(owed, task.ID)
		}
	}
	final := f.PlanState.Judged
	if final != nil && !final.Verdict.Passes() && final.Verdict != grading.Escalate && f.Workflow.GateReview != nil {
		owed = append(owed, FinalReview)
	}
	return owed
}

// Owes reports whether Owed includes the reviewer.
func (f Facts) Owes(reviewer plan.ID) bool { return slices.Contains(f.Owed(), reviewer) }

// verdict is a failing verdict, whoever gave it.
type verdict struct {
	workflow.Reviewer
	// by is nil for the final review.
	by       *plan.Task
	reason   string
	findings []grading.Finding
	// last is the event that recorded the verdict, and end is the final step of its follow-up.
	last flow.Event
	end  Step
}

func (f Facts) verdictOf(reviewer *plan.Task) (verdict, error) {
	if reviewer == nil {
		round := f.PlanState.FinalRound(f.Workflow.GateReview.Rubric, len(f.PlanState.Reviews))
		return verdict{
			Reviewer: workflow.FinalReviewer(), reason: "the final review ended in " + round.Word(),
			findings: round.Open(),
			end:      Step{Action: VoidGate, Event: &flow.Event{Kind: flow.Voided}},
		}, nil
	}
	state, err := f.State(reviewer.ID)
	if err != nil {
		return verdict{}, err
	}
	word := state.Rounds[len(state.Rounds)-1].Word()
	reason := fmt.Sprintf("%s ended in %s%s", reviewer.ID, word, prose.Because(state.Last.Summary+state.Last.Reason))
	return verdict{
		Reviewer: state.Track.Reviewers(state.VerdictAt)[0], by: reviewer, reason: reason, findings: state.Findings,
		last: state.Last, end: Step{Action: StepBack, Task: reviewer.ID},
	}, nil
}

// reaches reports whether the verdict opens the task again, and with which findings.
func (f Facts) reaches(v verdict, task *plan.Task) ([]grading.Finding, bool) {
	covered := func(t *plan.Task) bool { return f.covers(v.Covers, v.by, t) }
	switch {
	case v.Reopens == workflow.NamedTasks:
		another := func(finding grading.Finding) bool { return finding.Tag != string(task.ID) }
		own := slices.DeleteFunc(slices.Clone(v.findings), another)
		return own, len(own) > 0
	case covered(task):
		return v.findings, true
	case v.Reopens == workflow.ContextOnwards && task != v.by && task.Mark != plan.Pending:
		return v.findings, !f.buildsOn(task, v.by) && slices.ContainsFunc(f.Plan.Upstream(task), covered)
	}
	return nil, false
}

func (f Facts) afterFailure(reviewer *plan.Task) ([]Step, error) {
	v, err := f.verdictOf(reviewer)
	if err != nil {
		return nil, err
	}
	var steps []Step
	for _, task := range f.Plan.Tasks {
		findings, reached := f.reaches(v, task)
		if !reached || task.IsParent() {
			continue
		}
		state, err := f.State(task.ID)
		if err != nil {
			return nil, err
		}
		begun := task.Mark == plan.Done || state.Status == flow.Done || state.Stage != ""
		if begun || state.Last.Kind == flow.SentBack {
			e := flow.Event{By: string(v.end.Task), Reason: v.reason, Findings: findings}
			steps = append(steps, sendBack(state, e))
		}
	}
	return append(steps, v.end), nil
}

func sendBack(state flow.Task, e flow.Event) Step {
	e.Kind = flow.SentBack
	return Step{Action: SendBack, Task: plan.ID(state.ID), Event: unlessRecorded(state, e)}
}

// unlessRecorded returns the event, or nil if the task's last event is of the same kind, as after a killed command.
func unlessRecorded(state flow.Task, e flow.Event) *flow.Event {
	if state.Last.Kind == e.Kind {
		return nil
	}
	return &e
}

// beforeWaiver undoes what the verdict did, unless work on its findings has begun.
func (f Facts) beforeWaiver(reviewer *plan.Task) ([]Step, error) {
	v, err := f.verdictOf(reviewer)
	if err != nil {
		return nil, err
	}
	var steps []Step
	for _, task := range f.Plan.Tasks {
		if _, reached := f.reaches(v, task); !reached {
			continue
		}
		state, err := f.State(task.ID)
		if err != nil {
			return nil, err
		}
		e := flow.Event{Kind: flow.Reinstated, By: string(reviewer.ID)}
		switch {
		case state.Last.Kind == flow.Reinstated || state.Reinstatable(e.By):
			steps = append(steps, Step{Action: Reinstate, Task: task.ID, Event: unlessRecorded(state, e)})
		case state.Last.Kind != flow.SentBack && state.Last.Time.After(v.last.Time):
			return nil, fault.Refused(errcode.TooLate,
				"work on the findings has begun, in task %s, so that verdict can no longer be waived", task.ID).
				WithFix("notch next")
		}
	}
	return append(steps, Step{Action: Resume, Task: reviewer.ID}), nil
}

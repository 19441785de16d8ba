// Package verdict writes what one task's review means for the others. Package followup decides the steps, and this is
// the one place that applies them to a transaction. It also takes a task out of flight, as some of those steps do.
package verdict

import (
	"cmp"
	"context"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/prose"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/flow/workflow"
	"github.com/notch/notch/state/internal/followup"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/policy"
	"github.com/notch/notch/state/internal/record"
	"github.com/notch/notch/state/internal/store"
)

// Facts returns what followup needs to know of the plan.
func Facts(s *store.Snapshot) followup.Facts {
	return followup.Facts{
		Plan: s.Plan, Workflow: s.Workflow, PlanState: s.PlanState, Track: s.Track, State: s.TaskState,
	}
}

// Follow queues the steps that follow from the cause, and returns them.
func Follow(ctx context.Context, tx *store.Transaction, cause followup.Cause) (followup.Steps, error) {
	steps, err := Facts(tx.Snapshot).After(cause)
	if err != nil {
		return nil, err
	}
	for _, step := range steps {
		if err := apply(ctx, tx, step); err != nil {
			return nil, err
		}
		if step.Note != "" {
			tx.Snapshot.Note("%s", step.Note)
		}
	}
	return steps, nil
}

func apply(ctx context.Context, tx *store.Transaction, step followup.Step) error {
	s := tx.Snapshot
	task := s.Plan.Task(step.Task)
	switch step.Action {
	case followup.SendBack:
		return sendBack(ctx, tx, task, step.Event)
	case followup.VoidGate:
		return tx.RecordPlan(*step.Event)
	case followup.Refuse:
		return fault.NeedsHuman(errcode.NeedsHuman, "%s", step.Note).WithFix("%s", policy.NextCommand(s, task))
	default:
	}
	if step.Event != nil {
		if err := tx.Record(task.ID, *step.Event); err != nil {
			return err
		}
	}
	switch step.Action {
	case followup.Escalate:
		return tx.CommitAs(ctx, "escalate %s %s", s.Name, task.ID)
	case followup.Reinstate:
		return tx.Edit(s.Plan.SetMark(task.ID, plan.Done))
	case followup.Resume:
		return tx.OpenBox(task.ID)
	case followup.StepBack:
		if err := tx.ClearBox(task); err != nil {
			return err
		}
		return s.Local.Leave(task.ID)
	default:
		return tx.ClearBox(task)
	}
}

// sendBack reopens the task's box before it records the event. So if the event is already recorded (e is nil), nothing
// is left to do.
func sendBack(ctx context.Context, tx *store.Transaction, task *plan.Task, e *flow.Event) error {
	if e == nil {
		return nil
	}
	s := tx.Snapshot
	if !task.Blocked {
		if err := tx.OpenBox(task.ID); err != nil {
			return err
		}
	}
	if err := leaveWith(ctx, tx, s.Replayed[task.ID], *e); err != nil {
		return err
	}
	return s.Local.Leave(task.ID)
}

// Finish writes the pages of a failing verdict, reopens the tasks that it reaches, and commits. The command that
// records the verdict calls it, and so does the next one if that was killed.
func Finish(ctx context.Context, tx *store.Transaction, reviewer plan.ID) error {
	s := tx.Snapshot
	if err := WritePages(tx, reviewer); err != nil {
		return err
	}
	steps, err := Follow(ctx, tx, followup.Cause{Change: workflow.FailedVerdict, Task: reviewer})
	if err != nil {
		return err
	}
	opened := cmp.Or(prose.SomeOf(steps.Tasks(followup.SendBack)), "none")
	if reviewer == followup.FinalReview {
		s.Note("Opened again: %s. The gate and its review follow once they have landed.", opened)
		return CommitFinalReview(ctx, tx)
	}
	s.Note("Opened again: %s. Task %s starts over once they have landed.", opened, reviewer)
	state := s.Replayed[reviewer]
	if gate := workflow.Gate(state.VerdictAt.Name); state.Waivable(gate) {
		s.Note("Or a person lets it pass as it is: %s", s.Runnable(state.WaiveCommand(gate)))
	}
	return tx.CommitAs(ctx, "send back %s %s", s.Name, reviewer)
}

// WritePages writes the reviewer's rounds, and for the final review the gate's report too.
func WritePages(tx *store.Transaction, reviewer plan.ID) error {
	if reviewer != followup.FinalReview {
		return tx.WriteRounds(reviewer)
	}
	s := tx.Snapshot
	round := policy.LastFinalRound(s)
	tx.Create(policy.FinalRoundPath(s, round), record.FinalRound(s.Name, round))
	return tx.Rewrite(s.GatePath(), record.Gate(s.Name, s.PlanState))
}

// CommitFinalReview ends the transaction in the commit of the plan's last final review.
func CommitFinalReview(ctx context.Context, tx *store.Transaction) error {
	return tx.CommitAs(ctx, "final review %s: %s", tx.Snapshot.Name, policy.LastFinalRound(tx.Snapshot).Word())
}

package verdict

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/prose"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/policy"
	"github.com/notch/notch/state/internal/reply"
	"github.com/notch/notch/state/internal/store"
)

// sendBack opens a task again on a verdict, unless it has not begun or was just sent back. It reports whether it did.
func sendBack(ctx context.Context, tx *store.Transaction, id plan.ID, e flow.Event) (bool, error) {
	s := tx.Snapshot
	task := s.Plan.Task(id)
	state, err := s.TaskState(id)
	begun := task.Mark == plan.Done || state.Status == flow.Done || state.Stage != ""
	if err != nil || task.IsParent() || state.Last.Kind == flow.SentBack || !begun {
		return false, err
	}
	if !task.Blocked {
		if err := tx.Edit(s.Plan.SetMark(id, plan.InProgress)); err != nil {
			return false, err
		}
	}
	e.Kind = flow.SentBack
	if err := leaveWith(ctx, tx, state, e); err != nil {
		return false, err
	}
	return true, s.Local.Leave(id)
}

// reach returns the tasks that a judge's verdict opens again.
func reach(s *store.Snapshot, judge *plan.Task, reach flow.Reach) []plan.ID {
	judged := policy.ContextTasks(s, judge)
	var found []plan.ID
	for _, task := range s.Plan.Tasks {
		inReach := slices.Contains(judged, task)
		if !inReach && reach == flow.ContextOnwards && task != judge && task.Mark != plan.Pending {
			before := policy.Upstream(s, task)
			inReach = !slices.Contains(before, judge) && slices.ContainsFunc(judged, func(t *plan.Task) bool { return slices.Contains(before, t) })
		}
		if inReach {
			found = append(found, task.ID)
		}
	}
	return found
}

// OwesHandBack reports whether the task's verdict has yet to open what it judged. Its own box is cleared last.
func OwesHandBack(s *store.Snapshot, id plan.ID) bool {
	state, task := s.Replayed[id], s.Plan.Task(id)
	return state.HandedBack != nil && state.Status == flow.Pending && task != nil && task.Mark == plan.InProgress &&
		(state.Last.Kind == flow.Reviewed || state.Last.Kind == flow.Resolved)
}

// HandBack opens the tasks that a judge has failed, with its findings.
func HandBack(ctx context.Context, tx *store.Transaction, judge plan.ID) error {
	s := tx.Snapshot
	state := s.Replayed[judge]
	round := state.Rounds[len(state.Rounds)-1]
	reason := fmt.Sprintf("%s ended in %s%s", judge, round.Word(), prose.Because(state.Last.Summary+state.Last.Reason))
	var opened []plan.ID
	for _, id := range reach(s, s.Plan.Task(judge), state.HandedBack.Fail.Reopens) {
		sent, err := sendBack(ctx, tx, id, flow.Event{By: string(judge), Reason: reason, Findings: state.Findings})
		if err != nil {
			return err
		} else if sent {
			opened = append(opened, id)
		}
	}
	s.Note("Opened again: %s. Task %s starts over once they have landed.", cmp.Or(prose.SomeOf(opened), "none"), judge)
	if gate := flow.Gate(state.HandedBack.Name); state.Waivable(gate) {
		s.Note("Or a person lets it pass as it is: %s", s.Runnable(state.WaiveCommand(gate)))
	}
	if err := tx.WriteRounds(judge); err != nil {
		return err
	}
	if err := tx.ClearBox(s.Plan.Task(judge)); err != nil {
		return err
	}
	if err := s.Local.Leave(judge); err != nil {
		return err
	}
	return tx.CommitAs(ctx, "send back %s %s", s.Name, judge)
}

// Reinstate undoes the sending back by a verdict that a person now waives. The judge is in flight again.
func Reinstate(tx *store.Transaction, judge *plan.Task, verdict flow.Task) error {
	s := tx.Snapshot
	for _, id := range reach(s, judge, verdict.HandedBack.Fail.Reopens) {
		state, err := s.TaskState(id)
		switch {
		case err != nil:
			return err
		case state.Last.Kind != flow.SentBack && state.Last.Kind != flow.Reinstated && state.Last.Time.After(verdict.Last.Time):
			return fault.Refused(errcode.TooLate, "work on the findings has begun, in task %s, so that verdict can no longer be waived", id).WithFix("notch next")
		case state.Reinstatable(string(judge.ID)):
			err = tx.Record(id, flow.Event{Kind: flow.Reinstated, By: string(judge.ID)})
		}
		if err == nil && s.Replayed[id].Last.Kind == flow.Reinstated {
			err = tx.Edit(s.Plan.SetMark(id, plan.Done))
		}
		if err != nil {
			return err
		}
	}
	return tx.Edit(s.Plan.SetMark(judge.ID, plan.InProgress))
}

// OutdateVerdicts sends back the judges whose verdict, given or under way, does not cover what the task has landed.
func OutdateVerdicts(ctx context.Context, tx *store.Transaction, landed *plan.Task, state flow.Task) error {
	s := tx.Snapshot
	if !state.Workflow.Judges() || state.Track.Judges {
		return nil
	}
	builtOn := append(policy.ContextTasks(s, landed), landed)
	for _, judge := range slices.Clone(s.Plan.Tasks) {
		if judge.Mark == plan.Pending || !s.Track(judge).Judges {
			continue
		}
		verdict, err := s.TaskState(judge.ID)
		if err != nil {
			return err
		}
		judged := reply.IDs(policy.ContextTasks(s, s.Plan.Task(judge.ID)))
		outdated := verdict.InFlight() && slices.Contains(judged, reply.TaskID(landed.ID))
		if verdict.Status == flow.Done && verdict.Track.FollowsCode && verdict.Landed.Code.Tree != state.Landed.Code.Tree {
			outdated = slices.ContainsFunc(reply.IDs(builtOn), func(id reply.TaskID) bool { return slices.Contains(judged, id) }) &&
				!slices.Contains(reply.IDs(policy.Upstream(s, s.Plan.Task(landed.ID))), reply.TaskID(judge.ID))
		}
		if !outdated {
			continue
		}
		if _, err := sendBack(ctx, tx, judge.ID, flow.Event{By: string(landed.ID), Reason: "task " + string(landed.ID) + " has changed what it judged"}); err != nil {
			return err
		}
		s.Note("The verdict of task %s does not cover this change, so that task is open again.", judge.ID)
	}
	return nil
}

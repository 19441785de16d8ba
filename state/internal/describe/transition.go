package describe

import (
	"cmp"
	"slices"

	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/flow/grading"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/policy"
	"github.com/notch/notch/state/internal/reply"
	"github.com/notch/notch/state/internal/store"
)

// Transition reports a task as it now stands.
func Transition(s *store.Snapshot, id plan.ID) *reply.Transition {
	task := s.Plan.Task(id)
	result := &reply.Transition{Task: Task(s, task)}
	result.Next = append([]string{policy.NextCommand(s, task)}, policy.BriefCommand(s, task)...)
	return result
}

// BriefFirst points a reply at the prompt of the task's stage, for an agent that has yet to read it.
func BriefFirst(s *store.Snapshot, result *reply.Transition) {
	task := s.Plan.Task(plan.ID(result.Task.ID))
	if brief := policy.BriefCommand(s, task); brief != nil {
		result.Next = slices.Concat(brief, []string{policy.NextCommand(s, task)})
	}
}

// Onwards reports a task that the caller has finished with, and suggests new work, never another agent's task.
func Onwards(s *store.Snapshot, id plan.ID) *reply.Transition {
	result := Transition(s, id)
	// The command has succeeded, so a failed reload, as when another command has archived the plan, is no error.
	if now, err := s.Reload(); err == nil {
		result.Wave = WaveSummary(now, id)
		result.Next = onwardCommands(now)
	}
	if len(result.Next) == 0 {
		result.Next = []string{"notch next"}
	}
	return result
}

func onwardCommands(s *store.Snapshot) []string {
	ready := policy.ReadyTasks(s)
	commands := newWork(s, ready)
	if len(ready) > 0 && policy.RequireApprovalFor(s, ready[0]) != nil {
		commands = Next(s).Next[:1]
	} else if s.Complete() {
		s.Note("The plan is complete.")
		commands = []string{"notch status"}
	}
	if s.OwesSync() {
		return slices.Insert(commands, 0, "notch sync")
	}
	return commands
}

// AfterVerdict reports a task, and points at new work if the task has reopened the tasks that it reviews.
func AfterVerdict(s *store.Snapshot, id plan.ID) *reply.Transition {
	if state := s.Replayed[id]; state.AwaitsRework() && !state.InFlight() {
		return Onwards(s, id)
	}
	return Transition(s, id)
}

// AddVerdict gives the result the outcome of a round of the task's reviews.
func AddVerdict(result *reply.Transition, s *store.Snapshot, task *plan.Task, state flow.Task, round flow.Round) {
	result.Verdict = reply.Verdict(round.Word())
	result.Record = s.RoundPath(task, state, round)
	if score, scored := round.Score(); scored {
		result.Score = new(grading.TwoPlaces(score))
	}
}

// WaveSummary returns the summary of the task's wave if nothing in it can move any more.
func WaveSummary(s *store.Snapshot, id plan.ID) *reply.WaveSummary {
	if !s.Workflow.Waves || s.Wave(id) == 0 {
		return nil
	}
	summary := &reply.WaveSummary{Number: s.Wave(id), Succeeded: []reply.TaskID{}, Failed: []reply.Task{}}
	for _, task := range s.Plan.Tasks {
		if s.Wave(task.ID) != summary.Number {
			continue
		}
		t := Task(s, task)
		switch t.Status {
		case reply.StatusDone:
			summary.Succeeded = append(summary.Succeeded, t.ID)
		case reply.StatusBlocked, reply.StatusNeedsHuman:
			summary.Failed = append(summary.Failed, t)
		default:
			return nil
		}
	}
	return summary
}

// Recap gives the plan's progress, and the last round of each stage that reviewed the task. It is nil if none did.
func Recap(s *store.Snapshot, task *plan.Task, state flow.Task) *reply.Recap {
	if len(state.Rounds) == 0 {
		return nil
	}
	recap := &reply.Recap{}
	for _, other := range s.Plan.Tasks {
		switch {
		case other.IsParent():
		case other.Mark == plan.Done:
			recap.Total++
			recap.Done++
		case !other.Optional:
			recap.Total++
		}
	}
	for _, round := range state.Rounds {
		stage := reply.Stage(round.Stage.Name)
		recap.Reviews = slices.DeleteFunc(recap.Reviews, func(r reply.ReviewRound) bool { return r.Stage == stage })
		recap.Reviews = append(recap.Reviews, Round(s, task, state, round))
	}
	return recap
}

// Round reports one round of the task's reviews.
func Round(s *store.Snapshot, task *plan.Task, state flow.Task, round flow.Round) reply.ReviewRound {
	shown := reply.ReviewRound{
		Number: round.Number, Stage: reply.Stage(round.Stage.Name), Verdict: reply.Verdict(round.Word()),
		Accepted: round.Verdict.Passes(), Findings: reply.FindingsOf(round.Findings()),
		Record: s.RoundPath(task, state, round),
	}
	for _, review := range round.Reviews {
		shown.Reviewers = append(shown.Reviewers, cmp.Or(review.Expert, review.Actor))
	}
	return shown
}
